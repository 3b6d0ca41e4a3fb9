//! Files of comparison scores.

mod columns;
mod file;
mod one_column;
mod sides;

use std::io::{Cursor, Read};
use std::path::Path;

use file::{IF_FAILED, ScoreFile};
use sides::Sides;

use super::table::split_start;
use super::text::{Limit, decoded};
use super::{Arrays, Layout, ReadError, Table, is_array_file};

/// The scores of one side: genuine comparisons, or impostors'.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScoreList {
    /// Finite, and at least one.
    pub scores: Vec<f64>,
    /// The attempts that gave no score.
    pub failed: usize,
    /// What the user should know about how the file was read.
    pub notes: Vec<String>,
}

/// Both sides of one file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelledScores {
    /// Comparisons within a subject.
    pub genuine: ScoreList,
    /// Comparisons between subjects.
    pub impostor: ScoreList,
}

/// Reads a file of one score a line, under an optional header.
///
/// # Errors
///
/// Those of [`Layout::read_scores`].
pub fn read_numbers(path: impl AsRef<Path>) -> Result<Vec<f64>, ReadError> {
    Ok(Layout::default().read_scores(path)?.scores)
}

impl Layout {
    /// Reads the scores of one side. A line may have other cells too, such as names or row numbers.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, is over 1 GiB or has no scores; if a score is not a finite
    /// number; if it is in doubt which column holds them; or if the file is labelled with both sides.
    pub fn read_scores(&self, path: impl AsRef<Path>) -> Result<ScoreList, ReadError> {
        let path = path.as_ref();
        let file = self.read_score_file(path, false)?;
        if file.sides.is_ok() {
            let cause = "this file labels both genuine and impostor scores; give it alone, or skip its labels with `Layout::columns`";
            return Err(ReadError::new(path, None, cause));
        }
        let mut list = list(path, "", file.scores.into_iter())?;
        list.notes = file.notes;
        Ok(list)
    }

    /// Reads a file in which each score has a label, or the names of both subjects.
    ///
    /// # Errors
    ///
    /// Those of [`read_scores`](Self::read_scores), but here if the file does not label both sides.
    pub fn read_labelled_scores(
        &self,
        path: impl AsRef<Path>,
    ) -> Result<LabelledScores, ReadError> {
        let path = path.as_ref();
        let file = self.read_score_file(path, true)?;
        let sides = file.sides?;
        let side = |name, wanted: bool| {
            let own = file
                .scores
                .iter()
                .zip(&sides)
                .filter(|(_, side)| **side == wanted);
            list(path, name, own.map(|(&score, _)| score))
        };
        Ok(LabelledScores {
            genuine: side("genuine ", true)?,
            impostor: side("impostor ", false)?,
        })
    }

    fn read_score_file(&self, path: &Path, is_labelled: bool) -> Result<ScoreFile, ReadError> {
        if is_array_file(path) {
            return self.read_score_arrays(path);
        }
        let (start, rest) = split_start(path, decoded(Limit::TABLE.open(path)?.0, Limit::TABLE))?;
        let Some(heading) = columns::heading(path, &start, self, is_labelled)? else {
            return one_column::read(path, &start, rest, self);
        };
        let mut table = Table::under(heading, path, Cursor::new(start).chain(rest), self)?;
        if let (true, Some(genuine), Some(impostor)) = (
            is_labelled,
            table.column("genuine"),
            table.column("impostor"),
        ) && !table.starts_with_flags(genuine)
        {
            return self.read_side_by_side(table, [genuine, impostor]);
        }
        let column = columns::score_column(&table)?;
        let (mut scores, mut sides) = (Vec::new(), Sides::new(&table, column)?);
        while let Some(row) = table.next_row()? {
            row.check_not_summary(0)?;
            let score = self.score(row.text(column), || row.number(column))?;
            scores.push(score);
            sides.add(&row);
        }
        Ok(ScoreFile {
            scores,
            sides: sides.finish(path),
            notes: Vec::new(),
        })
    }

    /// A column for each side. The shorter one ends in empty cells.
    fn read_side_by_side(
        &self,
        mut table: Table,
        columns: [usize; 2],
    ) -> Result<ScoreFile, ReadError> {
        let (mut scores, mut sides) = (Vec::new(), Vec::new());
        while let Some(row) = table.next_row()? {
            for column in columns
                .into_iter()
                .filter(|&column| !row.text(column).is_empty())
            {
                scores.push(self.score(row.text(column), || row.number(column))?);
                sides.push(column == columns[0]);
            }
        }
        Ok(ScoreFile {
            scores,
            sides: Ok(sides),
            notes: Vec::new(),
        })
    }

    fn read_score_arrays(&self, path: &Path) -> Result<ScoreFile, ReadError> {
        let error = |cause: String| ReadError::new(path, None, cause);
        let mut arrays = Arrays::open(path, self)?;
        let scores = arrays.scores()?;
        if let Some(index) = scores
            .iter()
            .position(|s| s.is_infinite() || s.is_nan() && !self.failed_to_acquire)
        {
            let error = error(format!(
                "score {index}, counted from 0, is {}",
                scores[index]
            ));
            return Err(if scores[index].is_nan() {
                error.advising(IF_FAILED)
            } else {
                error
            });
        }
        let sides = arrays.sides()?.filter(|sides| sides.len() == scores.len());
        Ok(ScoreFile {
            scores,
            sides: sides.filter(|sides: &Vec<bool>| sides::has_both(sides)).ok_or_else(|| {
                error("expected an array `labels` too, with 1 for each genuine score and 0 for each impostor's; or give two files".into())
            }),
            notes: Vec::new(),
        })
    }
}

fn list(
    path: &Path,
    side: &str,
    attempts: impl Iterator<Item = f64>,
) -> Result<ScoreList, ReadError> {
    let mut list = ScoreList::default();
    for score in attempts {
        match score.is_nan() {
            true => list.failed += 1,
            false => list.scores.push(score),
        }
    }
    match list.scores.is_empty() {
        true => Err(ReadError::new(path, None, format!("found no {side}scores"))),
        false => Ok(list),
    }
}

//! Files of comparison scores.

mod columns;
mod file;
mod one_column;
mod sides;

use std::io::{Cursor, Read};
use std::path::Path;

use file::{IF_FAILED, ScoreFile};
use sides::Sides;

use super::side::Side;
use super::table::split_start;
use super::text::{Limit, decoded};
use super::{Arrays, Columns, Layout, ReadError, Role, Table, is_array_file};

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

impl From<Vec<f64>> for ScoreList {
    fn from(scores: Vec<f64>) -> Self {
        Self {
            scores,
            ..Self::default()
        }
    }
}

/// Both sides of one file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LabelledScores {
    /// Comparisons within a subject.
    pub genuine: ScoreList,
    /// Comparisons between subjects. In a file that has none, its forgeries.
    pub impostor: ScoreList,
    /// Forgeries or spoofs, where they are a third class.
    pub forgeries: Option<ScoreList>,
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
        let mut file = self.read_score_file(path, self.labels.is_none())?;
        if let Some(labels) = &self.labels {
            file.sides = sides_in(labels, file.scores.len());
        }
        file.labelled(path)
    }

    /// The same for `arrays` of `scores` and `labels`.
    ///
    /// # Errors
    ///
    /// If a score is not finite, or the labels are not as many, or not of both sides.
    pub fn labelled_scores_in(&self, arrays: Arrays) -> Result<LabelledScores, ReadError> {
        let name = arrays.path().to_owned();
        self.read_score_arrays(arrays)?.labelled(&name)
    }

    fn read_score_file(&self, path: &Path, is_labelled: bool) -> Result<ScoreFile, ReadError> {
        if is_array_file(path) {
            return self.read_score_arrays(Arrays::open(path, self)?);
        }
        let (start, rest) = split_start(path, decoded(Limit::TABLE.open(path)?.0, Limit::TABLE))?;
        let Some(heading) = columns::heading(path, &start, self, is_labelled)? else {
            return one_column::read(path, &start, rest, self);
        };
        let mut table = Table::under(heading, path, Cursor::new(start).chain(rest), self)?;
        let side = |(column, name): (usize, &String)| {
            Some((
                column,
                Side::of(name).filter(|_| name.contains(char::is_alphabetic))?,
            ))
        };
        let mut by_side: Vec<_> = table
            .headers()
            .iter()
            .enumerate()
            .filter_map(side)
            .collect();
        by_side
            .retain(|&(column, _)| !table.starts_with_flags(column) && !table.is_ignored(column));
        if is_labelled
            && table.all_playing(Role::Score).is_empty()
            && Side::has_both(&Vec::from_iter(by_side.iter().map(|own| own.1)))
        {
            return self.read_side_by_side(table, by_side);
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
            sides: sides.finish(&table),
            notes: Vec::new(),
        })
    }

    /// A column for each side. The shorter one ends in empty cells.
    fn read_side_by_side(
        &self,
        mut table: Table,
        columns: Vec<(usize, Side)>,
    ) -> Result<ScoreFile, ReadError> {
        let (mut scores, mut sides) = (Vec::new(), Vec::new());
        while let Some(row) = table.next_row()? {
            for &(column, side) in columns.iter().filter(|own| !row.text(own.0).is_empty()) {
                scores.push(self.score(row.text(column), || row.number(column))?);
                sides.push(side);
            }
        }
        Ok(ScoreFile {
            scores,
            sides: Ok(sides),
            notes: Vec::new(),
        })
    }

    fn read_score_arrays(&self, mut arrays: Arrays) -> Result<ScoreFile, ReadError> {
        let path = &arrays.path().to_owned();
        let error = |cause: String| ReadError::new(path, None, cause);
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
            sides: sides.filter(|sides: &Vec<Side>| Side::has_both(sides)).ok_or_else(|| {
                error("expected `labels` too, one for each score: 1 for a genuine one and 0 for an impostor's, with some of both".into())
            }),
            notes: Vec::new(),
        })
    }
}

impl ScoreFile {
    fn labelled(self, path: &Path) -> Result<LabelledScores, ReadError> {
        let sides = self.sides?;
        let side = |name, wanted| {
            let own = self
                .scores
                .iter()
                .zip(&sides)
                .filter(|(_, side)| **side == wanted);
            list(path, name, own.map(|(&score, _)| score))
        };
        let forgeries = sides
            .contains(&Side::Forgery)
            .then(|| side("forgery ", Side::Forgery));
        let (impostor, forgeries) = match forgeries.transpose()? {
            Some(forgeries) if !sides.contains(&Side::Impostor) => (forgeries, None),
            forgeries => (side("impostor ", Side::Impostor)?, forgeries),
        };
        Ok(LabelledScores {
            genuine: side("genuine ", Side::Genuine)?,
            impostor,
            forgeries,
        })
    }
}

/// The labels of so many scores, in an array or on a line each.
fn sides_in(path: &Path, count: usize) -> Result<Vec<Side>, ReadError> {
    let labels = match is_array_file(path) {
        true => Arrays::open(path, &Layout::default())?.require_labels(Role::Label)?,
        false => {
            let layout = Layout {
                columns: Columns::InOrder(vec!["label".into()]),
                ..Layout::default()
            };
            let mut table = layout.open_table(path, &[])?;
            std::iter::from_fn(|| {
                table
                    .next_row()
                    .map(|row| Some(row?.text(0).to_owned()))
                    .transpose()
            })
            .collect::<Result<_, _>>()?
        }
    };
    let sides = labels
        .iter()
        .map(|label| Side::of(label))
        .collect::<Option<Vec<_>>>();
    let cause = || {
        format!(
            "expected a label such as 1 or 0 for each of the {count} scores, and found {} lines",
            labels.len()
        )
    };
    sides
        .filter(|sides| sides.len() == count)
        .ok_or_else(|| ReadError::new(path, None, cause()))
}

/// Whether one of two lists is plainly the labels of the other: they are as long, and it alone has just two values, 1 and 0 or -1.
pub fn are_labels_and_scores(first: &[f64], second: &[f64]) -> bool {
    let are_labels = |list: &[f64]| list.iter().all(|&value| Side::of_number(value).is_some());
    let has_both = |list: &[f64]| list.contains(&1.0) && list.iter().any(|&value| value != 1.0);
    let labels = |list, other| are_labels(list) && has_both(list) && !are_labels(other);
    first.len() == second.len()
        && first.len() >= 4
        && (labels(first, second) || labels(second, first))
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

//! Which scores of a labelled file are genuine.

use std::path::Path;

use super::columns::has_names;
use crate::role::{bare_name, is_genuine, lists};
use crate::{Columns, ReadError, Role, Row, Table};

const DECISIONS: &str = "decision prediction predicted pred ypred result outcome";
const SAY_HOW: &str = "name the columns in order, as in `Layout::columns = label,_,score` or `Layout::columns = subject,probe,score`, or pass `Layout::columns = label=NAME`";

/// Every way in which a file might label its rows, each tried on all of them.
pub(super) struct Sides(Vec<(Way, Result<Vec<bool>, ReadError>)>);

#[derive(Clone, Copy)]
enum Way {
    /// A column of labels, and whether the first number for an impostor there was negative.
    Label(usize, Option<bool>),
    /// A score is genuine where these two columns name one subject.
    Subjects(usize, usize),
}

impl Way {
    fn label(column: usize) -> Self {
        Self::Label(column, None)
    }
}

impl Sides {
    pub(super) fn new(table: &Table, score: usize) -> Result<Self, ReadError> {
        let width = table.headers().len();
        let is_word = |cell: &str| is_genuine(cell).is_some() && cell.parse::<f64>().is_err();
        let others = (0..width).filter(|&column| column != score && !table.is_ignored(column));
        let worded: Vec<usize> = others
            .clone()
            .filter(|&c| table.first_cells(c).next().is_some_and(is_word))
            .collect();
        let label = table.playing(Role::Label)?;
        let pair = match table.playing(Role::Probe)? {
            Some(probe) => table
                .playing(Role::Subject)?
                .map(|subject| Way::Subjects(subject, probe)),
            None => None,
        };
        let is_stated = |role| table.layout().header_of(role).is_some();
        let ways = match label {
            _ if is_stated(Role::Probe) && !is_stated(Role::Label) => pair.into_iter().collect(),
            Some(column) if is_stated(Role::Label) || table.column("label") == label => {
                vec![Way::label(column)]
            }
            // A header such as `is_impostor` may turn 1 and True round, but not `target`. The matcher's own
            // decision is no label, and every other way must agree.
            _ if has_names(table) => {
                let says_which = |&column: &usize| {
                    let name = bare_name(&table.headers()[column]).0;
                    !table.starts_with_flags(column) && !lists(DECISIONS, &name)
                };
                let columns = worded.into_iter().filter(says_which).chain(label);
                columns.map(Way::label).chain(pair).collect()
            }
            _ if table.layout().columns != Columns::Unstated => Vec::new(),
            _ if !worded.is_empty() => worded.into_iter().map(Way::label).collect(),
            // bob's four and five columns start with the claimed subject, and have the real one third from last.
            _ => {
                let bob = (matches!(width, 4 | 5) && score == width - 1)
                    .then(|| Way::Subjects(0, width - 3));
                others.map(Way::label).chain(bob).collect()
            }
        };
        Ok(Self(
            ways.into_iter().map(|way| (way, Ok(Vec::new()))).collect(),
        ))
    }

    pub(super) fn add(&mut self, row: &Row<'_>) {
        for (way, outcome) in &mut self.0 {
            let Ok(sides) = outcome else { continue };
            let side = match way {
                &mut Way::Subjects(claimed, real) => row
                    .name(claimed)
                    .and_then(|name| Ok(name == row.name(real)?)),
                Way::Label(column, was_negative) => {
                    let cell = row.text(*column);
                    // Beside -1, a 0 is a third class.
                    let is_negative = cell.starts_with('-');
                    let side = is_genuine(cell).filter(|&side| {
                        side || *was_negative.get_or_insert(is_negative) == is_negative
                    });
                    side.ok_or_else(|| {
                        row.unexpected(
                            *column,
                            "one of two labels, such as 1 and 0, or target and nontarget",
                        )
                    })
                }
            };
            match side {
                Ok(side) => sides.push(side),
                Err(error) => *outcome = Err(error),
            }
        }
    }

    /// The sides, if every way that finds both agrees on them.
    pub(super) fn finish(self, path: &Path) -> Result<Vec<bool>, ReadError> {
        let error = |cause: &str| ReadError::new(path, None, format!("{cause}; {SAY_HOW}"));
        let (mut found, mut failures) = (Vec::new(), Vec::new());
        for (_, outcome) in self.0 {
            match outcome {
                Ok(sides) if has_both(&sides) && !found.contains(&sides) => found.push(sides),
                Ok(_) => {}
                Err(failure) => failures.push(failure),
            }
        }
        // Columns of names all fail on the first row. One that got further is a column of labels.
        let first = failures.iter().map(ReadError::line).min();
        let is_alone = failures.len() == 1;
        let furthest = failures.into_iter().max_by_key(ReadError::line);
        match (found.pop(), found.is_empty()) {
            (Some(sides), true) => Ok(sides),
            (Some(_), false) => Err(error("several columns could say which scores are genuine")),
            (None, _) => Err(furthest
                .filter(|failure| is_alone || Some(failure.line()) > first)
                .map_or_else(
                    || error("found no labels with both genuine and impostor scores"),
                    |failure| failure.advising(&format!("If the labels are elsewhere, {SAY_HOW}")),
                )),
        }
    }
}

pub(super) fn has_both(sides: &[bool]) -> bool {
    sides.contains(&true) && sides.contains(&false)
}

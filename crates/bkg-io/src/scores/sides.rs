//! Which scores of a labelled file are genuine.

use super::columns::has_names;
use crate::error::quoted_name;
use crate::role::{bare_name, lists};
use crate::side::Side;
use crate::{Columns, ReadError, Role, Row, Table};

const DECISIONS: &str = "decision prediction predicted pred ypred result outcome verified accepted";
const TRUTHS: &str = "actual truth groundtruth gt ytrue truelabel expected issame sameperson samesubject sameidentity samespeaker sameuser sameid";
const SAY_HOW: &str = "name the columns in order, as in `Layout::columns = label,_,score` or `Layout::columns = subject,probe,score`, or pass `Layout::columns = label=NAME`";

/// Every way in which a file might label its rows, each tried on all of them.
pub(super) struct Sides {
    ways: Vec<(Way, Result<Vec<Side>, ReadError>)>,
    /// Columns that may mark forgeries apart, each with whether its name says so.
    marks: Vec<(usize, bool)>,
}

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
        let is_word = |cell: &str| Side::of(cell).is_some() && cell.parse::<f64>().is_err();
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
        let is_called = |names, column: usize| lists(names, &bare_name(&table.headers()[column]).0);
        let is_truth = |&column: &usize| {
            is_called(TRUTHS, column) || Role::Label.is_surely(&table.headers()[column])
        };
        let truths = others.clone().filter(is_truth);
        let mark = |column: usize| {
            let name = table.headers()[column].to_lowercase();
            let is_named = ["forg", "skill", "spoof", "attack", "fake"]
                .iter()
                .any(|word| name.contains(word))
                && !name.contains("score");
            (is_named || worded.contains(&column)).then_some((column, is_named))
        };
        let marks: Vec<_> = others.clone().filter_map(mark).collect();
        let ways = match label {
            _ if is_stated(Role::Probe) && !is_stated(Role::Label) => pair.into_iter().collect(),
            Some(column) if is_stated(Role::Label) => vec![Way::label(column)],
            Some(column) if table.column("label") == label => {
                truths.chain([column]).map(Way::label).chain(pair).collect()
            }
            // A header such as `is_impostor` may turn 1 and True round, but not `target`. The matcher's own
            // decision is no label, and every other way must agree.
            _ if has_names(table) => {
                let is_vague =
                    label.is_some_and(|column| !Role::Label.is_surely(&table.headers()[column]));
                let says_which = |&column: &usize| match table.starts_with_flags(column) {
                    _ if is_called(DECISIONS, column) || marks.contains(&(column, true)) => false,
                    true => is_vague,
                    false => worded.contains(&column),
                };
                let columns = others.filter(says_which).chain(truths).chain(label);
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
        Ok(Self {
            ways: ways.into_iter().map(|way| (way, Ok(Vec::new()))).collect(),
            marks,
        })
    }

    pub(super) fn add(&mut self, row: &Row<'_>) {
        let is_forged = self.marks.iter().any(|&(column, is_named)| {
            match (row.flag(column), Side::of(row.text(column))) {
                (Ok(flag), _) => is_named && flag,
                (_, Some(side)) => side == Side::Forgery,
                _ => is_named && !row.is_missing(column) && row.number(column).is_err(),
            }
        });
        for (way, outcome) in &mut self.ways {
            let Ok(sides) = outcome else { continue };
            let side = match way {
                &mut Way::Subjects(claimed, real) => row.name(claimed).and_then(|name| {
                    Ok(if name == row.name(real)? {
                        Side::Genuine
                    } else {
                        Side::Impostor
                    })
                }),
                Way::Label(column, was_negative) => {
                    let cell = row.text(*column);
                    // Beside -1, a 0 is a third class.
                    let is_negative = cell.starts_with('-');
                    let side = Side::of(cell).filter(|&side| {
                        side != Side::Impostor
                            || *was_negative.get_or_insert(is_negative) == is_negative
                    });
                    side.ok_or_else(|| {
                        row.unexpected(
                            *column,
                            "one of two labels, such as 1 and 0, or a word such as genuine, impostor or forgery",
                        )
                    })
                }
            };
            match side {
                Ok(side) => sides.push(if is_forged { Side::Forgery } else { side }),
                Err(error) => *outcome = Err(error),
            }
        }
    }

    /// The sides, if every way that finds both agrees on them.
    pub(super) fn finish(self, table: &Table) -> Result<Vec<Side>, ReadError> {
        let path = table.path();
        let error = |cause: &str| ReadError::new(path, None, format!("{cause}; {SAY_HOW}"));
        let (mut found, mut names, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for (Way::Label(column, _) | Way::Subjects(column, _), outcome) in self.ways {
            match outcome {
                Ok(sides) if Side::has_both(&sides) && !found.contains(&sides) => {
                    found.push(sides);
                    names.push(quoted_name(&table.headers()[column]));
                }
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
            (Some(_), false) => Err(error(&format!(
                "several columns could say which scores are genuine, and {} disagree; one may be the matcher's decision",
                names.join(" and ")
            ))),
            (None, _) => Err(furthest
                .filter(|failure| is_alone || Some(failure.line()) > first)
                .map_or_else(
                    || error("found no labels with both genuine and impostor scores"),
                    |failure| failure.advising(&format!("If the labels are elsewhere, {SAY_HOW}")),
                )),
        }
    }
}

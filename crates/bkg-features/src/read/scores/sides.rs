//! Which scores of a labelled file are genuine.

use std::path::Path;

use crate::read::role::{is_genuine, lists};
use crate::read::{Columns, ReadError, Role, Row, Table};

const SAY_HOW: &str = "name the columns in order, as in --columns label,_,score or --columns subject,probe,score, or pass --columns label=NAME";

/// Every way in which a file might label its rows, each tried on all of them.
pub(super) struct Sides(Vec<(Way, Result<Vec<bool>, ReadError>)>);

#[derive(Clone, Copy)]
enum Way {
    Label(usize),
    /// A score is genuine where these two columns name one subject.
    Subjects(usize, usize),
}

impl Sides {
    pub(super) fn new(table: &Table, score: usize) -> Result<Self, ReadError> {
        let width = table.headers().len();
        let is_word = |cell: &str| is_genuine(cell).is_some() && cell.parse::<f64>().is_err();
        let others = (0..width).filter(|&column| column != score && !table.is_ignored(column));
        let worded: Vec<Way> = others
            .clone()
            .filter(|&c| table.first_cells(c).next().is_some_and(is_word))
            .map(Way::Label)
            .collect();
        let is_unstated = table.layout().columns == Columns::Unstated;
        let ways = match (table.playing(Role::Label)?, table.playing(Role::Probe)?) {
            (Some(label), _) => vec![Way::Label(label)],
            (_, Some(probe)) if table.playing(Role::Subject)?.is_some() => {
                vec![Way::Subjects(table.require_playing(Role::Subject)?, probe)]
            }
            // A header such as `is_impostor` may turn 1 and True round, but not `target`.
            _ if table
                .headers()
                .iter()
                .any(|name| name.parse::<u32>().is_err()) =>
            {
                let says_which = |way: &Way| matches!(way, Way::Label(c) if !table.starts_with_flags(*c) && table.first_cells(*c).all(|cell| !lists("yes no", cell)));
                worded.into_iter().filter(says_which).collect()
            }
            _ if !is_unstated => Vec::new(),
            _ if !worded.is_empty() => worded,
            // bob's four and five columns start with the claimed subject, and have the real one third from last.
            _ => {
                let bob = (matches!(width, 4 | 5) && score == width - 1)
                    .then(|| Way::Subjects(0, width - 3));
                others.map(Way::Label).chain(bob).collect()
            }
        };
        Ok(Self(
            ways.into_iter().map(|way| (way, Ok(Vec::new()))).collect(),
        ))
    }

    pub(super) fn add(&mut self, row: &Row<'_>) {
        for (way, outcome) in &mut self.0 {
            let Ok(sides) = outcome else { continue };
            let side = match *way {
                Way::Subjects(claimed, real) => row
                    .name(claimed)
                    .and_then(|name| Ok(name == row.name(real)?)),
                Way::Label(column) => is_genuine(row.text(column)).ok_or_else(|| {
                    row.unexpected(column, "a label such as 1 and 0, or target and nontarget")
                }),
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

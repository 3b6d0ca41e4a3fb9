use std::fmt;

use super::Table;
use crate::read::ReadError;
use crate::read::error::{excerpt, quoted_name};
use crate::read::number::{flag, is_missing};

/// What spreadsheets put under a table.
const SUMMARIES: [&str; 7] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "mean",
];

/// A row of a [`Table`]. Columns are indices into [`Table::headers`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub(super) table: &'a Table,
}

impl<'a> Row<'a> {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.table.records.current.line
    }

    /// The cell, without padding or quotes. A column that does not exist is empty.
    pub fn text(&self, column: usize) -> &'a str {
        self.table
            .positions
            .get(column)
            .map_or("", |&position| self.table.records.current.cell(position))
    }

    /// Whether the cell is empty, or says that there is no number, as `nan` or `NA` does.
    pub fn is_missing(&self, column: usize) -> bool {
        is_missing(self.text(column))
    }

    /// The cell as a subject's name.
    ///
    /// # Errors
    ///
    /// If it is empty, or is a word such as `Total`.
    pub fn name(&self, column: usize) -> Result<&'a str, ReadError> {
        match self.text(column) {
            "" => Err(self.error(column, "the cell is empty")),
            name => self.check_not_summary(column).map(|()| name),
        }
    }

    pub(in crate::read) fn check_not_summary(&self, column: usize) -> Result<(), ReadError> {
        let word = self.text(column).trim_end_matches(':');
        match SUMMARIES.iter().any(|own| own.eq_ignore_ascii_case(word)) {
            true => Err(self.error(
                column,
                format!("{word:?} looks like a summary row; delete it, or rename the subject"),
            )),
            false => Ok(()),
        }
    }

    /// The cell as a finite number.
    ///
    /// # Errors
    ///
    /// If the cell is empty or is not a finite number.
    pub fn number(&self, column: usize) -> Result<f64, ReadError> {
        self.table
            .notation
            .number(self.text(column))
            .map_err(|cause| self.error(column, cause))
    }

    /// The cell as a finite number, or `None` if it is empty.
    ///
    /// # Errors
    ///
    /// If the cell holds anything else.
    pub fn optional_number(&self, column: usize) -> Result<Option<f64>, ReadError> {
        (!self.text(column).is_empty())
            .then(|| self.number(column))
            .transpose()
    }

    /// The cell as a whole number, which may be written as `3.0`.
    ///
    /// # Errors
    ///
    /// If the cell is not a whole number, or is too large to read exactly.
    pub fn integer(&self, column: usize) -> Result<i64, ReadError> {
        self.table
            .notation
            .integer(self.text(column))
            .map_err(|cause| self.error(column, cause))
    }

    /// The cell as 1 or `True`, or as 0 or `False`.
    ///
    /// # Errors
    ///
    /// If it holds anything else.
    pub fn flag(&self, column: usize) -> Result<bool, ReadError> {
        flag(self.text(column)).ok_or_else(|| self.unexpected(column, "1, 0, True or False"))
    }

    /// An error that says what the cell should hold, and shows a little of what it does.
    pub fn unexpected(&self, column: usize, expected: &str) -> ReadError {
        self.error(
            column,
            format!("expected {expected}, found {}", excerpt(self.text(column))),
        )
    }

    /// An error that names this row's line and the column.
    pub fn error(&self, column: usize, cause: impl fmt::Display) -> ReadError {
        let name = self.table.headers.get(column).map_or("", String::as_str);
        self.table
            .records
            .error(format_args!("column {}: {cause}", quoted_name(name)))
    }
}

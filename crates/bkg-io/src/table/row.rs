use std::fmt;
use std::path::Path;

use crate::ReadError;
use crate::error::{excerpt, quoted_name};
use crate::number::{Notation, flag, is_missing};
use crate::records::Record;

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

/// A row of a [`Table`](crate::Table). Columns are indices into its [headers](crate::Table::headers).
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(super) path: &'a Path,
    pub(super) headers: &'a [String],
    pub(super) positions: &'a [usize],
    pub(super) notation: &'a Notation,
    pub(super) record: &'a Record,
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Row(line {})", self.line())
    }
}

impl<'a> Row<'a> {
    /// The line on which the row starts, counted from 1.
    pub fn line(&self) -> u64 {
        self.record.line
    }

    /// The cell, without padding or quotes. A column that does not exist is empty.
    pub fn text(&self, column: usize) -> &'a str {
        self.positions
            .get(column)
            .map_or("", |&position| self.record.cell(position))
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

    pub(crate) fn check_not_summary(&self, column: usize) -> Result<(), ReadError> {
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
        self.notation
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
        self.notation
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
        let name = self.headers.get(column).map_or("", String::as_str);
        ReadError::new(
            self.path,
            Some(self.line()),
            format_args!("column {}: {cause}", quoted_name(name)),
        )
    }
}

//! The reader of every table.

mod layout;

use std::collections::HashSet;
use std::fmt;
use std::io::{Cursor, Read};
use std::path::Path;

pub(super) use layout::Head;
use zeroize::Zeroizing;

use super::ReadError;
use super::error::excerpt;
use super::number::Notation;
use super::records::{MAX_ROW_BYTES, Records};
use super::text::{Limit, NOT_UNICODE, Text};

/// The most columns that a table may have: 4,096 features and 16 labels.
pub const MAX_COLUMNS: usize = 4096 + 16;

/// Text that is read a row at a time.
pub(super) type Stream = Box<dyn Read + Send>;

/// A table with a header, read a row at a time.
///
/// Cells may be split by commas, tabs, semicolons or bars, and be quoted or padded. Numbers
/// may have decimal commas. Titles above the header and blank rows are skipped, and so is a
/// first column with no name, which holds the row labels of pandas and R.
///
/// ```
/// use bkg_features::Table;
///
/// let text = "Trial 3\r\n\r\nSubject;Score\r\nann;0,25\r\n";
/// let mut table = Table::from_bytes("trial.csv", text.as_bytes(), &["subject"])?;
/// let score = table.require("score")?;
/// while let Some(row) = table.next_row()? {
///     assert_eq!((row.line(), row.text(0), row.number(score)?), (4, "ann", 0.25));
/// }
/// # Ok::<(), bkg_features::ReadError>(())
/// ```
pub struct Table {
    records: Records<Stream>,
    notation: Notation,
    headers: Vec<String>,
    header_line: u64,
    /// Where in a record each named column lies. Increasing.
    positions: Vec<usize>,
}

impl Table {
    /// Opens a table whose header has at least one of the names in `required_any`.
    ///
    /// With no names, the header is the row above the first row of numbers.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is over a limit, no header is found, or two columns
    /// have one name.
    pub fn open(path: impl AsRef<Path>, required_any: &[&str]) -> Result<Self, ReadError> {
        let (file, _) = Limit::TABLE.open(path.as_ref())?;
        Self::from_reader(path, file, required_any)
    }

    /// Like [`open`](Self::open), for a table in memory. `name` is for messages.
    ///
    /// # Errors
    ///
    /// If the table is over a limit, no header is found, or two columns have one name.
    pub fn from_bytes(
        name: impl AsRef<Path>,
        bytes: &[u8],
        required_any: &[&str],
    ) -> Result<Self, ReadError> {
        Limit::TABLE
            .check(bytes.len() as u64)
            .map_err(|cause| ReadError::new(&name, None, cause))?;
        Self::from_reader(
            name,
            Cursor::new(Zeroizing::new(bytes.to_vec())),
            required_any,
        )
    }

    /// Like [`open`](Self::open), for a stream. `name` is for messages.
    ///
    /// # Errors
    ///
    /// If the stream cannot be read or is over a limit, no header is found, or two columns have one
    /// name.
    pub fn from_reader(
        name: impl AsRef<Path>,
        source: impl Read + Send + 'static,
        required_any: &[&str],
    ) -> Result<Self, ReadError> {
        let path = name.as_ref();
        let (start, rest) = split_start(path, source)?;
        let found = match required_any {
            [] => layout::unnamed(&start),
            known => layout::named(&start, known),
        };
        let (head, index) =
            found.ok_or_else(|| ReadError::new(path, None, no_header(&start, required_any)))?;
        let header = &head.rows[index];
        header.check_text(path)?;
        let error = |cause: String| ReadError::new(path, Some(header.line), cause);

        let positions: Vec<usize> = (0..header.len())
            .filter(|&i| !header.cell(i).is_empty())
            .collect();
        if positions.len() > MAX_COLUMNS {
            let count = positions.len();
            return Err(error(format!(
                "{count} columns are over the limit of 4,096 features and 16 labels"
            )));
        }
        let headers: Vec<String> = positions
            .iter()
            .map(|&i| layout::header_name(header, i).to_owned())
            .collect();
        let mut seen = HashSet::new();
        if let Some(name) = headers
            .iter()
            .find(|name| !seen.insert(name.to_lowercase()))
        {
            return Err(error(format!(
                "two columns are named {}; rename one",
                excerpt(name)
            )));
        }

        let stream: Stream = Box::new(Cursor::new(start).chain(rest));
        let mut records = Records::new(path, stream, head.delimiter);
        for _ in 0..=index {
            records.advance()?;
        }
        let notation = Notation::new(head.delimiter, &head.rows[index + 1..]);
        Ok(Self {
            records,
            notation,
            headers,
            header_line: header.line,
            positions,
        })
    }

    /// The file's path, or the name that it was given.
    pub fn path(&self) -> &Path {
        &self.records.path
    }

    /// The names of the columns, trimmed but otherwise as written.
    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    /// The index of the column with this name, in any letter case.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.headers
            .iter()
            .position(|header| layout::same_name(header, name))
    }

    /// Like [`column`](Self::column), for a column that must be there.
    ///
    /// # Errors
    ///
    /// If no column has that name.
    pub fn require(&self, name: &str) -> Result<usize, ReadError> {
        self.column(name).ok_or_else(|| {
            let found = excerpt(&self.headers.join(", "));
            self.header_error(format!(
                "no column is named `{name}`; the header is {found}"
            ))
        })
    }

    /// An error on the header's line.
    pub fn header_error(&self, cause: impl fmt::Display) -> ReadError {
        ReadError::new(self.path(), Some(self.header_line), cause)
    }

    /// The next row, or `None` after the last.
    ///
    /// # Errors
    ///
    /// If the row does not have the header's columns, is not valid text or is over a limit.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, ReadError> {
        let expected = self.positions.last().map_or(0, |last| last + 1);
        while self.records.advance()? {
            let record = &self.records.current;
            if expected > 1 && record.is_comment() && record.width() == 1 {
                continue;
            }
            record.check_text(self.path())?;
            if record.len() < expected || record.width() > expected {
                let found = if record.len() < expected {
                    record.len()
                } else {
                    record.width()
                };
                let line = self.header_line;
                let cause = format!(
                    "expected {expected} cells, as in the header on line {line}, found {found}"
                );
                return Err(self.records.error(cause));
            }
            let stray =
                |i: &usize| !record.cell(*i).is_empty() && self.positions.binary_search(i).is_err();
            if self.positions.len() < expected
                && let Some(index) = (1..expected).find(stray)
            {
                let cause = format!("column {} has a value but no name in the header", index + 1);
                return Err(self.records.error(cause));
            }
            return Ok(Some(Row { table: self }));
        }
        Ok(None)
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Table")
            .field("path", &self.path())
            .field("headers", &self.headers)
            .finish_non_exhaustive()
    }
}

/// A row of a [`Table`]. Columns are indices into [`Table::headers`].
#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    table: &'a Table,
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

    /// An error that names this row's line and the column.
    pub fn error(&self, column: usize, cause: impl fmt::Display) -> ReadError {
        let name = self.table.headers.get(column).map_or("", String::as_str);
        self.table
            .records
            .error(format_args!("column {}: {cause}", excerpt(name)))
    }
}

/// The start of the text, from which its layout is found, and the rest.
pub(super) fn split_start<R: Read>(
    path: &Path,
    source: R,
) -> Result<(Zeroizing<Vec<u8>>, Text<R>), ReadError> {
    let mut rest = Text::new(source, Limit::TABLE);
    let mut start = Zeroizing::new(Vec::new());
    let read = rest
        .by_ref()
        .take(MAX_ROW_BYTES as u64)
        .read_to_end(&mut start);
    read.map_err(|cause| ReadError::new(path, None, cause))?;
    Ok((start, rest))
}

fn no_header(start: &[u8], known: &[&str]) -> String {
    if start.trim_ascii().is_empty() {
        "the file is empty".to_owned()
    } else if start.starts_with(b"PK\x03\x04") {
        "this is a workbook or an archive, not text; save the table as CSV".to_owned()
    } else if start.contains(&0) {
        NOT_UNICODE.to_owned()
    } else if start.len() == MAX_ROW_BYTES && !start.contains(&b'\n') {
        "the first row is over the limit of 4 MiB".to_owned()
    } else if known.is_empty() {
        "found no header; add a first row that names the columns".to_owned()
    } else {
        format!(
            "found no header with a column named `{}`; columns are split by commas, tabs or semicolons",
            known.join("` or `")
        )
    }
}

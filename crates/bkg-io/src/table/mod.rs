//! The reader of every table.

mod heading;
mod opening;
mod row;

use std::collections::HashSet;
use std::fmt;
use std::io::{Cursor, Read};
use std::path::Path;

pub(super) use heading::{Head, Heading, header_name, heads, is_numbering};
pub use row::Row;
use zeroize::Zeroizing;

use super::conversion::{conversion, kind_of};
use super::error::quoted_name;
use super::layout::{is_place, same_name};
use super::number::{Notation, flag};
use super::records::{MAX_ROW_BYTES, Record, Records};
use super::text::{Limit, NOT_UNICODE, ROW_OVERHEAD, Text, decoded};
use super::{Layout, ReadError, Role};
use bkg_features::has_room;

/// The most columns that a table may have: 4,096 features and 16 labels.
pub const MAX_COLUMNS: usize = 4096 + 16;

/// Text that is read a row at a time.
pub(super) type Stream = Box<dyn Read + Send>;

/// A table with a header, read a row at a time.
///
/// Cells may be split by commas, tabs, semicolons, bars or blanks, and be quoted or padded. Numbers
/// may have decimal commas. Titles above the header and blank rows are skipped, and so is a
/// first column with no name, which holds the row labels of pandas and R.
///
/// ```
/// use bkg_io::Table;
///
/// let text = "Trial 3\r\n\r\nSubject;Score\r\nann;0,25\r\n";
/// let mut table = Table::from_bytes("trial.csv", text.as_bytes(), &["subject"])?;
/// let score = table.require("score")?;
/// while let Some(row) = table.next_row()? {
///     assert_eq!((row.line(), row.text(0), row.number(score)?), (4, "ann", 0.25));
/// }
/// # Ok::<(), bkg_io::ReadError>(())
/// ```
pub struct Table {
    records: Records<Stream>,
    notation: Notation,
    headers: Vec<String>,
    header_line: Option<u64>,
    has_comments: bool,
    /// Where in a record each named column lies. Increasing.
    positions: Vec<usize>,
    /// The first rows, from which a column's kind is told.
    preview: Vec<Record>,
    layout: Layout,
    rows: usize,
}

/// After each such share of a table, there must be room for four more, and for all rows' labels again.
const CHECKED_BYTES: usize = 16 << 20;

impl Table {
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
        Self::find_in(
            name.as_ref(),
            decoded(source, Limit::TABLE),
            required_any,
            &Layout::default(),
        )
    }

    pub(super) fn find_in(
        path: &Path,
        source: impl Read + Send + 'static,
        known: &[&str],
        layout: &Layout,
    ) -> Result<Self, ReadError> {
        let (start, rest) = split_start(path, source)?;
        let heading = Heading::find(path, &start, known, layout)?
            .ok_or_else(|| ReadError::new(path, None, no_header(path, &start, known)))?;
        Self::under(heading, path, Cursor::new(start).chain(rest), layout)
    }

    /// The table under `heading`, in `text` whose lines all end with `\n`.
    pub(super) fn under(
        heading: Heading,
        path: &Path,
        text: impl Read + Send + 'static,
        layout: &Layout,
    ) -> Result<Self, ReadError> {
        let Heading {
            mut head,
            body,
            names,
            line,
            has_comments,
        } = heading;
        let error = |cause: String| Err(ReadError::new(path, line, cause));
        let mut layout = layout.clone();
        let (mut positions, mut headers, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for (position, mut name) in names
            .into_iter()
            .enumerate()
            .filter(|(_, name)| !name.is_empty())
        {
            if name == "_" && line.is_none() {
                name = format!("column {}", position + 1);
                layout.ignore.push(name.clone());
            }
            if !seen.insert(name.to_lowercase()) {
                return error(format!(
                    "two columns are named {}; rename one",
                    quoted_name(&name)
                ));
            }
            positions.push(position);
            headers.push(name);
        }
        if headers.len() > MAX_COLUMNS {
            let count = headers.len();
            return error(format!(
                "{count} columns are over the limit of 4,096 features and 16 labels"
            ));
        }
        let mut records = Records::new(path, Box::new(text) as Stream, head.delimiter);
        for _ in 0..body {
            records.advance()?;
        }
        let mut preview = head.rows.split_off(body);
        let notation = Notation::new(head.delimiter, &preview);
        preview.retain(|row| !has_comments || !row.is_comment());
        let table = Self {
            records,
            notation,
            headers,
            header_line: line,
            has_comments,
            positions,
            preview,
            rows: 0,
            layout,
        };
        let stated = table.layout.stated_headers().iter().map(|(_, name)| name);
        stated
            .chain(table.layout.ignore.iter().filter(|name| !is_place(name)))
            .try_for_each(|name| table.require(name).map(drop))?;
        Ok(table)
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
            .position(|header| same_name(header, name))
    }

    /// Like [`column`](Self::column), for a column that must be there.
    ///
    /// # Errors
    ///
    /// If no column has that name.
    pub fn require(&self, name: &str) -> Result<usize, ReadError> {
        self.column(name).ok_or_else(|| self.lacks(name))
    }

    /// The column that plays `role`: the one that the layout states, or else the one so named.
    ///
    /// # Errors
    ///
    /// If several columns could play it.
    pub fn playing(&self, role: Role) -> Result<Option<usize>, ReadError> {
        let found = self.layout.player(role, &self.headers);
        found.map_err(|cause| self.header_error(cause))
    }

    /// Every column that could play `role`.
    pub fn all_playing(&self, role: Role) -> Vec<usize> {
        self.layout.players(role, &self.headers)
    }

    /// Like [`playing`](Self::playing), for a part that must be played.
    ///
    /// # Errors
    ///
    /// If no column plays it, or several could.
    pub fn require_playing(&self, role: Role) -> Result<usize, ReadError> {
        let advice = format!(
            "If it has another name, pass `Layout::columns = {}=NAME`",
            role.name()
        );
        self.playing(role)?
            .ok_or_else(|| self.lacks(role.name()).advising(&advice))
    }

    /// What was stated about the table.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Whether the layout leaves this column out.
    pub fn is_ignored(&self, column: usize) -> bool {
        let is_named = |name: &String| self.layout.ignore.iter().any(|own| same_name(own, name));
        self.headers.get(column).is_some_and(is_named)
    }

    /// A column's cells in the first rows, which are at most 200.
    pub fn first_cells(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        let position = self.positions.get(column).copied().unwrap_or(usize::MAX);
        self.preview.iter().map(move |row| row.cell(position))
    }

    /// Whether a column starts with nothing but 1 and 0, or `True` and `False`.
    pub fn starts_with_flags(&self, column: usize) -> bool {
        !self.preview.is_empty() && self.first_cells(column).all(|cell| flag(cell).is_some())
    }

    /// An error on the header's line.
    pub fn header_error(&self, cause: impl fmt::Display) -> ReadError {
        ReadError::new(self.path(), self.header_line, cause)
    }

    fn lacks(&self, name: &str) -> ReadError {
        let found = quoted_name(&self.headers.join(", "));
        self.header_error(format!(
            "no column is named `{name}`; the header is {found}"
        ))
    }

    /// The next row, or `None` after the last.
    ///
    /// # Errors
    ///
    /// If the row does not have the header's columns, is not valid text or is over a limit.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>, ReadError> {
        let expected = self.positions.last().map_or(0, |last| last + 1);
        self.rows += 1;
        let is_due = self
            .rows
            .is_multiple_of(CHECKED_BYTES / (8 * expected + ROW_OVERHEAD));
        if is_due && !has_room(4 * CHECKED_BYTES + self.rows * ROW_OVERHEAD / 4) {
            return Err(self
                .records
                .error("there is not enough memory for the table"));
        }
        while self.records.advance()? {
            let record = &self.records.current;
            // Under a header, `#1` may be a subject's name.
            let may_be_row =
                record.width() > 1 && self.header_line.is_some() && !self.records.at_blanks;
            if self.has_comments && expected > 1 && record.is_comment() && !may_be_row {
                continue;
            }
            record.check_text(self.path())?;
            if record.len() < expected || record.width() > expected {
                let found = if record.len() < expected {
                    record.len()
                } else {
                    record.width()
                };
                let source = match self.header_line {
                    Some(line) => format!("as in the header on line {line}"),
                    None => format!("for {}", quoted_name(&self.headers.join(" "))),
                };
                let cause = format!("expected {expected} cells, {source}, found {found}");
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
            return Ok(Some(Row {
                path: &self.records.path,
                headers: &self.headers,
                positions: &self.positions,
                notation: &self.notation,
                record: &self.records.current,
            }));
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

/// The start of decoded text, from which its layout is found, and the rest.
pub(super) fn split_start<R: Read>(
    path: &Path,
    source: R,
) -> Result<(Zeroizing<Vec<u8>>, Text<R>), ReadError> {
    let mut rest = Text::new(source);
    let mut start = Zeroizing::new(Vec::new());
    let read = rest
        .by_ref()
        .take(MAX_ROW_BYTES as u64)
        .read_to_end(&mut start);
    read.map_err(|cause| ReadError::new(path, None, cause))?;
    Ok((start, rest))
}

pub(super) fn no_header(path: &Path, start: &[u8], known: &[&str]) -> String {
    if start.trim_ascii().is_empty() {
        "the file is empty".to_owned()
    } else if start.starts_with(b"PK\x03\x04") {
        "this is a workbook or an archive, not text; save the table as CSV".to_owned()
    } else if start.starts_with(b"\x93NUMPY") {
        "this is a NumPy array, not text; end its name with .npy".to_owned()
    } else if let Some(mend) = conversion(kind_of(start), path) {
        mend
    } else if start.contains(&0) {
        NOT_UNICODE.to_owned()
    } else if start.len() == MAX_ROW_BYTES && !start.contains(&b'\n') {
        "the first row is over the limit of 4 MiB".to_owned()
    } else if known.is_empty() {
        "found no header; add a first row that names the columns, or pass `Layout::columns = ...`"
            .to_owned()
    } else {
        let (name, example) = match Role::named(known[0]) {
            Some(Role::X) => ("x", "x,y,t"),
            Some(Role::Subject) => ("subject", "subject,..."),
            Some(Role::Code) => ("code", "code,mask"),
            Some(Role::Template) => ("template", "template,subject,kind,..."),
            _ => {
                return format!(
                    "found no header with a column named `{}`; a file of bare numbers needs `Layout::columns = ...`",
                    known[0]
                );
            }
        };
        format!(
            "found no header with a column named `{name}`; say which it is with `Layout::columns = {name}=NAME`, or \
             name every column in order, as in `Layout::columns = {example}`"
        )
    }
}

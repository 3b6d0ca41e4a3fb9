//! Delimited text as records of trimmed cells, each with its line number.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, StringRecord, Terminator};
use unicode_normalization::UnicodeNormalization;

use super::ReadError;
use super::text::NOT_UNICODE;

/// The size of the longest row of a table: 4 MiB.
pub const MAX_ROW_BYTES: usize = 4 << 20;

/// A row that is not blank.
#[derive(Default)]
pub(super) struct Record {
    /// `None` only while the buffer is lent to the parser.
    cells: Option<StringRecord>,
    pub(super) line: u64,
    undecodable: bool,
}

impl Record {
    pub(super) fn len(&self) -> usize {
        self.cells.as_ref().map_or(0, StringRecord::len)
    }

    /// The cell without its padding, or an empty one past the end.
    pub(super) fn cell(&self, index: usize) -> &str {
        let cell = self
            .cells
            .as_ref()
            .and_then(|cells| cells.get(index))
            .unwrap_or_default();
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        // The parser leaves quotes in place when padding comes before them.
        cell.strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(cell)
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.cell(index))
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is not empty.
    pub(super) fn width(&self) -> usize {
        (1..=self.len())
            .rfind(|&width| !self.cell(width - 1).is_empty())
            .unwrap_or(0)
    }

    /// Whether the row starts with `#`, and not as a spreadsheet's `#N/A` or `#REF!` does.
    pub(super) fn is_comment(&self) -> bool {
        let first = self.cell(0);
        first.starts_with('#') && !first.ends_with(['!', '?']) && first != "#N/A"
    }

    /// Refuses damaged text, in which two different names could look alike.
    pub(super) fn check_text(&self, path: &Path) -> Result<(), ReadError> {
        if self.undecodable {
            return Err(ReadError::new(path, Some(self.line), NOT_UNICODE));
        }
        Ok(())
    }

    /// A copy without the spare room that a long row has left in the buffer.
    pub(super) fn compact(&self) -> Self {
        Self {
            cells: self.cells.as_ref().map(|cells| cells.iter().collect()),
            ..*self
        }
    }

    fn store(&mut self, bytes: ByteRecord) {
        let ascii = bytes.as_slice().is_ascii();
        let mut cells = StringRecord::from_byte_record_lossy(bytes);
        if !ascii {
            // One name stays one name whether or not its accents are separate characters.
            cells = cells
                .iter()
                .map(|cell| cell.nfc().collect::<String>())
                .collect();
        }
        self.undecodable = !ascii && cells.as_slice().contains(char::REPLACEMENT_CHARACTER);
        self.cells = Some(cells);
    }
}

/// A stream of records, from text in which every line ends with `\n`.
pub(super) struct Records<R> {
    reader: csv::Reader<Rationed<R>>,
    pub(super) path: PathBuf,
    pub(super) current: Record,
}

impl<R: Read> Records<R> {
    pub(super) fn new(path: &Path, text: R, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(Rationed {
                text,
                left: 0,
                exhausted: false,
            });
        Self {
            reader,
            path: path.to_owned(),
            current: Record::default(),
        }
    }

    /// Moves `current` to the next row that is not blank, if there is one.
    pub(super) fn advance(&mut self) -> Result<bool, ReadError> {
        loop {
            let mut bytes = self
                .current
                .cells
                .take()
                .map(StringRecord::into_byte_record)
                .unwrap_or_default();
            let start = self.reader.position().line();
            self.reader.get_mut().left = MAX_ROW_BYTES;
            let found = self.reader.read_byte_record(&mut bytes);
            if !found.map_err(|cause| ReadError::new(&self.path, Some(start), cause))? {
                return Ok(false);
            }
            // The parser skips empty lines in silence, so count back from where it stopped.
            let breaks = bytes
                .as_slice()
                .iter()
                .filter(|&&byte| byte == b'\n')
                .count();
            let line = self.reader.position().line().saturating_sub(breaks as u64);
            // A row ends at its `\n`, so only an open quote reads on to the end of the text.
            if self.reader.get_ref().exhausted {
                return Err(ReadError::new(
                    &self.path,
                    Some(line),
                    "a quote is never closed",
                ));
            }
            self.current.line = line.saturating_sub(1);
            self.current.store(bytes);
            if self.current.filled().next().is_some() {
                return Ok(true);
            }
        }
    }

    /// An error on the current line.
    pub(super) fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::new(&self.path, Some(self.current.line), cause)
    }
}

/// Stops one row from taking the whole file into memory.
struct Rationed<R> {
    text: R,
    left: usize,
    exhausted: bool,
}

impl<R: Read> Read for Rationed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.left == 0 {
            return Err(io::Error::other(
                "the row is over the limit of 4 MiB, or a quote is never closed",
            ));
        }
        let count = self.text.read(buffer)?;
        self.left = self.left.saturating_sub(count);
        self.exhausted = count == 0;
        Ok(count)
    }
}

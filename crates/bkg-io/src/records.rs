//! Delimited text as records of trimmed cells, each with its line number.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, StringRecord, Terminator};
use unicode_normalization::UnicodeNormalization;

use crate::ReadError;

/// The size of the longest row of a table: 4 MiB.
pub const MAX_ROW_BYTES: usize = 4 << 20;

/// A row that is not blank.
#[derive(Default)]
pub(crate) struct Record {
    /// `None` only while the buffer is lent to the parser.
    cells: Option<StringRecord>,
    pub(crate) line: u64,
    undecodable: bool,
}

impl Record {
    pub(crate) fn len(&self) -> usize {
        self.cells.as_ref().map_or(0, StringRecord::len)
    }

    /// The cell without its padding, or an empty one past the end.
    pub(crate) fn cell(&self, index: usize) -> &str {
        let cell = self
            .cells
            .as_ref()
            .and_then(|cells| cells.get(index))
            .unwrap_or_default();
        // U+0085 is a letter's byte in some code pages.
        let cell = cell.trim_matches(|c: char| c.is_whitespace() && c != '\u{85}' || c == '\0');
        // The parser leaves quotes in place when padding comes before them.
        cell.strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .unwrap_or(cell)
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.cell(index))
    }

    pub(crate) fn filled(&self) -> impl Iterator<Item = &str> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    /// The number of cells up to the last that is not empty.
    pub(crate) fn width(&self) -> usize {
        (1..=self.len())
            .rfind(|&width| !self.cell(width - 1).is_empty())
            .unwrap_or(0)
    }

    /// Whether the row starts with `#`, and not as a spreadsheet's `#N/A` or `#REF!` does.
    pub(crate) fn is_comment(&self) -> bool {
        let first = self.cell(0);
        first.starts_with('#') && !first.ends_with(['!', '?']) && first != "#N/A"
    }

    /// Refuses text that has lost characters, in which two different names could look alike.
    pub(crate) fn check_text(&self, path: &Path) -> Result<(), ReadError> {
        if self.undecodable {
            let cause = "the text is damaged: it has lost a character, shown as \u{fffd}; save it again from its source";
            return Err(ReadError::new(path, Some(self.line), cause));
        }
        Ok(())
    }

    /// A copy without the spare room that a long row has left in the buffer.
    pub(crate) fn compact(&self) -> Self {
        Self {
            cells: self.cells.as_ref().map(|cells| cells.iter().collect()),
            ..*self
        }
    }

    fn store(&mut self, bytes: ByteRecord, at_blanks: bool) {
        let ascii = bytes.as_slice().is_ascii();
        let mut cells = match ascii {
            true => StringRecord::from_byte_record_lossy(bytes),
            false => bytes.iter().map(label).collect(),
        };
        if at_blanks {
            let mut words: Vec<&str> = cells
                .iter()
                .filter(|word| !word.trim().is_empty())
                .collect();
            // NumPy writes a header as `# a b`, where the `#` stands over no column.
            let first = match words[..] {
                ["#", name, ..] => format!("#{name}"),
                _ => String::new(),
            };
            if !first.is_empty() {
                words.splice(..2, [first.as_str()]);
            }
            cells = words.into_iter().collect();
        }
        self.undecodable = !ascii && cells.as_slice().contains(char::REPLACEMENT_CHARACTER);
        self.cells = Some(cells);
    }
}

/// A name's bytes as text that is equal only where they are. Each byte that is not UTF-8 stands for
/// the character of its number, and accents that are stored apart are joined.
pub fn label(bytes: &[u8]) -> String {
    let characters = bytes.utf8_chunks().flat_map(|chunk| {
        let others = chunk.invalid().iter().copied().map(char::from);
        chunk.valid().chars().chain(others)
    });
    characters.nfc().collect()
}

/// A stream of records, from text in which every line ends with `\n`. A space as the delimiter
/// stands for any run of spaces and tabs.
pub(crate) struct Records<R> {
    reader: csv::Reader<Rationed<R>>,
    pub(crate) path: PathBuf,
    pub(crate) current: Record,
    /// How many rows were skipped that held only `""`, as pandas writes a missing value.
    pub(crate) quoted_blanks: usize,
    pub(crate) at_blanks: bool,
}

impl<R: Read> Records<R> {
    pub(crate) fn new(path: &Path, text: R, delimiter: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .terminator(Terminator::Any(b'\n'))
            .has_headers(false)
            .flexible(true)
            .from_reader(Rationed {
                text,
                left: 0,
                exhausted: false,
                tab: if delimiter == b' ' { b' ' } else { b'\t' },
            });
        Self {
            reader,
            path: path.to_owned(),
            current: Record::default(),
            quoted_blanks: 0,
            at_blanks: delimiter == b' ',
        }
    }

    /// Moves `current` to the next row that is not blank, if there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, ReadError> {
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
            self.quoted_blanks += usize::from(bytes.len() == 1 && bytes[0].is_empty());
            self.current.store(bytes, self.at_blanks);
            if self.current.filled().next().is_some() {
                return Ok(true);
            }
        }
    }

    /// An error on the current line.
    pub(crate) fn error(&self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::new(&self.path, Some(self.current.line), cause)
    }
}

/// Stops one row from taking the whole file into memory.
struct Rationed<R> {
    text: R,
    left: usize,
    exhausted: bool,
    /// What a tab is read as.
    tab: u8,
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
        let tabs = buffer[..count].iter_mut().filter(|byte| **byte == b'\t');
        tabs.for_each(|tab| *tab = self.tab);
        Ok(count)
    }
}

//! Finding a table's delimiter and header from its first rows.

use std::cmp::Reverse;
use std::path::Path;

use crate::read::number::{holds_value, is_value};
use crate::read::records::{MAX_ROW_BYTES, Record, Records};

/// How many rows are looked at, titles included.
const HEAD_ROWS: usize = 200;
/// In order of preference. The comma is last because it is also a decimal mark.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// The first rows of a file, split at one delimiter.
pub(in crate::read) struct Head {
    pub(in crate::read) delimiter: u8,
    pub(in crate::read) rows: Vec<Record>,
}

impl Head {
    /// Stops at a faulty row: reading the table reports it when it gets there.
    pub(in crate::read) fn new(text: &[u8], delimiter: u8) -> Self {
        let start = &text[..text.len().min(MAX_ROW_BYTES)];
        let mut records = Records::new(Path::new(""), start, delimiter);
        let rows = std::iter::from_fn(|| {
            (records.advance() == Ok(true)).then(|| records.current.compact())
        });
        Self {
            delimiter,
            rows: rows.take(HEAD_ROWS).collect(),
        }
    }

    /// The most frequent number of filled cells in rows that hold a value, or else in any.
    fn usual_width(&self) -> usize {
        let widths = |data_only: bool| {
            let rows = self.rows.iter().filter(|row| !row.is_comment());
            let rows = rows.filter(|row| !data_only || row.cells().any(is_value));
            let widths: Vec<usize> = rows.map(|row| row.filled().count()).collect();
            let frequency = |width: usize| widths.iter().filter(|&&other| other == width).count();
            widths
                .iter()
                .copied()
                .max_by_key(|&width| (frequency(width), width))
        };
        widths(true).or_else(|| widths(false)).unwrap_or(0)
    }
}

/// The head, and the index in it of the row that has most of the `known` names.
///
/// Ties go to the wider row, so that a title such as `Subject,Ann` loses.
pub(super) fn named(text: &[u8], known: &[&str]) -> Option<(Head, usize)> {
    let candidates = heads(text).filter_map(|head| {
        let scores = head.rows.iter().enumerate().map(|(index, row)| {
            let has = |name: &&&str| (0..row.len()).any(|i| same_name(header_name(row, i), name));
            (
                (known.iter().filter(has).count(), row.filled().count()),
                Reverse(index),
            )
        });
        let (score, Reverse(index)) = scores.max().filter(|((matches, _), _)| *matches > 0)?;
        Some((score, head, index))
    });
    candidates
        .min_by_key(|(score, ..)| Reverse(*score))
        .map(|(_, head, index)| (head, index))
}

/// The head, and the index in it of the header of a table of numbers.
pub(super) fn unnamed(text: &[u8]) -> Option<(Head, usize)> {
    let mut heads: Vec<Head> = heads(text).collect();
    let splits = |head: &Head| head.usual_width() > 1 || head.rows.iter().all(|row| row.len() > 1);
    let chosen = heads
        .iter()
        .position(splits)
        .or(heads.len().checked_sub(1))?;
    let head = heads.swap_remove(chosen);
    let width = head.usual_width();
    let is_data = |row: &Record| row.filled().count() >= width && row.filled().all(is_value);
    let body = head
        .rows
        .iter()
        .position(is_data)
        .unwrap_or(head.rows.len());
    // One name may be missing, above a column of row labels.
    let fits = |row: &Record| row.width() >= width && row.filled().count() + 1 >= width;
    let above = &head.rows[..body];
    let plain_names = |row: &Record| !row.cells().any(holds_value);
    let names = |row: &Record| !row.cells().any(is_value);
    let mut down_to_body = head.rows.iter().take(body + 1);
    let index = above
        .iter()
        .rposition(|row| fits(row) && plain_names(row))
        // A name such as `key 1` looks like a spoilt number, so take the first such row.
        .or_else(|| above.iter().position(|row| fits(row) && names(row)))
        .or_else(|| down_to_body.position(|row| fits(row) && is_numbering(row)))
        // A header of another width: its first row is then reported as ragged.
        .or_else(|| above.iter().rposition(plain_names))?;
    Some((head, index))
}

/// A header cell, without the `#` that NumPy puts before the first.
pub(super) fn header_name(row: &Record, index: usize) -> &str {
    let cell = row.cell(index);
    cell.strip_prefix('#')
        .filter(|name| index == 0 && !name.is_empty())
        .map_or(cell, str::trim_start)
}

pub(super) fn same_name(a: &str, b: &str) -> bool {
    a.chars()
        .flat_map(char::to_lowercase)
        .eq(b.chars().flat_map(char::to_lowercase))
}

/// The head at each delimiter that occurs, and always at the comma.
fn heads(text: &[u8]) -> impl Iterator<Item = Head> {
    let possible = DELIMITERS
        .into_iter()
        .filter(|delimiter| *delimiter == b',' || text.contains(delimiter));
    possible.map(|delimiter| Head::new(text, delimiter))
}

/// Whether the row is `0, 1, 2, ...`, as pandas names columns by default.
fn is_numbering(row: &Record) -> bool {
    row.filled()
        .enumerate()
        .all(|(index, cell)| cell == index.to_string())
}

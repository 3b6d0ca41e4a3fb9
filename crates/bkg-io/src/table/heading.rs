//! Finding a table's delimiter and header from its first rows.

use std::cmp::Reverse;
use std::path::Path;

use crate::layout::same_name;
use crate::number::{holds_value, is_value};
use crate::records::{MAX_ROW_BYTES, Record, Records};
use crate::{Columns, Layout, ReadError, Role};

/// How many rows are looked at, titles included.
const HEAD_ROWS: usize = 200;
/// In order of preference. The comma is last because it is also a decimal mark.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// What a table's columns are called, and where its rows start.
pub(crate) struct Heading {
    pub(super) head: Head,
    /// The index in the head of the first row of data.
    pub(super) body: usize,
    /// A name for each cell of a row. It is empty for row labels, and `_` for a column to skip.
    pub(super) names: Vec<String>,
    /// The line of the header, unless the names come from elsewhere.
    pub(super) line: Option<u64>,
    pub(super) has_comments: bool,
}

impl Heading {
    /// Takes the names that `layout` states, or else finds the header: the row that has most of the
    /// `known` names, or with none known, the row above the first row of numbers.
    pub(super) fn find(
        path: &Path,
        text: &[u8],
        known: &[&str],
        layout: &Layout,
    ) -> Result<Option<Self>, ReadError> {
        let found = match (&layout.columns, known) {
            // Kaldi's line is `id  [ 1 2 3 ]`.
            (Columns::Unstated, [_, ..]) if is_kaldi(text) => {
                return Ok(Some(Self::of_keys(
                    Head::new(text, b'['),
                    vec!["id".into(), "readings".into()],
                )));
            }
            (Columns::InOrder(names), _) => {
                let head = Head::fitting(text, names).unwrap_or_else(|| Head::new(text, b','));
                let body = head.first_data_row(names);
                return Ok(Some(Self::stated_with(head, body, names, |number| {
                    format!("f{number}")
                })));
            }
            (_, []) => unnamed(text),
            _ => named(text, known, layout),
        };
        found
            .map(|(head, index)| Self::of_header(path, head, index))
            .transpose()
    }

    pub(crate) fn of_header(path: &Path, head: Head, index: usize) -> Result<Self, ReadError> {
        let header = &head.rows[index];
        header.check_text(path)?;
        let mut names: Vec<String> = (0..header.width())
            .map(|i| header_name(header, i).into())
            .collect();
        // R's write.table gives its row labels no cell in the header.
        let below = &head.rows[index + 1..];
        if head.delimiter == b' '
            && !below.is_empty()
            && below.iter().all(|row| row.len() == names.len() + 1)
        {
            names.insert(0, String::new());
        }
        Ok(Self {
            body: index + 1,
            names,
            line: Some(header.line),
            has_comments: true,
            head,
        })
    }

    /// For rows that were made of something else, and so have no titles or comments.
    pub(crate) fn of_keys(head: Head, names: Vec<String>) -> Self {
        Self {
            head,
            body: 0,
            names,
            line: None,
            has_comments: false,
        }
    }

    /// A name `...` stands for as many columns as the first row has left, which are skipped.
    pub(crate) fn stated(head: Head, body: usize, names: &[String]) -> Self {
        Self::stated_with(head, body, names, |_| "_".into())
    }

    fn stated_with(head: Head, body: usize, names: &[String], other: fn(usize) -> String) -> Self {
        let mut names = names.to_vec();
        if let Some(place) = names.iter().position(|name| name == "...") {
            let width = head.rows.get(body).map_or(0, Record::width);
            let others = (0..(width + 1).saturating_sub(names.len())).map(other);
            names.splice(place..=place, others);
        }
        Self {
            head,
            body,
            names,
            line: None,
            has_comments: true,
        }
    }
}

fn is_kaldi(text: &[u8]) -> bool {
    let line = String::from_utf8_lossy(
        text.trim_ascii_start()
            .split(|&byte| byte == b'\n')
            .next()
            .unwrap_or_default(),
    );
    let words: Vec<&str> = line.split_whitespace().collect();
    matches!(words[..], [_, "[", first, .., "]"] if is_value(first))
}

/// The first rows of a file, split at one delimiter.
pub(crate) struct Head {
    pub(crate) delimiter: u8,
    pub(crate) rows: Vec<Record>,
}

impl Head {
    /// Stops at a faulty row: reading the table reports it when it gets there.
    pub(crate) fn new(text: &[u8], delimiter: u8) -> Self {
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

    /// The head at the first delimiter that gives most rows a cell for each of `names`.
    pub(crate) fn fitting(text: &[u8], names: &[String]) -> Option<Self> {
        let is_open = names.iter().any(|name| name == "...");
        let fits = |row: &&Record| match is_open {
            true => row.width() >= (names.len() - 1).max(2),
            false => {
                (row.width()..=row.len()).contains(&names.len())
                    && row.width() > 1.min(names.len() - 1)
            }
        };
        // Decimal commas between blanks can split into as many cells, but those then hold blanks.
        let is_split = |row: &&Record| {
            !row.cells()
                .any(|cell| cell.contains(' ') && cell.split(' ').all(is_value))
        };
        let mut heads = heads(text).chain([Self::new(text, b' ')]);
        heads.find(|head| {
            let last = head
                .rows
                .iter()
                .rev()
                .filter(|row| !row.is_comment())
                .take(5);
            2 * last.clone().filter(fits).filter(is_split).count() > last.count()
        })
    }

    /// Skips titles, and any header that `names` replace.
    fn first_data_row(&self, names: &[String]) -> usize {
        let has_value = |row: &Record| row.cells().any(is_value);
        let is_numeric = self.rows.last().is_some_and(has_value);
        let is_stated = |cell: &str| names.iter().any(|name| same_name(name, cell));
        let is_header = |row: &Record| {
            row.cells().any(is_stated)
                || row.cell(0).is_empty()
                    && self
                        .rows
                        .last()
                        .is_some_and(|last| !last.cell(0).is_empty())
                || !has_value(row)
                    && (is_numeric || row.cells().any(|cell| Role::named(cell).is_some()))
        };
        let is_title =
            |row: &Record| row.is_comment() || row.filled().count() == 1 && names.len() > 1;
        let is_data = |row: &Record| !is_title(row) && !is_header(row);
        self.rows
            .iter()
            .position(is_data)
            .unwrap_or(self.rows.len())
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

/// The head, and the index in it of the row that has most of the `known` names, or else of the widest
/// that has another name for one of them. Blanks split cells only if nothing else does.
///
/// Ties go to the wider row, so that a title such as `Subject,Ann` loses.
fn named(text: &[u8], known: &[&str], layout: &Layout) -> Option<(Head, usize)> {
    let roles: Vec<Role> = Role::ALL
        .iter()
        .copied()
        .filter(|role| known.contains(&role.name()))
        .collect();
    let stated = layout
        .stated_headers()
        .iter()
        .map(|(_, header)| header.as_str());
    let known: Vec<&str> = stated.chain(known.iter().copied()).collect();
    let score = |head: &Head, index: usize| {
        let row = &head.rows[index];
        let names = || (0..row.len()).map(|i| header_name(row, i));
        let matches = known
            .iter()
            .filter(|name| names().any(|own| same_name(own, name)))
            .count();
        let has_other_name = || {
            names()
                .take(64)
                .chain(names().next_back())
                .any(|own| roles.iter().any(|role| role.rank(own).is_some()))
        };
        // A line of prose is no header.
        let is_over_rows = head.rows.get(index + 1).is_some_and(|below| {
            (row.width()..=row.width() + 1).contains(&below.len()) && below.cell(0) != row.cell(0)
                || head.delimiter != b' ' && below.len() >= row.width()
        });
        match matches {
            0 => (is_over_rows && has_other_name()).then(|| (0, row.width())),
            _ => (is_over_rows || head.delimiter != b' ').then(|| (matches, row.width())),
        }
    };
    let best = |head: Head| {
        let scores =
            (0..head.rows.len()).filter_map(|index| Some((score(&head, index)?, Reverse(index))));
        let (score, Reverse(index)) = scores.max()?;
        Some((score, head, index))
    };
    let found = heads(text)
        .filter_map(best)
        .min_by_key(|(score, ..)| Reverse(*score));
    let found = found.or_else(|| best(Head::new(text, b' ')));
    found.map(|(_, head, index)| (head, index))
}

/// The head, and the index in it of the header of a table of numbers.
fn unnamed(text: &[u8]) -> Option<(Head, usize)> {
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
pub(crate) fn header_name(row: &Record, index: usize) -> &str {
    let cell = row.cell(index);
    cell.strip_prefix('#')
        .filter(|name| index == 0 && !name.is_empty())
        .map_or(cell, str::trim_start)
}

/// The head at each delimiter that occurs, and always at the comma.
pub(crate) fn heads(text: &[u8]) -> impl Iterator<Item = Head> {
    let possible = DELIMITERS
        .into_iter()
        .filter(|delimiter| *delimiter == b',' || text.contains(delimiter));
    possible.map(|delimiter| Head::new(text, delimiter))
}

/// Whether the row is `0, 1, 2, ...`, as pandas names columns by default.
pub(crate) fn is_numbering(row: &Record) -> bool {
    row.filled()
        .enumerate()
        .all(|(index, cell)| cell == index.to_string())
}

//! How a score file splits into columns, and which of them holds the scores.

use std::path::Path;

use crate::number::{holds_value, is_fraction, is_missing, is_value};
use crate::records::Record;
use crate::table::{Head, Heading, header_name, heads, is_numbering};
use crate::{Columns, Layout, ReadError, Role, Table, is_identifier};

const NAME_THEM: &str = "name the columns in order, as in `Layout::columns = _,_,score`, or pass `Layout::columns = score=NAME`";

/// The heading of a file with several columns, or `None` for a file with one.
pub(super) fn heading(
    path: &Path,
    text: &[u8],
    layout: &Layout,
    is_labelled: bool,
) -> Result<Option<Heading>, ReadError> {
    let split = || heads(text).chain([Head::new(text, b' ')]).find(has_columns);
    if let Columns::InOrder(names) = &layout.columns {
        if names.len() == 1 {
            return Ok(None);
        }
        let cause = "`Layout::columns` names several columns, and the file has one";
        let head = Head::fitting(text, names)
            .or_else(split)
            .ok_or_else(|| ReadError::new(path, None, cause))?;
        let body = Top::of(&head).body;
        return Ok(Some(Heading::stated(head, body, names)));
    }
    let Some(head) = split() else { return Ok(None) };
    let Top {
        header,
        body,
        width,
    } = Top::of(&head);
    if !is_labelled && head.delimiter == b',' && could_have_decimal_commas(&head.rows[body..]) {
        let first_name = header.map(|index| header_name(&head.rows[index], 0));
        match first_name {
            Some(name)
                if name.is_empty() || is_identifier(name) || Role::Label.rank(name).is_some() => {}
            None if shows_decimal_commas(&head.rows[body..]) => return Ok(None),
            _ => {
                let cause = "the commas may be decimal marks, or split two columns; pass `Layout::columns = score` for one column, or `Layout::columns = _,score`";
                return Err(ReadError::new(
                    path,
                    head.rows.get(header.unwrap_or(body)).map(|row| row.line),
                    cause,
                ));
            }
        }
    }
    let names: Vec<String> = (1..=width).map(|number| number.to_string()).collect();
    match header {
        Some(index) => Heading::of_header(path, head, index).map(Some),
        None => Ok(Some(Heading::stated(head, body, &names))),
    }
}

/// Whether most rows are split at this head's delimiter. A missing score leaves only an empty cell.
fn has_columns(head: &Head) -> bool {
    let rows = || head.rows.iter().rev().filter(|row| !row.is_comment());
    // In `a b 0,9` the comma splits off a cell too, but it is a decimal mark.
    let is_split = |row: &&Record| match row.cell(0).rsplit_once(' ') {
        Some((_, end)) if row.len() == 2 && head.delimiter == b',' => {
            !is_value(&format!("{end},{}", row.cell(1)))
        }
        _ => row.len() > 1,
    };
    2 * rows().take(20).filter(is_split).count() > rows().take(20).count()
        && rows().any(|row| row.width() > 1)
}

/// Whether each row, such as `0,85`, is also one number.
fn could_have_decimal_commas(rows: &[Record]) -> bool {
    let joined = |row: &Record| row.cells().take(row.width()).collect::<Vec<_>>().join(",");
    rows.iter()
        .all(|row| row.is_comment() || row.width() <= 2 && is_value(&joined(row)))
}

/// Whether such rows cannot be a name or a row number, and then a whole score.
fn shows_decimal_commas(rows: &[Record]) -> bool {
    let mut rows = rows.iter().filter(|row| !row.is_comment());
    let is_no_pair = |row: &Record| {
        let fraction = row.cell(1);
        row.cell(0).parse::<u64>().is_err()
            || fraction.parse::<u64>().is_err()
            || fraction.len() > 1 && fraction.starts_with('0')
    };
    rows.clone().all(|row| matches!(row.cell(0), "0" | "1")) || rows.any(is_no_pair)
}

fn counts_rows<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> bool {
    let counts = |from: usize| {
        cells
            .clone()
            .zip(from..)
            .all(|(cell, number)| cell == number.to_string())
    };
    counts(0) || counts(1)
}

/// What the first rows of a file with several columns show.
struct Top {
    /// The index of the header, if there is one.
    header: Option<usize>,
    /// The index of the first row of scores.
    body: usize,
    width: usize,
}

impl Top {
    fn of(head: &Head) -> Self {
        let rows = &head.rows;
        let frequency =
            |row: &&Record| rows.iter().filter(|other| other.len() == row.len()).count();
        let usual = rows
            .iter()
            .filter(|row| !row.is_comment())
            .max_by_key(frequency)
            .map_or(0, Record::len);
        let width = rows
            .iter()
            .filter(|row| row.len() == usual)
            .map(Record::width)
            .max()
            .unwrap_or(0);
        let names_score = |row: &Record| {
            (0..row.len()).any(|index| Role::Score.rank(header_name(row, index)).is_some())
                && !row.cells().any(is_value)
        };
        // pandas leaves the index's name empty, and numbers columns that have none.
        let is_from_pandas = |index: usize| {
            let (row, below) = (&rows[index], &rows[index + 1..]);
            let has_float = |row: &Record| {
                row.cells()
                    .any(|cell| cell.contains('.') || is_missing(cell))
            };
            row.width() == width
                && head.delimiter != b' '
                && (row.cell(0).is_empty() || is_numbering(row) && below.iter().all(has_float))
        };
        // R gives its row labels no cell in a header of blanks.
        let least = width.max(2 + usize::from(head.delimiter == b' '))
            - usize::from(head.delimiter == b' ');
        // Titles may hold numbers too, so a header that names the scores outranks them.
        let named = (0..rows.len().min(20)).rfind(|&index| {
            (least..=width).contains(&rows[index].width()) && names_score(&rows[index])
        });
        if let Some(index) = named {
            return Self {
                header: named,
                body: index + 1,
                width,
            };
        }
        let is_data = |&index: &usize| {
            let row = &rows[index];
            !row.is_comment()
                && row.len() >= width
                && row.cells().any(is_value)
                && !is_from_pandas(index)
        };
        let mut body = (0..rows.len()).find(is_data).unwrap_or(rows.len());
        while body > 0 && !is_from_pandas(body - 1) && is_spoilt(&rows[body - 1], &rows[body..]) {
            body -= 1;
        }
        let header = body
            .checked_sub(1)
            .filter(|&index| rows[index].width() == width && !rows[index].is_comment());
        Self {
            header,
            body,
            width,
        }
    }
}

/// Whether a row just above the scores shares a cell with them, or is mostly numbers, and so is no title.
fn is_spoilt(row: &Record, below: &[Record]) -> bool {
    let recurs = |(index, cell): (usize, &str)| below.iter().any(|other| other.cell(index) == cell);
    let values = row.filled().filter(|cell| holds_value(cell)).count();
    let is_next_to_data = below.first().is_some_and(|next| next.line == row.line + 1);
    !row.is_comment()
        && is_next_to_data
        && (row.filled().enumerate().any(recurs) || 2 * values > row.width())
}

/// The column that is named for scores, or else the only one that can hold them.
pub(super) fn score_column(table: &Table) -> Result<usize, ReadError> {
    if let Some(column) = table.playing(Role::Score)? {
        return Ok(column);
    }
    let cells = |column: usize| table.first_cells(column);
    let is_numeric = |&column: &usize| {
        let name = &table.headers()[column];
        2 * cells(column)
            .filter(|cell| is_value(cell) || cell.is_empty())
            .count()
            > cells(column).count()
            && !table.is_ignored(column)
            && !is_identifier(name)
            && [Role::Label, Role::Probe]
                .iter()
                .all(|&role| !table.all_playing(role).contains(&column))
    };
    let mut numeric: Vec<usize> = (0..table.headers().len()).filter(is_numeric).collect();
    // Under a header, fractions may as well be a time or a quality.
    if !has_names(table) && numeric.iter().any(|&column| cells(column).any(is_fraction)) {
        numeric.retain(|&column| cells(column).any(is_fraction));
    } else if numeric.len() > 1 {
        let is_label = |column| cells(column).all(|cell| matches!(cell, "1" | "0" | "-1"));
        numeric.retain(|&column| !(is_label(column) || column == 0 && counts_rows(cells(0))));
    }
    match numeric[..] {
        [column] => Ok(column),
        [] => Err(table.header_error(format!("found no column of scores; {NAME_THEM}"))),
        _ => Err(table.header_error(format!("several columns could be the scores; {NAME_THEM}"))),
    }
}

/// Whether the columns are named, and not just numbered.
pub(super) fn has_names(table: &Table) -> bool {
    table
        .headers()
        .iter()
        .any(|name| name.parse::<u32>().is_err())
}

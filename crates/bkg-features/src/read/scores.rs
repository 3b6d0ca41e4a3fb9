//! A file of one number a line.

use std::io::Read;
use std::path::Path;

use super::ReadError;
use super::number::{Notation, holds_value, is_value};
use super::records::{Record, Records};
use super::table::{Head, split_start};
use super::text::Limit;

/// Reads a file of one finite number a line, such as scores, under an optional header.
///
/// # Errors
///
/// If the file cannot be read, is over 1 GiB or has no numbers, or if a line below the
/// header is not one number.
pub fn read_numbers(path: impl AsRef<Path>) -> Result<Vec<f64>, ReadError> {
    let path = path.as_ref();
    let (start, rest) = split_start(path, Limit::TABLE.open(path)?.0)?;
    // Commas stay in the cell, where they may be decimal marks.
    let head = Head::new(&start, b';');
    let (titles, body) = head.rows.split_at(title_rows(&head.rows));
    let notation = Notation::new(b'\t', body);

    let mut records = Records::new(path, start.as_slice().chain(rest), b';');
    let mut numbers = Vec::new();
    for _ in titles {
        records.advance()?;
    }
    while records.advance()? {
        let record = &records.current;
        if record.is_comment() || cell(record).is_empty() && record.width() == 1 {
            continue;
        }
        if record.width() > 1 {
            return Err(records.error(format!(
                "expected one number, found {} cells",
                record.width()
            )));
        }
        numbers.push(
            notation
                .number(cell(record))
                .map_err(|cause| records.error(cause))?,
        );
    }
    if let Some(header) = titles.last().filter(|row| cell(row).contains(','))
        && notation.used_decimal_comma()
    {
        let cause =
            "the header has a comma, so the commas below may split two columns; keep one column";
        return Err(ReadError::new(path, Some(header.line), cause));
    }
    if numbers.is_empty() {
        return Err(ReadError::new(
            path,
            None,
            "found no line that is one number",
        ));
    }
    Ok(numbers)
}

/// How many rows come before the numbers.
///
/// A row that holds a value and has no header or blank line below it is a spoilt number.
fn title_rows(rows: &[Record]) -> usize {
    let mut count = rows
        .iter()
        .position(|row| is_value(cell(row)))
        .unwrap_or(rows.len());
    while let Some(row) = count.checked_sub(1).map(|index| &rows[index])
        && rows
            .get(count)
            .is_none_or(|below| below.line == row.line + 1)
        && !row.is_comment()
        && holds_value(cell(row))
    {
        count -= 1;
    }
    count
}

/// The first cell, without the commas of empty columns after it.
fn cell(record: &Record) -> &str {
    record.cell(0).trim_end_matches([',', ' '])
}

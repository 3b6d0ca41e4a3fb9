//! A file of one number a line, where a comma is a decimal mark.

use std::io::Read;
use std::path::Path;

use super::file::ScoreFile;
use crate::number::{Notation, holds_value, is_value};
use crate::records::{Record, Records};
use crate::table::{Head, no_header};
use crate::{Columns, Layout, ReadError, Role};

pub(super) fn read(
    path: &Path,
    start: &[u8],
    rest: impl Read,
    layout: &Layout,
) -> Result<ScoreFile, ReadError> {
    let head = Head::new(start, b';');
    if head.rows.is_empty() || start.contains(&0) {
        return Err(ReadError::new(path, None, no_header(path, start, &[])));
    }
    let stated = layout.header_of(Role::Score).map(|name| {
        let header = head
            .rows
            .iter()
            .position(|row| cell(row).eq_ignore_ascii_case(name));
        header.ok_or_else(|| ReadError::new(path, None, format!("no column is named `{name}`")))
    });
    let titles = stated
        .transpose()?
        .map_or_else(|| title_rows(&head.rows), |header| header + 1);
    let mut notes = Vec::new();
    // pandas heads a series that has no name with `0`, and gives every float a decimal point.
    if let [first, others @ ..] = &head.rows[..]
        && layout.columns == Columns::Unstated
        && cell(first) == "0"
        && !others.is_empty()
    {
        let mend = "pass `Layout::columns = score=0` if it is the header that pandas writes";
        if others.iter().all(|row| cell(row).parse::<i64>().is_err()) {
            let cause = format!(
                "the `0` is ambiguous: {mend}, or `Layout::columns = score` if it is a score"
            );
            return Err(ReadError::new(path, Some(first.line), cause));
        }
        notes.push(format!(
            "{}: the first line, `0`, was read as a score; {mend}.",
            path.display()
        ));
    }

    let notation = Notation::new(b'\t', &head.rows[titles..]);
    let mut records = Records::new(path, start.chain(rest), b';');
    let mut scores = Vec::new();
    for _ in 0..titles {
        records.advance()?;
    }
    records.quoted_blanks = 0;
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
        let number = || {
            notation
                .number(cell(record))
                .map_err(|cause| records.error(cause))
        };
        scores.push(layout.score(cell(record), number)?);
    }
    if let [count, rest @ ..] = &scores[..]
        && layout.columns == Columns::Unstated
        && *count == rest.len() as f64
        && rest.len() > 2
        && rest.iter().all(|score| score.fract() != 0.0)
    {
        let cause = format!(
            "the first number may count the others; pass `Layout::columns = score={count}` if it does, or `Layout::columns = score` if it is a score"
        );
        return Err(ReadError::new(path, None, cause));
    }
    match (records.quoted_blanks, layout.failed_to_acquire) {
        (0, _) => {}
        (count, true) => scores.extend(std::iter::repeat_n(f64::NAN, count)),
        (count, false) => notes.push(format!(
            "{}: {count} empty cells were skipped. {}.",
            path.display(),
            super::IF_FAILED
        )),
    }
    let cause =
        "the file has one column, so no labels; give genuine and impostor scores as two files";
    Ok(ScoreFile {
        scores,
        sides: Err(ReadError::new(path, None, cause)),
        notes,
    })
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

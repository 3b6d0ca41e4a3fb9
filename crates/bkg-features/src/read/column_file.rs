//! SVC2004 and `.svc` files: an optional count, then `x y t status [azimuth altitude pressure]`.

use std::path::Path;

use super::error::excerpt;
use super::number::{Notation, holds_value, is_value};
use super::pen_table::names_time;
use super::records::{Record, Records};
use super::table::Head;
use super::text::first_lines;
use super::{ReadError, SampleBuilder};
use crate::{PenSample, Point};

const COLUMNS: [&str; 7] = ["x", "y", "t", "status", "azimuth", "altitude", "pressure"];
const EXPECTED: &str = "expected 4 or 7 numbers (x y t status [azimuth altitude pressure])";

pub(super) fn parse(path: &Path, text: &mut [u8]) -> Result<PenSample, ReadError> {
    let delimiter = delimiter(text);
    if delimiter == b' ' {
        text.iter_mut()
            .filter(|byte| **byte == b'\t')
            .for_each(|tab| *tab = b' ');
    }
    let notation = Notation::new(delimiter, &Head::new(text, delimiter).rows);
    let mut records = Records::new(path, &*text, delimiter);
    let mut strokes = Strokes {
        builder: SampleBuilder::new(path),
        lifted: None,
    };
    let mut order: Option<Vec<usize>> = None;
    let mut promised = None;
    let mut rows = 0;
    while records.advance()? {
        let record = &records.current;
        let cells = cells(record, delimiter);
        let error = |cause: String| records.error(cause);
        if rows == 0 {
            if let Some(named) = header(&cells) {
                order = Some(named.map_err(error)?);
                continue;
            }
            if promised.is_none() {
                if let [count] = cells[..]
                    && is_value(count)
                {
                    promised = Some(notation.integer(count).map_err(error)?);
                    continue;
                }
                if is_title(&cells) {
                    continue;
                }
            }
        }
        if record.is_comment() {
            continue;
        }
        let found = cells.len();
        if !matches!(found, 4 | 7) {
            return Err(error(format!("{EXPECTED}, found {found}")));
        }
        let order = order.get_or_insert_with(|| (0..found).collect());
        if order.len() != found {
            return Err(error(format!(
                "expected {} numbers, as above, found {found}",
                order.len()
            )));
        }
        let (point, tip) = point(&cells, order, &notation).map_err(error)?;
        strokes.push(point, tip, record.line)?;
        rows += 1;
    }
    // The count is advisory: some recorders are off by one.
    if let Some(promised) = promised.map(i128::from)
        && rows * 10 < promised * 9
        && rows + 2 <= promised
    {
        let cause = format!("the file is truncated: it promises {promised} points and has {rows}");
        return Err(ReadError::new(path, None, cause));
    }
    if rows == 0 {
        return Err(ReadError::new(
            path,
            None,
            format!("found no points; on each line, {EXPECTED}"),
        ));
    }
    strokes.finish()
}

/// The index in [`COLUMNS`] of the column with this header.
pub(super) fn column_named(header: &str) -> Option<usize> {
    let name = header.to_lowercase();
    let name = match name.as_str() {
        "button" | "button_status" | "pen_status" => "status",
        name if names_time(name) => "t",
        name => name,
    };
    COLUMNS.iter().position(|&column| column == name)
}

/// Sorts points into ink and hover by the pen tip.
struct Strokes {
    builder: SampleBuilder,
    /// The last point, if its tip was clear. What it is depends on the next one.
    lifted: Option<(Point, u64)>,
}

impl Strokes {
    fn push(&mut self, point: Point, tip: bool, line: u64) -> Result<(), ReadError> {
        let mut starts_stroke = false;
        if let Some((lifted, line)) = self.lifted.take() {
            // SVC2004 marks the first point of each stroke with a clear tip.
            if tip && lifted.pressure.is_none_or(|pressure| pressure > 0.0) {
                self.builder.ink(lifted, true, Some(line))?;
            } else {
                self.builder.hover(Some(line))?;
                starts_stroke = true;
            }
        }
        if tip {
            return self.builder.ink(point, starts_stroke, Some(line));
        }
        self.lifted = Some((point, line));
        Ok(())
    }

    fn finish(mut self) -> Result<PenSample, ReadError> {
        if let Some((_, line)) = self.lifted {
            self.builder.hover(Some(line))?;
        }
        self.builder.finish()
    }
}

/// The delimiter of the first line that is a row of numbers. A space stands for any blank.
fn delimiter(text: &[u8]) -> u8 {
    let of_line = |line: &[u8]| {
        let line = String::from_utf8_lossy(line);
        b";|, ".iter().copied().find(|&delimiter| {
            let cells =
                line.split(|c| c == char::from(delimiter) || delimiter == b' ' && c == '\t');
            let cells = cells
                .map(|cell| cell.trim().trim_matches('"'))
                .filter(|cell| !cell.is_empty());
            let cells: Vec<&str> = cells.take(16).collect();
            cells.len() >= 4
                && cells
                    .iter()
                    .all(|cell| !cell.contains([' ', '\t']) && is_value(cell))
        })
    };
    first_lines(text).find_map(of_line).unwrap_or(b' ')
}

fn cells(record: &Record, delimiter: u8) -> Vec<&str> {
    match delimiter {
        b' ' => record.filled().collect(),
        _ => record.cells().take(record.width()).collect(),
    }
}

/// For a row that names `x` and `y`, the index in [`COLUMNS`] of each of its cells.
fn header(cells: &[&str]) -> Option<Result<Vec<usize>, String>> {
    let names = cells
        .iter()
        .map(|cell| cell.trim_start_matches('#').trim())
        .filter(|name| !name.is_empty());
    let has = |wanted: &str| names.clone().any(|name| name.eq_ignore_ascii_case(wanted));
    if !has("x") || !has("y") {
        return None;
    }
    let order: Option<Vec<usize>> = names.map(column_named).collect();
    let complete = |order: &Vec<usize>| {
        matches!(order.len(), 4 | 7) && (0..order.len()).all(|i| order.contains(&i))
    };
    Some(order.filter(complete).ok_or_else(|| {
        format!(
            "{EXPECTED}, but the header is {}",
            excerpt(&cells.join(" "))
        )
    }))
}

/// A row of mostly numbers is a spoilt point, and must not be skipped.
fn is_title(cells: &[&str]) -> bool {
    let values = cells.iter().filter(|cell| holds_value(cell)).count();
    values < cells.len().min(3) || 2 * values <= cells.len() || cells.len() == 1
}

/// The row's point, and whether the pen tip is down.
fn point(cells: &[&str], order: &[usize], notation: &Notation) -> Result<(Point, bool), String> {
    let mut values = [None; 7];
    for (cell, &column) in cells.iter().zip(order) {
        values[column] = Some(
            notation
                .number(cell)
                .map_err(|cause| format!("{}: {cause}", COLUMNS[column]))?,
        );
    }
    let [
        Some(x),
        Some(y),
        t,
        Some(status),
        azimuth,
        altitude,
        pressure,
    ] = values
    else {
        return Err(EXPECTED.to_owned());
    };
    if status.fract() != 0.0 || !(0.0..=255.0).contains(&status) {
        return Err(format!(
            "status: expected button bits from 0 to 255, found {status}; {EXPECTED}"
        ));
    }
    // Bit 0 is the tip; higher bits are barrel buttons.
    Ok((
        Point {
            x,
            y,
            t,
            pressure,
            azimuth,
            altitude,
        },
        status as u8 & 1 == 1,
    ))
}

//! Pen files of bare numbers under an optional count. Unless the columns are named, they must be
//! those of SVC2004 and `.svc` recordings: `x y t status [azimuth altitude pressure]`.

use std::io::Cursor;
use std::path::Path;

use zeroize::Zeroizing;

use crate::builder::PenFile;
use crate::number::{Notation, holds_value, is_value};
use crate::pen_table::{first_role, gather};
use crate::records::Record;
use crate::table::{Head, Heading};
use crate::text::first_lines;
use crate::{Columns, ReadError, Role, Table};
use bkg_features::PenSample;
use bkg_features::reader::Rules;

const SVC: [&str; 7] = ["x", "y", "t", "status", "azimuth", "altitude", "pressure"];
const EXPECTED: &str = "expected 4 or 7 numbers (x y t status [azimuth altitude pressure])";
const NAME_THEM: &str = "name its columns, as in `Layout::columns = x,y,t,pressure`";
/// The tip and two barrel buttons.
const MAX_STATUS: i64 = 7;

pub(crate) fn parse((path, text, layout): PenFile<'_>) -> Result<PenSample, ReadError> {
    let rules = layout.rules();
    let stated = match &layout.columns {
        Columns::InOrder(names) => Some(names),
        _ => None,
    };
    if let Some(unknown) = stated
        .into_iter()
        .flatten()
        .find(|name| !matches!(name.as_str(), "_" | "...") && Role::named(name).is_none())
    {
        let cause = format!(
            "`Layout::columns` names `{unknown}`; a pen's are x, y, t, pressure, azimuth, altitude, stroke, down, up, status, event and pointer, and `_` skips one"
        );
        return Err(ReadError::new(path, None, cause));
    }
    let head = stated.and_then(|names| Head::fitting(text, names));
    let head = head.unwrap_or_else(|| Head::new(text, delimiter(text)));
    let Preamble {
        header,
        promised,
        body,
    } = Preamble::new(path, &head, stated.map_or(3, Vec::len))?;
    let names = match (stated, &header) {
        (Some(names), _) | (None, Some(names)) => names.clone(),
        (None, None) => svc_names(path, &head.rows[body..])?,
    };
    if rules == Rules::First && !is_svc(&names) {
        return Err(ReadError::new(path, None, EXPECTED));
    }
    let source = Cursor::new(Zeroizing::new(text.to_vec()));
    let mut table = Table::under(Heading::stated(head, body, &names), path, source, layout)?;
    let is_assumed = stated.is_none() && header.is_none() && rules != Rules::First;
    let not_svc = |sign: &str| {
        let cause = format!(
            "this is not a pen sample in the layout of SVC2004 ({}): {sign}. If it is a pen sample, {NAME_THEM}",
            names.join(" ")
        );
        ReadError::new(path, None, cause)
    };
    let mut statuses = Vec::new();
    let builder = gather(&mut table, |row| {
        if !is_assumed {
            return Ok(());
        }
        let status = row
            .integer(3)
            .ok()
            .filter(|status| (0..=MAX_STATUS).contains(status));
        let no_status = || {
            not_svc(&format!(
                "on line {}, the fourth number is no pen status",
                row.line()
            ))
        };
        statuses.push(status.ok_or_else(no_status)?);
        Ok(())
    })?;
    let rows = builder.points.len() as i128;
    // The count is advisory: some recorders are off by one.
    if let Some(promised) = promised.map(i128::from)
        && rows * 10 < promised * 9
        && rows + 2 <= promised
    {
        let cause = format!("the file is truncated: it promises {promised} points and has {rows}");
        return Err(ReadError::new(path, None, cause));
    }
    // The status of a single stroke only rises too, but just once, after its first point.
    if names.len() == 4
        && statuses.is_sorted()
        && statuses
            .get(2)
            .is_some_and(|third| Some(third) != statuses.last())
    {
        return Err(not_svc(
            "the fourth number only rises, as a stroke's number does",
        ));
    }
    builder.finish().map_err(|error| match is_assumed {
        true => error.advising(&format!("If the columns are not x y t status, {NAME_THEM}")),
        false => error,
    })
}

/// What stands above the points.
struct Preamble {
    header: Option<Vec<String>>,
    promised: Option<i64>,
    /// The index of the first point's row.
    body: usize,
}

impl Preamble {
    /// A row of mostly numbers, and at least `least` or three, is a point even if it is spoilt.
    fn new(path: &Path, head: &Head, least: usize) -> Result<Self, ReadError> {
        let notation = Notation::new(head.delimiter, &head.rows);
        let (mut header, mut promised) = (None, None);
        for (body, row) in head.rows.iter().enumerate() {
            let cells: Vec<&str> = row.cells().take(row.width()).collect();
            let names = cells.iter().map(|cell| cell.trim_start_matches('#').trim());
            let names: Vec<String> = names
                .filter(|name| !name.is_empty())
                .map(Into::into)
                .collect();
            let values = cells.iter().filter(|cell| holds_value(cell)).count();
            let is_title = values < cells.len().min(least).min(3)
                || 2 * values <= cells.len()
                || cells.len() == 1;
            if [Role::X, Role::Y]
                .iter()
                .all(|role| names.iter().any(|name| role.rank(name).is_some()))
            {
                header = Some(names);
            } else if let (None, [count]) = (promised, &cells[..])
                && is_value(count)
            {
                let count = notation.integer(count);
                promised =
                    Some(count.map_err(|cause| ReadError::new(path, Some(row.line), cause))?);
            } else if !row.is_comment() && (promised.is_some() || !is_title) {
                return Ok(Self {
                    header,
                    promised,
                    body,
                });
            }
        }
        let cause = format!("found no points; on each line, {EXPECTED}, or {NAME_THEM}");
        Err(ReadError::new(path, None, cause))
    }
}

fn svc_names(path: &Path, points: &[Record]) -> Result<Vec<String>, ReadError> {
    let odd = points
        .iter()
        .find(|row| !row.is_comment() && !matches!(row.width(), 4 | 7));
    match odd {
        None => Ok(SVC
            .iter()
            .take(points[0].width())
            .map(|&name| name.into())
            .collect()),
        Some(row) => {
            let cause = format!("{EXPECTED}, found {}", row.width());
            let error = ReadError::new(path, Some(row.line), cause);
            Err(match row.width() == points[0].width() {
                true => error.advising(&format!("For another layout, {NAME_THEM}")),
                false => error,
            })
        }
    }
}

/// Whether these are SVC2004's columns, in any order.
pub(crate) fn is_svc(names: &[impl AsRef<str>]) -> bool {
    let has = |wanted: &&str| {
        names
            .iter()
            .any(|name| first_role(name.as_ref()).is_some_and(|role| role.name() == *wanted))
    };
    matches!(names.len(), 4 | 7) && SVC[..names.len()].iter().all(has)
}

/// The delimiter of the first line that is a row of four numbers, or else of two. A space stands for
/// any blank.
fn delimiter(text: &[u8]) -> u8 {
    let of_line = |line: &[u8], least: usize| {
        let line = String::from_utf8_lossy(line);
        b";|, ".iter().copied().find(|&delimiter| {
            let cells =
                line.split(|c| c == char::from(delimiter) || delimiter == b' ' && c == '\t');
            let cells = cells
                .map(|cell| cell.trim().trim_matches('"'))
                .filter(|cell| !cell.is_empty());
            let cells: Vec<&str> = cells.take(16).collect();
            cells.len() >= least
                && cells
                    .iter()
                    .all(|cell| !cell.contains([' ', '\t']) && is_value(cell))
        })
    };
    let find = |least| first_lines(text).find_map(|line| of_line(line, least));
    find(4).or_else(|| find(2)).unwrap_or(b' ')
}

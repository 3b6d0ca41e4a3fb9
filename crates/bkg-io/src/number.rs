//! Numbers as spreadsheets write them, with a decimal point or a decimal comma.

use std::cell::Cell;
use std::time::UNIX_EPOCH;

use crate::error::excerpt;
use crate::records::Record;

/// What spreadsheets and statistics packages write in place of a number.
const MISSING: [&str; 9] = [
    "nan", "-nan", "<na>", "na", "n/a", "#n/a", "null", "none", "-",
];
const GROUP_SPACES: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The way that one file writes its numbers.
///
/// `1,234` and `1.234` may each be a fraction or a thousand. The mark that is usual with
/// the file's delimiter is a decimal mark. The other is one only if some cell, such as
/// `0,5`, can be read in no other way. No file may use both.
pub(crate) struct Notation {
    usual: char,
    other_is_proven: bool,
    used: Cell<Option<char>>,
}

impl Notation {
    /// The notation of a file with this delimiter and these first rows.
    pub(crate) fn new<'a>(delimiter: u8, rows: impl IntoIterator<Item = &'a Record>) -> Self {
        let (usual, other) = if delimiter == b';' {
            (',', '.')
        } else {
            ('.', ',')
        };
        let proves = |cell: &str| {
            cell.contains(other)
                && !could_be_thousands(cell)
                && read(cell).is_some_and(|(_, mark)| mark == Some(other))
        };
        let other_is_proven = rows.into_iter().flat_map(Record::cells).any(proves);
        Self {
            usual,
            other_is_proven,
            used: Cell::new(None),
        }
    }

    /// A finite number, or the reason why the cell is not one.
    pub(crate) fn number(&self, cell: &str) -> Result<f64, String> {
        if cell.is_empty() {
            return Err("expected a number, found an empty cell".to_owned());
        }
        let (value, mark) = read(cell)
            .filter(|(value, _)| value.is_finite())
            .ok_or_else(|| format!("expected a finite number, found {}", excerpt(cell)))?;
        let Some(mark) = mark.filter(|&mark| Some(mark) != self.used.get()) else {
            return Ok(value);
        };
        let doubt = if self.used.get().is_some() {
            "mixes points and commas with the numbers before it"
        } else if mark != self.usual && !self.other_is_proven && could_be_thousands(cell) {
            "is ambiguous: it may have a decimal mark or a thousands separator"
        } else {
            self.used.set(Some(mark));
            return Ok(value);
        };
        Err(format!(
            "{} {doubt}; save the file with commas between cells, decimal points and no thousands separators",
            excerpt(cell)
        ))
    }

    /// A whole number, which may be written as `3.0`.
    pub(crate) fn integer(&self, cell: &str) -> Result<i64, String> {
        if let Ok(value) = cell.parse() {
            return Ok(value);
        }
        let value = self.number(cell)?;
        if value.fract() != 0.0 {
            return Err(format!("expected a whole number, found {}", excerpt(cell)));
        }
        // From 2^53 on, a float may differ from the integer that was written.
        if value.abs() >= 9_007_199_254_740_992.0 {
            return Err(format!("{} is too large to read exactly", excerpt(cell)));
        }
        Ok(value as i64)
    }
}

/// Whether the cell is a number in any notation, or stands in for one, as `NaN` and `n/a` do.
pub(crate) fn is_value(cell: &str) -> bool {
    read(cell).is_some() || !cell.is_empty() && is_missing(cell)
}

/// Whether the cell is empty, or says that there is no number.
pub(crate) fn is_missing(cell: &str) -> bool {
    cell.is_empty()
        || MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
        || cell.starts_with('#') && cell.ends_with(['!', '?'])
}

/// Whether the cell is a number with a fraction.
pub(crate) fn is_fraction(cell: &str) -> bool {
    read(cell).is_some_and(|(value, _)| value.is_finite() && value.fract() != 0.0)
}

/// 1 or 0 in any notation, `True` or `False`, or `yes` or `no`.
pub(crate) fn flag(cell: &str) -> Option<bool> {
    let is = |word: &str| cell.eq_ignore_ascii_case(word);
    match read(cell) {
        Some((1.0, _)) => Some(true),
        Some((0.0, _)) => Some(false),
        _ => ["true", "yes", "false", "no"]
            .into_iter()
            .position(is)
            .map(|place| place < 2),
    }
}

/// Whether the cell holds a value, perhaps a spoilt one such as `about 5` or `5ms`.
///
/// Such a cell must not be skipped as a title.
pub(crate) fn holds_value(cell: &str) -> bool {
    let starts_with_digit = |word: &str| {
        word.trim_start_matches(|c: char| !c.is_alphanumeric())
            .starts_with(char::is_numeric)
    };
    is_value(cell) || cell.split_whitespace().any(starts_with_digit)
}

/// The value and its decimal mark, taking a lone point or comma for one.
fn read(cell: &str) -> Option<(f64, Option<char>)> {
    if let Ok(value) = cell.parse() {
        return Some((value, cell.contains('.').then_some('.')));
    }
    let (sign, digits) = match cell.strip_prefix(['-', '−']) {
        Some(digits) => ("-", digits),
        None => ("", cell),
    };
    let last = digits.chars().rfind(|c| matches!(c, '.' | ','));
    let mark = last.filter(|&mark| digits.matches(mark).count() == 1);
    let (whole, fraction) = mark
        .and_then(|mark| digits.split_once(mark))
        .unwrap_or((digits, ""));
    let groups: Vec<&str> = whole
        .split(|c| matches!(c, '.' | ',') || GROUP_SPACES.contains(&c))
        .collect();
    if groups.len() > 1 && !are_thousands(&groups) {
        return None;
    }
    let point = if mark.is_some() { "." } else { "" };
    let value = format!("{sign}{}{point}{fraction}", groups.concat())
        .parse()
        .ok()?;
    // A repeated mark groups thousands, so the decimal mark is the other one.
    Some((
        value,
        mark.or(last.map(|group| if group == ',' { '.' } else { ',' })),
    ))
}

fn could_be_thousands(cell: &str) -> bool {
    let digits = cell.trim_start_matches(['-', '−', '+']);
    digits
        .split_once(['.', ','])
        .is_some_and(|(first, second)| are_thousands(&[first, second]))
}

fn are_thousands(groups: &[&str]) -> bool {
    groups.iter().enumerate().all(|(index, group)| {
        let fits = match index {
            0 => (1..=3).contains(&group.len()) && !group.starts_with('0'),
            _ => group.len() == 3,
        };
        fits && group.bytes().all(|byte| byte.is_ascii_digit())
    })
}

/// Milliseconds since 1970. A zone is ignored, as one sample is written in one zone.
pub(crate) fn date_time(text: &str) -> Option<f64> {
    let zone = text
        .char_indices()
        .skip("2000-01-01T".len())
        .find(|(_, c)| matches!(c, '+' | '-'));
    let local = zone.map_or(text, |(start, _)| &text[..start]);
    let time = humantime::parse_rfc3339_weak(local).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_micros() as f64 / 1000.0)
}

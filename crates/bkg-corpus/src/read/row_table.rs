//! Tables with a row per sample: of bit strings, with a list in one cell, or with a column per feature.

use bkg_features::Sample;
use bkg_io::{
    Arrays, BitColumns, FeatureColumns, ListColumn, ReadError, Role, Row, Table, is_identifier,
};

use super::labels::{Label, LabelColumns, check_not_events, group_rows, left_out};
use crate::Corpus;

/// What the columns of a keyboard's log are called.
const EVENT_NAMES: [&str; 14] = [
    "key",
    "key1",
    "key2",
    "keycode",
    "keyname",
    "vkcode",
    "scancode",
    "event",
    "eventtype",
    "action",
    "presstime",
    "releasetime",
    "keydown",
    "keyup",
];
const MAX_LOG_COLUMNS: usize = 12;
const MIN_LOG_ROWS: usize = 150;

/// A table's samples in the order of its rows, and the columns that they came from.
pub(super) struct Rows {
    pub(super) samples: Vec<Sample>,
    used: Vec<usize>,
    /// Why any other column is not used.
    reason: &'static str,
    is_list: bool,
}

pub(super) fn read(mut table: Table, columns: &LabelColumns) -> Result<Corpus, ReadError> {
    check_not_a_log(&table)?;
    let mut labels: Vec<Label> = Vec::new();
    let is_label = |column| columns.contains(column);
    let Rows {
        samples,
        used,
        reason,
        is_list,
    } = Rows::read(&mut table, is_label, |row| {
        columns.label(row).map(|own| labels.push(own))
    })?;
    let (path, layout) = (table.path(), table.layout());
    if columns.names_samples {
        check_not_events(path, labels.iter())?;
    }
    let names: Vec<String> = used
        .iter()
        .map(|&column| table.headers()[column].clone())
        .collect();
    let left_out = left_out(&table, columns, |column| used.contains(&column), reason);
    let semantics = group_rows(path, labels.into_iter().zip(samples).collect(), layout)?;
    let mut corpus = Corpus::of(
        path,
        semantics,
        if is_list { &[] } else { &names },
        layout,
        left_out,
    )?;
    if corpus.columns.is_empty() {
        corpus.columns = names;
    }
    Ok(corpus)
}

/// Refuses a keyboard's log by its names, and a sensor's by having a clock and only a few channels.
fn check_not_a_log(table: &Table) -> Result<(), ReadError> {
    let columns = || (0..table.headers().len()).filter(|&column| !table.is_ignored(column));
    let is_event = |&column: &usize| {
        let name = &table.headers()[column];
        let is_kept = table
            .layout()
            .keep
            .iter()
            .any(|own| table.column(own) == Some(column));
        let is_short = table
            .first_cells(column)
            .all(|cell| cell.len() < 16 && !cell.contains('/'));
        !is_kept
            && is_short
            && EVENT_NAMES.contains(&&*name.to_lowercase().replace(['_', ' ', '-', '.'], ""))
    };
    let is_narrow = columns().count() <= MAX_LOG_COLUMNS
        && ListColumn::find(table).is_ok_and(|own| own.is_none())
        && table.all_playing(Role::Code).is_empty();
    let is_clock = |&column: &usize| {
        is_identifier(&table.headers()[column])
            && table.all_playing(Role::Sample).is_empty()
            && table.first_cells(column).count() >= MIN_LOG_ROWS
    };
    let clock = table
        .all_playing(Role::Time)
        .into_iter()
        .find(is_clock)
        .filter(|_| is_narrow);
    let events = Vec::from_iter(
        columns()
            .filter(is_event)
            .map(|column| &*table.headers()[column]),
    );
    let answer = match clock {
        _ if !events.is_empty() && is_narrow => format!("`Layout::keep = {}`", events.join(",")),
        Some(clock) => format!("`Layout::ignore = {}`", table.headers()[clock]),
        None => return Ok(()),
    };
    Err(table.header_error(format!(
        "the rows seem to be a log's events and not samples; make one row of features for each whole attempt, or if each is one, pass {answer}"
    )))
}

impl Rows {
    /// Reads the columns that are no labels, and shows each row to `visit` first.
    pub(super) fn read(
        table: &mut Table,
        is_label: impl Fn(usize) -> bool,
        mut visit: impl FnMut(&Row<'_>) -> Result<(), ReadError>,
    ) -> Result<Self, ReadError> {
        let files = table.all_playing(Role::File);
        let is_data = |&column: &usize| {
            let name = &table.headers()[column];
            let is_file = files.contains(&column) && Role::File.is_surely(name);
            !(is_label(column) || table.is_ignored(column) || is_identifier(name) || is_file)
        };
        let data: Vec<usize> = (0..table.headers().len()).filter(is_data).collect();
        let (bits, lists) = (
            BitColumns::find(table, &data, None),
            ListColumn::find(table),
        );
        let mut samples = Vec::new();
        let mut each =
            |table: &mut Table, read: &mut dyn FnMut(&Row<'_>) -> Result<(), ReadError>| {
                while let Some(row) = table.next_row()? {
                    visit(&row).and_then(|()| read(&row))?;
                }
                Ok::<_, ReadError>(())
            };
        let has_code = table
            .all_playing(Role::Code)
            .iter()
            .any(|&code| matches!(&bits, Ok(Some(own)) if own.columns().next() == Some(code)));
        let lists = if has_code { None } else { lists? };
        let is_list = lists.is_some();
        let (used, reason) = if let Some(mut lists) = lists {
            each(table, &mut |row| lists.push(row))?;
            let used = vec![lists.column()];
            samples = Arrays::of_array(table.path(), lists.into_array(), table.layout())
                .readings(None)?;
            (used, "beside the list of numbers")
        } else if let Some(bits) = bits? {
            let mut len = None;
            each(table, &mut |row| {
                let reading = bits.reading(row, len)?;
                len = Some(reading.bit_len());
                samples.push(reading.into());
                Ok(())
            })?;
            (bits.columns().collect(), "not a column of a bit table")
        } else {
            let features = FeatureColumns::new(table, data)?;
            let advised = |error: ReadError| {
                error.advising("If the column is not data, leave it out with `Layout::ignore`")
            };
            each(table, &mut |row| {
                features
                    .reading(row)
                    .map(|own| samples.push(own.into()))
                    .map_err(advised)
            })?;
            (features.columns().to_vec(), "an index or identifier")
        };
        Ok(Self {
            samples,
            used,
            reason,
            is_list,
        })
    }
}

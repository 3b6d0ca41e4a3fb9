//! Tables with a row per point of many samples.

use bkg_io::{PointColumns, ReadError, Role, SampleBuilder, Table};
use indexmap::IndexMap;

use super::labels::{LabelColumns, group_rows, left_out};
use crate::Corpus;

/// Whether a table's rows are points. With no word of strokes, `x` and `y` may as well be features, so
/// then its first rows must be of one sample, or be timed and name no sample.
pub(super) fn is_pen_table(table: &Table, labels: &LabelColumns) -> bool {
    let has = |role| !table.all_playing(role).is_empty();
    let repeats =
        |&column: &usize| table.first_cells(column).next() == table.first_cells(column).nth(1);
    let has_strokes = [Role::Stroke, Role::Down, Role::Up].into_iter().any(has);
    let has_points = match has(Role::Sample) {
        true => labels.order().iter().all(repeats),
        false => has(Role::Time) && labels.order().iter().all(repeats),
    };
    has_strokes && (has(Role::X) || has(Role::Y)) || has(Role::X) && has(Role::Y) && has_points
}

pub(super) fn read(mut table: Table, labels: &LabelColumns) -> Result<Corpus, ReadError> {
    let (path, layout) = (table.path().to_owned(), table.layout().clone());
    if table.all_playing(Role::Sample).is_empty() {
        table.require_playing(Role::Sample)?;
    }
    let points = PointColumns::find(&table)?;
    let left_out = left_out(
        &table,
        labels,
        |column| points.contains(column),
        "not a column of a pen table",
    );
    let mut builders = IndexMap::new();
    while let Some(row) = table.next_row()? {
        let builder = builders.entry(labels.label(&row)?);
        let (_, builder) =
            builder.or_insert_with(|| (row.line(), SampleBuilder::under(&path, &layout)));
        builder.push(&points, &row)?;
    }
    let samples = builders.into_iter().map(|(label, (first_line, builder))| {
        let placed = |error: ReadError| {
            ReadError::new(&path, error.line().or(Some(first_line)), error.cause())
        };
        Ok((label, builder.finish().map_err(placed)?))
    });
    let samples = samples.collect::<Result<_, ReadError>>()?;
    Corpus::of_pen_samples(&path, group_rows(&path, samples, &layout)?, left_out)
}

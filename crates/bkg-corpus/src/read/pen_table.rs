//! Tables with a row per point of many samples.

use bkg_features::{Channels, PointColumns, ReadError, SampleBuilder, Table};
use indexmap::IndexMap;

use super::labels::{LabelColumns, group};
use crate::{Corpus, LeftOut};

const TIME_COLUMNS: [&str; 3] = ["t", "time", "timestamp"];
const POINT_COLUMNS: [&str; 6] = ["stroke", "x", "y", "pressure", "azimuth", "altitude"];

pub(super) fn read(mut table: Table, ignored: &[usize]) -> Result<Corpus, ReadError> {
    let path = table.path().to_owned();
    table.require("sample")?;
    let labels = LabelColumns::find(&table, ignored)?;
    let points = PointColumns::find(&table)?;
    let is_ignored = |name| table.column(name).is_some_and(|c| ignored.contains(&c));
    if ["x", "y"].into_iter().chain(TIME_COLUMNS).any(is_ignored) {
        return Err(table.header_error("x, y and time cannot be ignored in a pen table"));
    }
    let wanted = Channels {
        pressure: !is_ignored("pressure"),
        azimuth: !is_ignored("azimuth"),
        altitude: !is_ignored("altitude"),
    };
    let known = POINT_COLUMNS.into_iter().chain(TIME_COLUMNS);
    let known: Vec<usize> = known.filter_map(|name| table.column(name)).collect();
    let left_out = table
        .headers()
        .iter()
        .enumerate()
        .filter_map(|(column, name)| {
            match (
                ignored.contains(&column),
                known.contains(&column) || labels.contains(column),
            ) {
                (true, _) => Some(LeftOut::new(name, "ignored on request")),
                (false, false) => Some(LeftOut::new(name, "not a column of a pen table")),
                (false, true) => None,
            }
        });
    let left_out = left_out.collect();

    let mut builders = IndexMap::new();
    while let Some(row) = table.next_row()? {
        let builder = builders.entry(labels.label(&row)?);
        builder
            .or_insert_with(|| SampleBuilder::new(&path))
            .push(&points, &row)?;
    }
    let samples = builders
        .into_iter()
        .map(|(label, builder)| Ok((label, builder.finish()?)));
    let samples = samples.collect::<Result<_, ReadError>>()?;
    Corpus::of_pen_samples(&path, group(samples), wanted, left_out)
}

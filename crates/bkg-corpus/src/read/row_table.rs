//! Tables with a row per sample: of bit strings, or with a column per feature.

use bkg_core::{BitString, FeatureVector};
use bkg_io::{BitColumns, FeatureColumns, ReadError, Table, is_identifier};

use super::counters::counters;
use super::labels::{LabelColumns, group, left_out};
use crate::{Corpus, LeftOut};

pub(super) fn read(table: Table, labels: &LabelColumns) -> Result<Corpus, ReadError> {
    let is_data = |&column: &usize| {
        !labels.contains(column)
            && !table.is_ignored(column)
            && !is_identifier(&table.headers()[column])
    };
    let data: Vec<usize> = (0..table.headers().len()).filter(is_data).collect();
    match BitColumns::find(&table, &data, None)? {
        Some(columns) => bits(table, labels, &columns),
        None => features(table, labels, data),
    }
}

fn bits(
    mut table: Table,
    labels: &LabelColumns,
    columns: &BitColumns,
) -> Result<Corpus, ReadError> {
    let used: Vec<usize> = columns.columns().collect();
    let left_out = left_out(
        &table,
        labels,
        |column| used.contains(&column),
        "not a column of a bit table",
    );
    let mut samples: Vec<(_, BitString)> = Vec::new();
    while let Some(row) = table.next_row()? {
        let len = samples.first().map(|(_, first)| first.bit_len());
        samples.push((labels.label(&row)?, columns.reading(&row, len)?));
    }
    let mut corpus = Corpus::of(table.path(), group(samples), left_out)?;
    corpus.columns = used.iter().map(|&c| table.headers()[c].clone()).collect();
    Ok(corpus)
}

fn features(
    mut table: Table,
    labels: &LabelColumns,
    data: Vec<usize>,
) -> Result<Corpus, ReadError> {
    let mut left_out = left_out(
        &table,
        labels,
        |column| data.contains(&column),
        "an index or identifier",
    );
    let mut features = FeatureColumns::new(&table, data)?;
    let mut samples = Vec::new();
    while let Some(row) = table.next_row()? {
        let label = labels.label(&row)?;
        let reading = features.reading(&row);
        samples.push((
            label,
            reading.map_err(|error| {
                error.advising("If the column is not data, leave it out with `Layout::ignore`")
            })?,
        ));
    }
    let counters = counters(&Vec::from_iter(
        samples.iter().map(|(label, row)| (label, row)),
    ));
    let kept: Vec<usize> = (0..features.columns().len())
        .filter(|index| !counters.contains(index))
        .collect();
    if !counters.is_empty() {
        let columns = features.columns().to_vec();
        let name = |index: usize| &table.headers()[columns[index]];
        left_out.extend(counters.into_iter().map(|index| {
            LeftOut::new(
                name(index),
                "its values only number the rows or the subjects",
            )
        }));
        features = FeatureColumns::new(&table, kept.iter().map(|&index| columns[index]).collect())?;
        let example =
            FeatureVector::new(features.set(), [0]).map_err(|cause| table.header_error(cause))?;
        for (_, reading) in &mut samples {
            let values = kept.iter().map(|&index| reading.values()[index]);
            *reading = example
                .sibling(values)
                .map_err(|cause| table.header_error(cause))?;
        }
    }
    let mut corpus = Corpus::of(table.path(), group(samples), left_out)?;
    corpus.columns = features
        .columns()
        .iter()
        .map(|&c| table.headers()[c].clone())
        .collect();
    Ok(corpus)
}

//! Tables with a row per sample: `subject, sample, code, [mask]` in hex.

use bkg_core::BitString;
use bkg_features::{BitColumns, ReadError, Table};

use super::labels::{LabelColumns, group};
use crate::{Corpus, LeftOut, Samples};

pub(super) fn read(mut table: Table, ignored: &[usize]) -> Result<Corpus, ReadError> {
    let path = table.path().to_owned();
    let labels = LabelColumns::find(&table, ignored)?;
    let mut columns = BitColumns::find(&table)?;
    columns.mask.take_if(|mask| ignored.contains(mask));
    let is_used = |column| column == columns.code || Some(column) == columns.mask;
    let headers = || table.headers().iter().enumerate();
    let used = headers()
        .filter(|&(column, _)| is_used(column))
        .map(|(_, name)| name.clone())
        .collect();
    let unused = headers().filter(|&(column, _)| !is_used(column) && !labels.contains(column));
    let left_out = unused.map(|(column, name)| match ignored.contains(&column) {
        true => LeftOut::new(name, "ignored on request"),
        false => LeftOut::new(name, "not a column of a bit table"),
    });
    let left_out = left_out.collect();

    let mut samples: Vec<(_, BitString)> = Vec::new();
    while let Some(row) = table.next_row()? {
        let reading = columns.reading(&row)?;
        if let Some(Err(cause)) = samples
            .first()
            .map(|(_, first)| reading.bytes_of(first.bit_len()))
        {
            return Err(row.error(
                columns.code,
                format!("{cause}: every code must be as long as the first"),
            ));
        }
        samples.push((labels.label(&row)?, reading));
    }
    let mut corpus = Corpus::of(&path, group(samples), Samples::Bits, left_out)?;
    corpus.columns = used;
    Ok(corpus)
}

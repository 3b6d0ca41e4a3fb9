//! Tables with a row per sample: `subject, sample, code, [mask]` in hex.

use std::fs::File;
use std::io;
use std::path::Path;

use bkg_core::{BitString, Subject};
use bkg_features::{ReadError, Row, Table};

use super::labels::{LabelColumns, group};
use super::{Corpus, LeftOut, Samples};
use crate::CsvWriter;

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
    let mut corpus = Corpus::new(&path, group(samples), Samples::Bits, left_out)?;
    corpus.columns = used;
    Ok(corpus)
}

pub(super) fn write(subjects: &[Subject<BitString>], path: &Path) -> io::Result<()> {
    let is_csv = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let (sink, delimiter) = (File::create_new(path)?, if is_csv { b',' } else { b'\t' });
    let mut csv =
        CsvWriter::with_delimiter(sink, delimiter, ["subject", "sample", "code", "mask"])?;
    for subject in subjects {
        for (reading, number) in subject.genuine.iter().zip(1..) {
            let hex = |bytes| hex::encode(bytes)[..reading.bit_len().div_ceil(4)].to_owned();
            let mask = reading.mask().map(hex).unwrap_or_default();
            csv.row(
                &[
                    &subject.id,
                    &format!("{number}"),
                    &hex(reading.bytes()),
                    &mask,
                ],
                [],
            )?;
        }
    }
    csv.finish()
}

pub(super) struct BitColumns {
    code: usize,
    mask: Option<usize>,
}

impl BitColumns {
    pub(super) fn find(table: &Table) -> Result<Self, ReadError> {
        Ok(Self {
            code: table.require("code")?,
            mask: table.column("mask"),
        })
    }

    /// An empty mask cell means that every bit is valid.
    pub(super) fn reading(&self, row: &Row<'_>) -> Result<BitString, ReadError> {
        let code = bits(row, self.code)?;
        match self.mask.filter(|&mask| !row.text(mask).is_empty()) {
            Some(mask) => code
                .with_mask(&bits(row, mask)?)
                .map_err(|cause| row.error(mask, cause)),
            None => Ok(code),
        }
    }
}

fn bits(row: &Row<'_>, column: usize) -> Result<BitString, ReadError> {
    let text = row.text(column);
    let mut bits = Vec::new();
    // One digit past the limit is enough for the limit's own error.
    for digit in text
        .strip_prefix("0x")
        .unwrap_or(text)
        .chars()
        .take(BitString::MAX_LEN / 4 + 1)
    {
        let value = digit.to_digit(16).ok_or_else(|| {
            let cause = format!(
                "expected hex digits, found {digit:?}; a spreadsheet must keep this column as text"
            );
            row.error(column, cause)
        })?;
        bits.extend([8, 4, 2, 1].map(|bit| value & bit != 0));
    }
    BitString::from_bits(&bits).map_err(|cause| row.error(column, cause))
}

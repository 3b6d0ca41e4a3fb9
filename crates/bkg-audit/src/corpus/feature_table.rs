//! Tables with a row per sample and a column per feature.

use bkg_core::FeatureVector;
use bkg_features::{ReadError, Row, Table};

use super::labels::{LabelColumns, group};
use super::{Corpus, LeftOut, Samples, natural};

pub(super) fn read(mut table: Table, ignored: &[usize]) -> Result<Corpus, ReadError> {
    let path = table.path().to_owned();
    let labels = LabelColumns::find(&table, ignored)?;
    let headers = table.headers().to_vec();
    let is_feature = |column: &usize| !labels.contains(*column) && !ignored.contains(column);
    let features = FeatureColumns::new(&table, (0..headers.len()).filter(is_feature).collect())?;

    let mut samples = Vec::new();
    while let Some(row) = table.next_row()? {
        samples.push((
            labels.label(&row)?,
            features.reading(&row).map_err(super::suggest_ignoring)?,
        ));
    }
    let left_out = ignored
        .iter()
        .map(|&c| LeftOut::new(&headers[c], "ignored on request"));
    let mut corpus = Corpus::new(&path, group(samples), Samples::Features, left_out.collect())?;
    corpus.columns = features
        .columns
        .iter()
        .map(|&c| headers[c].clone())
        .collect();
    Ok(corpus)
}

/// A table's feature columns in natural order of their names, so that the order in the file
/// changes nothing. The names make the tag of the feature set.
pub(super) struct FeatureColumns {
    columns: Vec<usize>,
    set: String,
}

impl FeatureColumns {
    const SET_PREFIX: &str = "table.v1:";

    /// The columns that a tag names, if it is a table's.
    pub(super) fn names_in(tag: &str) -> Option<Vec<&str>> {
        Some(tag.strip_prefix(Self::SET_PREFIX)?.split('\t').collect())
    }

    pub(super) fn new(table: &Table, mut columns: Vec<usize>) -> Result<Self, ReadError> {
        if !(1..=FeatureVector::MAX_LEN).contains(&columns.len()) {
            let count = columns.len();
            return Err(table.header_error(format!(
                "expected 1 to 4,096 feature columns, found {count}"
            )));
        }
        let name = |&column: &usize| table.headers()[column].to_lowercase();
        columns.sort_by(|a, b| natural(&name(a), &name(b)));
        let names: Vec<String> = columns.iter().map(name).collect();
        let set = format!("{}{}", Self::SET_PREFIX, names.join("\t"));
        Ok(Self { columns, set })
    }

    pub(super) fn reading(&self, row: &Row<'_>) -> Result<FeatureVector, ReadError> {
        let values = self.columns.iter().map(|&column| row.number(column));
        FeatureVector::new(&self.set, values.collect::<Result<Vec<_>, _>>()?)
            .map_err(|cause| row.error(self.columns[0], cause))
    }
}

//! Tables with a row per sample and a column per feature.

use bkg_features::{FeatureColumns, Table};

use super::labels::{LabelColumns, group};
use crate::{Corpus, CorpusError, LeftOut, Samples};

pub(super) fn read(mut table: Table, ignored: &[usize]) -> Result<Corpus, CorpusError> {
    let path = table.path().to_owned();
    let labels = LabelColumns::find(&table, ignored)?;
    let headers = table.headers().to_vec();
    let is_feature = |column: &usize| !labels.contains(*column) && !ignored.contains(column);
    let features = FeatureColumns::new(&table, (0..headers.len()).filter(is_feature).collect())?;

    let mut samples = Vec::new();
    while let Some(row) = table.next_row()? {
        samples.push((
            labels.label(&row)?,
            features
                .reading(&row)
                .map_err(CorpusError::PerhapsNotData)?,
        ));
    }
    let left_out = ignored
        .iter()
        .map(|&c| LeftOut::new(&headers[c], "ignored on request"));
    let mut corpus = Corpus::of(&path, group(samples), Samples::Features, left_out.collect())?;
    corpus.columns = features
        .columns()
        .iter()
        .map(|&c| headers[c].clone())
        .collect();
    Ok(corpus)
}

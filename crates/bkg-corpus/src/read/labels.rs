//! The columns that say whose sample a table row is.

use bkg_core::Subject;
use bkg_features::{ReadError, Row, Table, natural};
use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use crate::corpus::{Semantics, UNNAMED};

/// In order of significance.
const ORDER_COLUMNS: [&str; 4] = ["session", "sessionIndex", "sample", "rep"];

/// What spreadsheets put under a table.
const SUMMARY_ROWS: [&str; 7] = [
    "total",
    "totals",
    "grand total",
    "subtotal",
    "sum",
    "average",
    "mean",
];

pub(super) struct LabelColumns {
    subject: usize,
    semantic: Option<usize>,
    order: Vec<usize>,
}

/// Where a row belongs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Label {
    semantic: String,
    subject: String,
    /// In NFKC, so that full-width digits sort as numbers.
    order: Vec<String>,
}

impl LabelColumns {
    pub(super) fn find(table: &Table, ignored: &[usize]) -> Result<Self, ReadError> {
        let used = |name| {
            table
                .column(name)
                .filter(|column| !ignored.contains(column))
        };
        Ok(Self {
            subject: table.require("subject")?,
            semantic: used("semantic"),
            order: ORDER_COLUMNS.into_iter().filter_map(used).collect(),
        })
    }

    pub(super) fn contains(&self, column: usize) -> bool {
        column == self.subject || Some(column) == self.semantic || self.order.contains(&column)
    }

    pub(super) fn label(&self, row: &Row<'_>) -> Result<Label, ReadError> {
        let name = |column| match row.text(column) {
            "" => Err(row.error(column, "the cell is empty")),
            text => Ok(text.to_owned()),
        };
        let subject = name(self.subject)?;
        if SUMMARY_ROWS.contains(&subject.trim_end_matches(':').to_lowercase().as_str()) {
            let cause =
                format!("{subject:?} looks like a summary row; delete it, or rename the subject");
            return Err(row.error(self.subject, cause));
        }
        Ok(Label {
            semantic: self.semantic.map_or(Ok(UNNAMED.into()), name)?,
            subject,
            order: self
                .order
                .iter()
                .map(|&column| row.text(column).nfkc().collect())
                .collect(),
        })
    }
}

/// Groups samples by semantic and subject. Capture order is that of the order columns, then
/// that of the rows.
pub(super) fn group<T>(mut samples: Vec<(Label, T)>) -> Semantics<T> {
    samples.sort_by(|(a, _), (b, _)| {
        let mut orders = a.order.iter().zip(&b.order).map(|(a, b)| natural(a, b));
        orders
            .find(|order| order.is_ne())
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let mut groups: IndexMap<String, IndexMap<String, Vec<T>>> = IndexMap::new();
    for (label, sample) in samples {
        let subjects = groups.entry(label.semantic).or_default();
        subjects.entry(label.subject).or_default().push(sample);
    }
    let subjects =
        |own: IndexMap<_, _>| own.into_iter().map(|(id, s)| Subject::new(id, s)).collect();
    groups
        .into_iter()
        .map(|(semantic, own)| (semantic, subjects(own)))
        .collect()
}

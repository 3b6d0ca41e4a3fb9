//! How a table's row becomes a vector of features. Stored keys depend on these rules.

use bkg_core::FeatureVector;
use bkg_features::{Numbers, Sample};

use crate::{ReadError, Row, Table};

/// A table's feature columns in natural order of their names, so that the order in the file
/// changes nothing. The names make the tag of the feature set.
pub struct FeatureColumns {
    columns: Vec<usize>,
    /// Lends its tag to each reading.
    example: FeatureVector,
}

impl FeatureColumns {
    /// Puts `columns` in order.
    ///
    /// # Errors
    ///
    /// Unless there are 1 to 4,096 of them.
    pub fn new(table: &Table, mut columns: Vec<usize>) -> Result<Self, ReadError> {
        if !(1..=FeatureVector::MAX_LEN).contains(&columns.len()) {
            let count = columns.len();
            return Err(table.header_error(format!(
                "expected 1 to 4,096 feature columns, found {count}"
            )));
        }
        let name = |&column: &usize| table.headers()[column].to_lowercase();
        columns.sort_by(|a, b| natural(&name(a), &name(b)));
        let names: Vec<String> = columns.iter().map(name).collect();
        let example = FeatureVector::new(Numbers::of_table(&names).set, [0])
            .map_err(|cause| table.header_error(cause))?;
        Ok(Self { columns, example })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The reading in `row`. A row with no numbers at all gives zeros, as a capture that failed does.
    ///
    /// # Errors
    ///
    /// If a cell is not a finite number.
    pub fn reading(&self, row: &Row<'_>) -> Result<FeatureVector, ReadError> {
        let has_failed = self.columns.len() >= Sample::MIN_BLANK_LEN
            && self.columns.iter().all(|&column| row.is_missing(column));
        let values = self.columns.iter().map(|&column| {
            if has_failed {
                Ok(0.0)
            } else {
                row.number(column)
            }
        });
        self.example
            .sibling(values.collect::<Result<Vec<_>, _>>()?)
            .map_err(|cause| row.error(self.columns[0], cause))
    }
}

/// The order of names in which S2 comes before S10.
pub fn natural(a: &str, b: &str) -> std::cmp::Ordering {
    alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()).then_with(|| a.cmp(b))
}

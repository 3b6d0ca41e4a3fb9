//! How a table's row becomes a reading. Stored keys depend on these rules.

use bkg_core::{BitString, FeatureVector};

use super::{ReadError, Row, Table};

/// A table's feature columns in natural order of their names, so that the order in the file
/// changes nothing. The names make the tag of the feature set.
pub struct FeatureColumns {
    columns: Vec<usize>,
    set: String,
}

impl FeatureColumns {
    const SET_PREFIX: &str = "table.v1:";

    /// The columns that a tag names, if it is a table's.
    pub(super) fn names_in(tag: &str) -> Option<Vec<&str>> {
        Some(tag.strip_prefix(Self::SET_PREFIX)?.split('\t').collect())
    }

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
        let set = format!("{}{}", Self::SET_PREFIX, names.join("\t"));
        Ok(Self { columns, set })
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The reading in `row`.
    ///
    /// # Errors
    ///
    /// If a cell is not a finite number.
    pub fn reading(&self, row: &Row<'_>) -> Result<FeatureVector, ReadError> {
        let values = self.columns.iter().map(|&column| row.number(column));
        FeatureVector::new(&self.set, values.collect::<Result<Vec<_>, _>>()?)
            .map_err(|cause| row.error(self.columns[0], cause))
    }
}

/// The columns of a table of bit strings in hex.
pub struct BitColumns {
    /// The column `code`.
    pub code: usize,
    /// The column `mask`, if it is to be used.
    pub mask: Option<usize>,
}

impl BitColumns {
    /// Finds the columns by name.
    ///
    /// # Errors
    ///
    /// If there is no column `code`.
    pub fn find(table: &Table) -> Result<Self, ReadError> {
        Ok(Self {
            code: table.require("code")?,
            mask: table.column("mask"),
        })
    }

    /// The reading in `row`. An empty mask cell means that every bit is valid.
    ///
    /// # Errors
    ///
    /// If a cell is not hex, or the mask is not as long as the code.
    pub fn reading(&self, row: &Row<'_>) -> Result<BitString, ReadError> {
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

/// The order of names in which S2 comes before S10.
pub fn natural(a: &str, b: &str) -> std::cmp::Ordering {
    alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()).then_with(|| a.cmp(b))
}

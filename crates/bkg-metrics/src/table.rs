use std::sync::OnceLock;

use crate::column::Column;
use crate::error::{MetricsError, Result, require_at_most, require_some};
use crate::tally::Tally;

/// Keys of one length: a row per key and a column per key element.
///
/// Elements are labels, and -1 is a label like any other. A table has at least one row and one column.
#[derive(Clone, Debug, Eq)]
pub struct KeyTable {
    columns: Vec<Column>,
    /// The same, row by row. Most measures never ask for it.
    elements: OnceLock<Vec<i64>>,
}

impl PartialEq for KeyTable {
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns
    }
}

impl KeyTable {
    /// The most columns for which a pairwise matrix is built.
    pub const MAX_MATRIX_COLUMNS: usize = 4096;

    /// Collects keys into a table.
    ///
    /// # Errors
    ///
    /// If there are no rows, or the rows are empty or differ in length.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<[i64]>>) -> Result<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        let rows: Vec<_> = rows.iter().map(AsRef::as_ref).collect();
        let first = rows.first().ok_or(MetricsError::Empty { what: "rows" })?;
        require_some("key elements", first)?;
        let expected = first.len();
        if let Some(row) = rows.iter().position(|key| key.len() != expected) {
            return Err(MetricsError::RaggedRow {
                row,
                expected,
                found: rows[row].len(),
            });
        }
        let column = |index: usize| Column::new(&Vec::from_iter(rows.iter().map(|key| key[index])));
        Ok(Self {
            columns: (0..expected).map(column).collect(),
            elements: OnceLock::new(),
        })
    }

    /// The number of keys.
    pub fn row_count(&self) -> usize {
        self.columns[0].codes.len()
    }

    /// The number of elements in a key.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The keys, in the order given.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, i64> {
        let key = |row: usize| self.columns.iter().map(move |c| c.values[c.codes[row]]);
        self.elements
            .get_or_init(|| (0..self.row_count()).flat_map(key).collect())
            .chunks_exact(self.columns.len())
    }

    /// One element of every key, such as [`mutual_information`](crate::mutual_information) takes.
    pub fn column(&self, index: usize) -> Option<Vec<i64>> {
        let column = self.columns.get(index)?;
        Some(
            column
                .codes
                .iter()
                .map(|&code| column.values[code])
                .collect(),
        )
    }

    /// The plug-in [`entropy`](crate::entropy) of each column. A constant column gives exactly 0.
    pub fn column_entropies(&self) -> Vec<f64> {
        self.columns.iter().map(Column::entropy).collect()
    }

    /// The strength that published schemes claim. It ignores both dependence and skew.
    ///
    /// # Formula
    ///
    /// `Σ_i H(column i)`
    pub fn standard_entropy(&self) -> f64 {
        self.columns.iter().map(Column::entropy).sum()
    }

    /// The plug-in [`mutual_information`](crate::mutual_information) of every pair of columns.
    ///
    /// # Formula
    ///
    /// `matrix[i][j] = I(column i; column j)`, so the diagonal holds the entropies.
    ///
    /// # Errors
    ///
    /// Past [`MAX_MATRIX_COLUMNS`](Self::MAX_MATRIX_COLUMNS).
    pub fn mutual_information_matrix(&self) -> Result<Vec<Vec<f64>>> {
        require_at_most(
            self.column_count(),
            Self::MAX_MATRIX_COLUMNS,
            "the matrix has an entry for every pair",
        )?;
        let columns: Vec<_> = self.columns.iter().collect();
        Ok(Tally::new(&columns).pairwise_information())
    }

    pub(crate) fn columns(&self) -> &[Column] {
        &self.columns
    }
}

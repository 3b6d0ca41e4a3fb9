use crate::column::Column;
use crate::error::{MetricsError, Result, require_at_most, require_some};
use crate::tally::Tally;

/// Keys of one length: a row per key and a column per key element.
///
/// Elements are labels, and -1 is a label like any other. A table has at least one row and one column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyTable {
    elements: Vec<i64>,
    columns: Vec<Column>,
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
        let (mut elements, mut width) = (Vec::new(), None);
        let rows: Vec<_> = rows.into_iter().collect();
        elements.reserve_exact(rows.iter().map(|key| key.as_ref().len()).sum());
        for (row, key) in rows.iter().enumerate() {
            let key = key.as_ref();
            let expected = *width.get_or_insert(key.len());
            if key.len() != expected {
                return Err(MetricsError::RaggedRow {
                    row,
                    expected,
                    found: key.len(),
                });
            }
            require_some("key elements", key)?;
            elements.extend_from_slice(key);
        }
        let width = width.ok_or(MetricsError::Empty { what: "rows" })?;
        let columns = (0..width)
            .map(|index| {
                Column::new(
                    &elements
                        .chunks_exact(width)
                        .map(|row| row[index])
                        .collect::<Vec<_>>(),
                )
            })
            .collect();
        Ok(Self { elements, columns })
    }

    /// The number of keys.
    pub fn row_count(&self) -> usize {
        self.elements.len() / self.columns.len()
    }

    /// The number of elements in a key.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The keys, in the order given.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, i64> {
        self.elements.chunks_exact(self.columns.len())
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

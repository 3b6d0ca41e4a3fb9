use bkg_metrics::{column_means, mean};

/// Turns each column into z-scores.
#[derive(Clone)]
pub(crate) struct Standardiser {
    means: Vec<f64>,
    deviations: Vec<f64>,
}

impl Standardiser {
    pub(crate) fn fit(rows: &[impl AsRef<[f64]>]) -> Self {
        let means = column_means(rows);
        let deviation = |(column, centre): (usize, &f64)| {
            mean(
                rows.iter()
                    .map(|row| (row.as_ref()[column] - centre).powi(2)),
            )
            .sqrt()
        };
        let deviations = means.iter().enumerate().map(deviation).collect();
        Self { means, deviations }
    }

    pub(crate) fn mean(&self, column: usize) -> f64 {
        self.means[column]
    }

    pub(crate) fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    /// The z-score of `value`, or 0 in a constant column.
    pub(crate) fn score(&self, column: usize, value: f64) -> f64 {
        match self.deviations[column] {
            deviation if deviation > 0.0 => (value - self.means[column]) / deviation,
            _ => 0.0,
        }
    }

    pub(crate) fn scores(&self, row: &[f64]) -> Vec<f64> {
        let columns = (0..self.means.len()).zip(row);
        columns.map(|(column, &v)| self.score(column, v)).collect()
    }
}

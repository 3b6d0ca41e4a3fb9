use bkg_metrics::{column_means, mean};

/// Turns each column into z-scores.
#[derive(Clone)]
pub struct Standardiser {
    means: Vec<f64>,
    deviations: Vec<f64>,
}

impl Standardiser {
    /// Learns from `rows`, which are of one length.
    pub fn fit(rows: &[impl AsRef<[f64]>]) -> Self {
        let means = column_means(rows);
        let deviation = |(column, centre): (usize, &f64)| {
            mean(
                rows.iter()
                    .filter_map(|row| row.as_ref().get(column))
                    .map(|value| (value - centre).powi(2)),
            )
            .sqrt()
        };
        let deviations = means.iter().enumerate().map(deviation).collect();
        Self { means, deviations }
    }

    /// The mean of one of its columns.
    pub fn mean(&self, column: usize) -> f64 {
        self.means.get(column).copied().unwrap_or(f64::NAN)
    }

    /// Each column's standard deviation.
    pub fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    /// The z-score of `value`, or 0 in a constant column.
    pub fn score(&self, column: usize, value: f64) -> f64 {
        match self.deviations.get(column) {
            Some(deviation) if *deviation > 0.0 => (value - self.means[column]) / deviation,
            _ => 0.0,
        }
    }

    /// The z-scores of a row.
    pub fn scores(&self, row: &[f64]) -> Vec<f64> {
        let columns = (0..self.means.len()).zip(row);
        columns.map(|(column, &v)| self.score(column, v)).collect()
    }
}

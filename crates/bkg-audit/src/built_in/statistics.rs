//! Summaries of plain numbers.

use bkg_metrics::column_means;
use nalgebra::DMatrix;

/// The covariance of the columns of `rows`, with each correlation cut by the share `shrinkage`.
pub(crate) fn shrunk_covariance(rows: &[Vec<f64>], shrinkage: f64) -> DMatrix<f64> {
    let means = column_means(rows);
    let centred = DMatrix::from_fn(rows.len(), means.len(), |row, column| {
        rows[row][column] - means[column]
    });
    let covariance = centred.tr_mul(&centred) / rows.len() as f64;
    &covariance * (1.0 - shrinkage) + DMatrix::from_diagonal(&covariance.diagonal()) * shrinkage
}

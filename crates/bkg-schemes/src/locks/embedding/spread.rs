//! The directions in which embeddings are most widely spread.

use nalgebra::{DMatrix, DVector};

use super::direction::Direction;

/// More rows would hardly change the widest axes.
const MAX_ROWS: usize = 2000;
/// Each round of subspace iteration sharpens the axes. A few spare ones speed that.
const ROUNDS: usize = 4;
const SPARE: usize = 8;

/// The mean of some directions, and their principal axes.
pub(super) struct Spread {
    pub(super) mean: DVector<f64>,
    /// From the widest, each with its variance.
    pub(super) axes: Vec<(DVector<f64>, f64)>,
    /// The variance along all axes together.
    pub(super) total: f64,
}

impl Spread {
    /// It finds up to `count` axes of at least one direction.
    pub(super) fn of(directions: &[&Direction], count: usize) -> Self {
        let columns = Vec::from_iter(
            directions
                .iter()
                .step_by(directions.len().div_ceil(MAX_ROWS)),
        );
        let (len, rows) = (columns[0].len(), columns.len());
        let mut points = DMatrix::from_fn(len, rows, |axis, point| columns[point][axis]);
        let mean = points.column_mean();
        points
            .column_iter_mut()
            .for_each(|mut point| point -= &mean);
        let (width, turned) = ((count + SPARE).min(len).min(rows), points.transpose());
        let start = DMatrix::from_fn(len, width, |axis, own| points[(axis, own * rows / width)]);
        let basis = (0..ROUNDS).fold(start, |basis, _| (&points * (&turned * basis)).qr().q());
        let within = &turned * &basis;
        let eigen = (within.transpose() * within / rows as f64).symmetric_eigen();
        let vectors = basis * eigen.eigenvectors;
        let mut axes = Vec::from_iter(
            vectors
                .column_iter()
                .map(|own| own.into_owned())
                .zip(eigen.eigenvalues.iter().map(|own| own.max(0.0))),
        );
        axes.sort_by(|a, b| b.1.total_cmp(&a.1));
        axes.truncate(count);
        Self {
            mean,
            axes,
            total: points.norm_squared() / rows as f64,
        }
    }
}

//! One element of a Gaussian model, given those before it.

use std::f64::consts::LOG2_E;

/// One element. Real numbers are measured from `origin`, so that large labels keep their precision.
#[derive(Clone, Debug)]
pub(super) struct Axis {
    pub(super) element: usize,
    pub(super) origin: i64,
    pub(super) mean: f64,
    /// The variance given the earlier axes.
    pub(super) variance: f64,
    /// How far each later axis's mean moves per unit of this one's residual: a column of `L` in `Σ = LDLᵀ`.
    pub(super) loadings: Vec<f64>,
    pub(super) low: i64,
    pub(super) high: i64,
}

impl Axis {
    /// The cost in bits of a residual of 1.
    pub(super) fn weight(&self) -> f64 {
        LOG2_E / (2.0 * self.variance)
    }
}

pub(super) fn add_scaled(sums: &mut [f64], scale: f64, terms: &[f64]) {
    sums.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum += scale * term);
}

/// `a - b`, which may not fit in an `i64`.
pub(super) fn difference(a: i64, b: i64) -> f64 {
    a.checked_sub(b)
        .map_or_else(|| a as f64 - b as f64, |exact| exact as f64)
}

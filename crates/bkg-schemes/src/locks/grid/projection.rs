//! Finds the directions in which people differ most, for the noise within one person.

use bkg_core::{FeatureVector, FitError};
use nalgebra::{DMatrix, DVector};

use super::position;
use crate::locks::trainee::Trainee;

/// The share of the within-subject scatter that is replaced by its diagonal.
const SHRINKAGE: f64 = 0.6;
/// How much forgeries' distance from their targets counts beside differences between people.
const FORGERY_WEIGHT: f64 = 3.0;
/// How much the change on a turned page counts as noise, beside a person's own.
const TURN_WEIGHT: f64 = 0.6;
/// How much noise counts as a difference between people. A few dozen people span few directions, and
/// new ones also differ where one person's samples do.
const NOISE_WEIGHT: f64 = 1.0;
/// No feature is taken to be steadier than this, in population deviations.
const LEAST_NOISE: f64 = 0.01;
const POWER_ITERATIONS: usize = 8;

pub(super) struct Projection {
    pub(super) standards: Vec<(f64, f64)>,
    /// A row per direction, strongest first.
    pub(super) weights: DMatrix<f64>,
    pub(super) offsets: DVector<f64>,
}

impl Projection {
    /// All readings have one length, which is at least `directions`.
    pub(super) fn fit(
        trainees: &[&Trainee<'_, FeatureVector>],
        directions: usize,
    ) -> Result<Self, FitError> {
        let standards = standards(
            &trainees
                .iter()
                .flat_map(|t| t.genuine())
                .collect::<Vec<_>>(),
        );
        let (mut means, mut noise, mut forged) = (Vec::new(), Vec::new(), Vec::new());
        let mut turns = Vec::new();
        for trainee in trainees {
            let own: Vec<_> = trainee
                .genuine()
                .map(|reading| squashed(reading, &standards))
                .collect();
            let mean = own.iter().sum::<DVector<f64>>() / own.len() as f64;
            noise.extend(own.iter().map(|reading| reading - &mean));
            let turned = trainee.genuine().map(FeatureVector::turned).zip(&own);
            turns.extend(
                turned.filter_map(|(turned, own)| Some(squashed(turned?, &standards) - own)),
            );
            forged.extend(
                trainee
                    .forgeries
                    .iter()
                    .map(|forgery| squashed(forgery, &standards) - &mean),
            );
            means.push(mean);
        }
        let centre = means.iter().sum::<DVector<f64>>() / means.len() as f64;
        means.iter_mut().for_each(|mean| *mean -= &centre);
        let squares = noise
            .iter()
            .map(|row| row.component_mul(row))
            .sum::<DVector<f64>>();
        let unit = squares.map(|sum| (sum / noise.len() as f64).sqrt().max(LEAST_NOISE));

        let identity = DMatrix::identity(unit.len(), unit.len());
        let noise = scatter(&noise, &unit);
        let within = &noise * (1.0 - SHRINKAGE)
            + &identity * SHRINKAGE
            + scatter(&turns, &unit) * TURN_WEIGHT;
        let between = scatter(&means, &unit)
            + scatter(&forged, &unit) * FORGERY_WEIGHT
            + noise * NOISE_WEIGHT;
        let whitening = within
            .cholesky()
            .and_then(|factor| factor.l().solve_lower_triangular(&identity));
        let whitening = whitening
            .ok_or_else(|| FitError::Refused("the features are too large to fit".into()))?;
        let leading =
            leading_eigenvectors(&(&whitening * between * whitening.transpose()), directions);
        let mut weights = leading.transpose() * whitening;
        for (mut column, unit) in weights.column_iter_mut().zip(&unit) {
            column /= *unit;
        }
        Ok(Self {
            standards,
            offsets: -(&weights * centre),
            weights,
        })
    }

    pub(super) fn apply(&self, reading: &FeatureVector) -> DVector<f64> {
        &self.weights * squashed(reading, &self.standards) + &self.offsets
    }

    /// The mean position of `readings`, of which there is at least one.
    pub(super) fn apply_to_mean(&self, readings: &[FeatureVector]) -> DVector<f64> {
        readings.iter().map(|r| self.apply(r)).sum::<DVector<f64>>() / readings.len() as f64
    }
}

pub(super) fn standards(readings: &[&FeatureVector]) -> Vec<(f64, f64)> {
    let count = readings.len() as f64;
    let standard = |index: usize| {
        // Measured from the first value, a constant feature has a deviation of exactly zero.
        let first = readings[0].values()[index];
        let values = || {
            readings
                .iter()
                .map(|reading| reading.values()[index] - first)
        };
        let mean = values().sum::<f64>() / count;
        let inverse = (values().map(|value| (value - mean).powi(2)).sum::<f64>() / count)
            .sqrt()
            .recip();
        match inverse.is_finite() && mean.is_finite() {
            true => (first + mean, inverse),
            false => (first, 0.0),
        }
    };
    (0..readings[0].values().len()).map(standard).collect()
}

fn squashed(reading: &FeatureVector, standards: &[(f64, f64)]) -> DVector<f64> {
    DVector::from_column_slice(&position::squashed(standards, reading.values()))
}

/// The mean outer product of `vectors` over `unit`, each rescaled to their RMS length, so that a
/// few wild samples do not decide it.
fn scatter(vectors: &[DVector<f64>], unit: &DVector<f64>) -> DMatrix<f64> {
    let mut columns = DMatrix::from_fn(unit.len(), vectors.len(), |row, column| {
        vectors[column][row] / unit[row]
    });
    let scale = columns.norm_squared() / (vectors.len().max(1) as f64).powi(2);
    for mut column in columns.column_iter_mut() {
        column.try_normalize_mut(0.0);
    }
    &columns * columns.transpose() * scale
}

/// Subspace iteration on twice as many vectors as are wanted. With few features that is the whole
/// space, and exact; with hundreds it is many times faster than a full decomposition.
fn leading_eigenvectors(matrix: &DMatrix<f64>, count: usize) -> DMatrix<f64> {
    let (len, width) = (matrix.nrows(), matrix.nrows().min(2 * count));
    let mut basis = DMatrix::from_fn(len, width, |row, column| {
        ((1 + row * width + column).pow(2) as f64).sin()
    });
    for _ in 0..POWER_ITERATIONS {
        basis = (matrix * basis).qr().q();
    }
    let eigen = (basis.transpose() * matrix * &basis).symmetric_eigen();
    let mut order: Vec<usize> = (0..width).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    basis * eigen.eigenvectors.select_columns(&order[..count])
}

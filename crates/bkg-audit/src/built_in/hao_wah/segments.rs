//! What the attacks on Hao and Wah's scheme share.

use bkg_core::FeatureVector;
use bkg_core::templates::Partition;
use bkg_features::PenSample;
use bkg_metrics::{GaussianModel, column_means};
use bkg_schemes::published::HaoWah;
use nalgebra::DMatrix;

use crate::{AuditError, Guesses};

/// The features of each of `samples`.
pub(super) fn measure(scheme: &HaoWah, samples: &[PenSample]) -> Vec<Vec<f64>> {
    let readings = samples
        .iter()
        .flat_map(|sample| scheme.features().bare_reading(sample));
    readings
        .map(|reading: FeatureVector| reading.values().to_vec())
        .collect()
}

pub(super) fn mean_features(scheme: &HaoWah, samples: &[PenSample]) -> Vec<f64> {
    column_means(&measure(scheme, samples))
}

/// Guesses segments under a Gaussian belief about the owner's mean features. `blur` is added to
/// each variance, in segment widths squared: 1/12 spreads the belief over whole segments, and 0
/// weighs their centres alone.
pub(super) fn guess_segments<'a>(
    partitions: &[Partition],
    mean: &[f64],
    covariance: &DMatrix<f64>,
    blur: f64,
) -> Result<Guesses<'a, HaoWah>, AuditError> {
    let len = partitions.len();
    let in_segments = |(p, mean): (&Partition, &f64)| (mean - p.centre(0.0)) / p.width();
    let mean: Vec<f64> = partitions.iter().zip(mean).map(in_segments).collect();
    let covariance = DMatrix::from_fn(len, len, |row, column| {
        let scaled =
            covariance[(row, column)] / (partitions[row].width() * partitions[column].width());
        // The floor keeps a feature that never varies from making the matrix singular.
        scaled + if row == column { blur + 1e-6 } else { 0.0 }
    });
    let bounds: Vec<_> = partitions
        .iter()
        .map(|p| (0, i64::from(p.segments()) - 1))
        .collect();
    let model = GaussianModel::new(&mean, covariance.as_slice())?.with_bounds(&bounds)?;
    Ok(Guesses::Elements(std::sync::Arc::new(model)))
}

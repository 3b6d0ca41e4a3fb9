//! From an embedding to the direction that is locked. Stored keys depend on this.

use bkg_core::templates::EmbeddingParameters;
use bkg_core::{FeatureVector, ReadingError};
use bkg_features::Numbers;
use zeroize::Zeroizing;

/// A vector of unit length, or of zeros.
pub(super) type Direction = Zeroizing<Vec<f64>>;

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

pub(super) fn unit(values: impl IntoIterator<Item = f64>) -> Direction {
    let mut own = Zeroizing::new(Vec::from_iter(values));
    // The squares of very large or small numbers are out of range.
    let largest = own
        .iter()
        .fold(0.0, |most: f64, value| most.max(value.abs()));
    if largest > 0.0 {
        own.iter_mut().for_each(|value| *value /= largest);
        let length = dot(&own, &own).sqrt();
        own.iter_mut().for_each(|value| *value /= length);
    }
    own
}

pub(super) fn sum<'a>(all: impl IntoIterator<Item = &'a Direction>) -> Zeroizing<Vec<f64>> {
    let mut all = all.into_iter();
    let mut sum = all.next().cloned().unwrap_or_default();
    all.for_each(|own| {
        sum.iter_mut()
            .zip(own.iter())
            .for_each(|(sum, own)| *sum += own)
    });
    sum
}

pub(super) fn mean<'a>(all: impl IntoIterator<Item = &'a Direction>) -> Direction {
    unit(sum(all).iter().copied())
}

/// `from`, moved by this `share` of the way `to` another direction.
pub(super) fn moved(from: &[f64], to: &[f64], share: f64) -> Direction {
    unit(
        from.iter()
            .zip(to)
            .map(|(from, to)| from + share * (to - from)),
    )
}

pub(super) fn numbers(parameters: &EmbeddingParameters) -> Numbers {
    Numbers {
        set: parameters.set.clone(),
        len: parameters.len as usize,
    }
}

/// The numbers that the profile takes of `reading`, at unit length.
pub(super) fn normalised(
    parameters: &EmbeddingParameters,
    reading: &FeatureVector,
) -> Result<Direction, ReadingError> {
    Ok(
        match reading.values_of(&parameters.set, parameters.len as usize) {
            Ok(values) => unit(values.iter().copied()),
            Err(_) => unit(
                numbers(parameters)
                    .reading(reading)?
                    .values()
                    .iter()
                    .copied(),
            ),
        },
    )
}

/// Those, centred and damped, and at unit length again. Zeros stay zeros.
pub(super) fn of(
    parameters: &EmbeddingParameters,
    reading: &FeatureVector,
) -> Result<Direction, ReadingError> {
    let mut own = normalised(parameters, reading)?;
    if own.iter().all(|&value| value == 0.0) {
        return Ok(own);
    }
    own.iter_mut()
        .zip(&parameters.centre)
        .for_each(|(value, &centre)| *value -= f64::from(centre));
    for damped in &parameters.damped {
        let weights = || damped.direction.iter().map(|&weight| f64::from(weight));
        let square: i32 = damped
            .direction
            .iter()
            .map(|&weight| i32::from(weight).pow(2))
            .sum();
        let along: f64 = weights()
            .zip(own.iter())
            .map(|(weight, value)| weight * value)
            .sum();
        let lost = f64::from(damped.loss) * along / f64::from(square);
        own.iter_mut()
            .zip(weights())
            .for_each(|(value, weight)| *value -= lost * weight);
    }
    Ok(unit(own.iter().copied()))
}

pub(super) fn of_each<'a>(
    parameters: &EmbeddingParameters,
    readings: impl IntoIterator<Item = &'a FeatureVector>,
) -> Result<Vec<Direction>, ReadingError> {
    readings
        .into_iter()
        .map(|reading| of(parameters, reading))
        .collect()
}

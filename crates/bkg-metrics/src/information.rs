//! Entropy and mutual information, in bits.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::column::Column;
use crate::error::{Result, require_finite, require_length, require_range, require_some};

/// The Shannon entropy of a distribution, given as counts or probabilities.
///
/// # Formula
///
/// `H = -Σ p·log2(p)`
///
/// # Errors
///
/// If a weight is negative or not finite, or none is positive.
pub fn shannon_entropy(weights: &[f64]) -> Result<f64> {
    let positive = normalise(weights)?.into_iter().filter(|&p| p > 0.0);
    Ok(positive.map(|p| p * p.log2().abs()).sum())
}

/// The collision (Rényi order 2) entropy of a distribution, given as counts or probabilities.
///
/// # Formula
///
/// `H₂ = -log2(Σ p²)`
///
/// # Errors
///
/// If a weight is negative or not finite, or none is positive.
pub fn collision_entropy(weights: &[f64]) -> Result<f64> {
    Ok(normalise(weights)?
        .iter()
        .map(|p| p * p)
        .sum::<f64>()
        .log2()
        .abs())
}

/// The min-entropy of a distribution, given as counts or probabilities.
///
/// # Formula
///
/// `H∞ = -log2(max p)`
///
/// # Errors
///
/// If a weight is negative or not finite, or none is positive.
pub fn min_entropy(weights: &[f64]) -> Result<f64> {
    Ok(normalise(weights)?
        .into_iter()
        .fold(0.0, f64::max)
        .log2()
        .abs())
}

/// The plug-in Shannon entropy of observed labels.
///
/// # Formula
///
/// `H(X) = -Σ p·log2(p)`, where `p` is a label's share of the observations.
///
/// # Errors
///
/// If there are no labels.
pub fn entropy(labels: &[i64]) -> Result<f64> {
    let [x] = columns([labels])?;
    Ok(x.entropy())
}

/// The plug-in entropy of pairs of labels.
///
/// # Formula
///
/// `H(X,Y) = -Σ p(x,y)·log2(p(x,y))`
///
/// # Errors
///
/// If the columns are empty or differ in length.
pub fn joint_entropy(x: &[i64], y: &[i64]) -> Result<f64> {
    let [x, y] = columns([x, y])?;
    Ok(x.joined(&y).entropy())
}

/// The plug-in entropy that is left in `x` once `given` is known.
///
/// # Formula
///
/// `H(X|Y) = H(X,Y) - H(Y)`
///
/// # Errors
///
/// If the columns are empty or differ in length.
pub fn conditional_entropy(x: &[i64], given: &[i64]) -> Result<f64> {
    let [x, y] = columns([x, given])?;
    Ok(x.entropy() - information(&x, &y))
}

/// The plug-in mutual information, which lies between 0 and the smaller entropy.
///
/// It is biased upwards: see [`corrected_mutual_information`].
///
/// # Formula
///
/// `I(X;Y) = H(X) + H(Y) - H(X,Y)`
///
/// # Errors
///
/// If the columns are empty or differ in length.
pub fn mutual_information(x: &[i64], y: &[i64]) -> Result<f64> {
    let [x, y] = columns([x, y])?;
    Ok(information(&x, &y))
}

/// The plug-in mutual information between `x` and the pair `(y, z)`.
///
/// # Formula
///
/// `I(X;Y,Z) = H(X) + H(Y,Z) - H(X,Y,Z)`
///
/// # Errors
///
/// If the columns are empty or differ in length.
pub fn mutual_information_with_pair(x: &[i64], y: &[i64], z: &[i64]) -> Result<f64> {
    let [x, y, z] = columns([x, y, z])?;
    Ok(information(&x, &y.joined(&z)))
}

/// The mutual information less what chance alone gives on a sample of this size.
///
/// It is near 0 for independent columns, and too low for dependent ones with few rows per value.
///
/// # Formula
///
/// `max(0, I(X;Y) - mean I(X;π(Y)))` over `permutations` random orders `π` of the rows.
///
/// # Errors
///
/// If `permutations` is 0, or the columns are empty or differ in length.
pub fn corrected_mutual_information(
    x: &[i64],
    y: &[i64],
    permutations: u32,
    seed: u64,
) -> Result<f64> {
    require_range(
        "permutations",
        permutations.into(),
        "at least 1",
        permutations > 0,
    )?;
    let [x, mut y] = columns([x, y])?;
    let observed = information(&x, &y);
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut by_chance = 0.0;
    for _ in 0..permutations {
        y.codes.shuffle(&mut rng);
        by_chance += information(&x, &y);
    }
    Ok((observed - by_chance / f64::from(permutations)).max(0.0))
}

/// `H(X) + H(Y) - H(X,Y)`, held within `0..=min(H)` against rounding.
pub(crate) fn bounded_information(x: f64, y: f64, joint: f64) -> f64 {
    (x + y - joint).min(x).min(y).max(0.0)
}

/// Scales weights to sum to 1.
pub(crate) fn normalise(weights: &[f64]) -> Result<Vec<f64>> {
    let largest = largest_weight(weights)?;
    // Dividing by the largest first keeps the sum finite.
    let total: f64 = weights.iter().map(|weight| weight / largest).sum();
    Ok(weights
        .iter()
        .map(|weight| weight / largest / total)
        .collect())
}

/// The largest of weights that describe a distribution.
pub(crate) fn largest_weight(weights: &[f64]) -> Result<f64> {
    require_finite("weights", weights)?;
    let smallest = weights.iter().copied().fold(f64::INFINITY, f64::min);
    require_range("a weight", smallest, "at least 0", smallest >= 0.0)?;
    let largest = weights.iter().copied().fold(0.0, f64::max);
    require_range("the largest weight", largest, "above 0", largest > 0.0)?;
    Ok(largest)
}

fn information(x: &Column, y: &Column) -> f64 {
    bounded_information(x.entropy(), y.entropy(), x.joined(y).entropy())
}

fn columns<const N: usize>(labels: [&[i64]; N]) -> Result<[Column; N]> {
    for column in labels {
        require_some("labels", column)?;
        require_length("labels", labels[0].len(), column.len())?;
    }
    Ok(labels.map(Column::new))
}

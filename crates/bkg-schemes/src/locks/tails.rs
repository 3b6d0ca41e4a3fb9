//! How rare a deviation is.

use std::f64::consts::{LN_2, SQRT_2, TAU};

/// The chance that a standard normal variable is over `z`.
pub(super) fn normal_tail(z: f64) -> f64 {
    libm::erfc(z / SQRT_2) / 2.0
}

/// −log2 of that.
pub(super) fn normal_tail_bits(z: f64) -> f64 {
    match normal_tail(z) {
        chance if chance.is_normal() => -chance.log2(),
        _ => (z * z / 2.0 + (z * TAU.sqrt()).ln()) / LN_2,
    }
}

/// −log2 of the share of a sphere in so many `dimensions` that is within `cosine` of a point, by Wallace's
/// approximation `z² = −(dimensions − 1.5) ln(1 − cosine²)`.
pub(super) fn cap_bits(dimensions: f64, cosine: f64) -> f64 {
    let square = -(dimensions - 1.5).max(0.0) * libm::log((1.0 - cosine * cosine).max(1e-12));
    normal_tail_bits(square.sqrt().copysign(cosine))
}

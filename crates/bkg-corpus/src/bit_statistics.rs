//! Summaries of bit strings.

use bkg_core::{BitString, Subject};
use bkg_metrics::mean;

/// Pairs are quadratic, so only the first so many subjects are compared.
const MAX_SUBJECTS: usize = 100;

/// The share of bits that differ, masked or not.
pub fn bit_distance(a: &BitString, b: &BitString) -> f64 {
    let differing = a
        .bytes()
        .iter()
        .zip(b.bytes())
        .map(|(a, b)| (a ^ b).count_ones());
    f64::from(differing.sum::<u32>()) / a.bit_len() as f64
}

/// Daugman's estimate N = p(1 − p) / σ², from the distances between different subjects' codes.
/// `None` if those do not vary.
pub fn degrees_of_freedom(subjects: &[&Subject<BitString>]) -> Option<f64> {
    let subjects = &subjects[..subjects.len().min(MAX_SUBJECTS)];
    let pairs = subjects.iter().enumerate().flat_map(|(index, a)| {
        subjects[..index]
            .iter()
            .flat_map(|b| a.genuine.iter().zip(&b.genuine).take(4))
    });
    let distances: Vec<f64> = pairs.map(|(a, b)| bit_distance(a, b)).collect();
    let typical = mean(distances.iter().copied());
    let variance = mean(
        distances
            .iter()
            .map(|distance| (distance - typical).powi(2)),
    );
    Some(typical * (1.0 - typical) / variance)
        .filter(|freedom| freedom.is_finite())
        .map(|freedom| {
            freedom.min(
                subjects
                    .iter()
                    .flat_map(|s| &s.genuine)
                    .map(BitString::bit_len)
                    .max()
                    .unwrap_or(0) as f64,
            )
        })
}

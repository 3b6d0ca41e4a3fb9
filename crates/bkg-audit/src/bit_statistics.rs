//! Summaries of bit strings.

use bkg_core::{BitString, Subject};

use crate::population::MAX_SAMPLED_SUBJECTS;
use crate::statistics::mean;

/// The share of bits that differ, masked or not.
pub(crate) fn distance(a: &BitString, b: &BitString) -> f64 {
    let differing = a
        .bytes()
        .iter()
        .zip(b.bytes())
        .map(|(a, b)| (a ^ b).count_ones());
    f64::from(differing.sum::<u32>()) / a.bit_len() as f64
}

/// Daugman's estimate N = p(1 − p) / σ², from the distances between different subjects' codes.
/// `None` if those do not vary.
pub(crate) fn degrees_of_freedom(subjects: &[&Subject<BitString>]) -> Option<f64> {
    let subjects = &subjects[..subjects.len().min(MAX_SAMPLED_SUBJECTS)];
    let pairs = subjects.iter().enumerate().flat_map(|(index, a)| {
        subjects[..index]
            .iter()
            .flat_map(|b| a.genuine.iter().zip(&b.genuine).take(4))
    });
    let distances: Vec<f64> = pairs.map(|(a, b)| distance(a, b)).collect();
    let typical = mean(distances.iter().copied());
    let variance = mean(
        distances
            .iter()
            .map(|distance| (distance - typical).powi(2)),
    );
    Some(typical * (1.0 - typical) / variance)
        .filter(|freedom| freedom.is_finite())
        .map(|freedom| freedom.min(subjects[0].genuine[0].bit_len() as f64))
}

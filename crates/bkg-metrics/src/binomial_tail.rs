use std::f64::consts::LN_2;

use statrs::distribution::{Binomial, Discrete};

use crate::averages::mean;
use crate::log_space::log_sum;

/// Extrapolates how rarely a stranger's key of `len` elements differs from the owner's in at most
/// `tolerance`, in bits, from the `distances` of those that were tried. `None` if those do not vary.
///
/// # Formula
///
/// As in Daugman's analysis of iris codes, the share of wrong elements, with mean μ and variance σ², is
/// taken as binomial in `μ (1 − μ) / σ²` trials, at most `len`. The tolerance is rounded up to a whole trial.
pub fn near_key_bits(distances: &[usize], len: usize, tolerance: usize) -> Option<f64> {
    let shares = || {
        distances
            .iter()
            .map(|&distance| distance as f64 / len as f64)
    };
    let centre = mean(shares());
    let variance = mean(shares().map(|share| (share - centre).powi(2)));
    let trials = (centre * (1.0 - centre) / variance)
        .min(len as f64)
        .max(1.0);
    let wrong = Binomial::new(centre, trials as u64)
        .ok()
        .filter(|_| variance > 1e-12)?;
    let most = (wrong.n() as f64 * (tolerance as f64 / len as f64).min(1.0)).ceil() as u64;
    let chance = log_sum((0..=most).map(|count| wrong.ln_pmf(count) / LN_2));
    Some((-chance).max(0.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shares of 1/4 and 3/4 vary as 4 fair trials do, of which at most one is wrong in 5 cases of 16.
    #[test]
    fn elements_that_move_together_count_as_one() {
        let bits = near_key_bits(&[100, 300], 400, 90).unwrap();
        assert!((bits - (16.0f64 / 5.0).log2()).abs() < 1e-9);
        assert_eq!(near_key_bits(&[7, 7], 400, 1), None);
    }
}

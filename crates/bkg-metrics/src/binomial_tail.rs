use std::f64::consts::LN_2;

use statrs::distribution::{Binomial, Discrete};

use crate::averages::mean;
use crate::log_space::log_sum;
use crate::{Impostors, NearMisses};

/// Extrapolates how rarely a stranger's key of `len` elements differs from the owner's in at most
/// `tolerance`, in bits, from the `distances` of those that were tried. `None` if those do not vary.
///
/// # Formula
///
/// As in Daugman's analysis of iris codes, the share of wrong elements, with mean μ and variance σ², is
/// taken as binomial in `μ (1 − μ) / σ²` trials, at most `len`. The tolerance is rounded up to a whole trial.
pub fn near_key_bits(distances: &[usize], len: usize, tolerance: usize) -> Option<f64> {
    let wrong = binomial(distances, len)?;
    let most = (wrong.n() as f64 * (tolerance as f64 / len as f64).min(1.0)).ceil() as u64;
    let chance = log_sum((0..=most).map(|count| wrong.ln_pmf(count) / LN_2));
    Some((-chance).max(0.0))
}

impl NearMisses {
    /// The same rate as [`near_key_bits`], checked against the nearest of the `distances`, which are of so
    /// many `pairs` of subjects. `None` if those are too few, or do not vary.
    pub fn of_keys(
        distances: &[usize],
        len: usize,
        tolerance: usize,
        pairs: usize,
    ) -> Option<Self> {
        let wrong = binomial(distances, len)?;
        // log2 of the chance of fewer than 0, 1, 2, … wrong trials.
        let mut fewer = vec![f64::NEG_INFINITY];
        for count in 0..=wrong.n() {
            fewer.push(log_sum([fewer[count as usize], wrong.ln_pmf(count) / LN_2]));
        }
        // Keys with k wrong elements are spread evenly from k to k + 1, so that none tie.
        let mut sorted = distances.to_vec();
        sorted.sort_unstable();
        let spread = sorted.chunk_by(usize::eq).flat_map(|equal| {
            (1..=equal.len()).map(|rank| equal[0] as f64 + rank as f64 / (equal.len() + 1) as f64)
        });
        let rarity = |distance: f64| {
            let trials = (1.0 + (distance - 1.0) * wrong.n() as f64 / len as f64).max(1e-9);
            let (whole, part) = ((trials as usize).min(fewer.len() - 2), trials.fract());
            -log_sum([
                fewer[whole] + (1.0 - part).log2(),
                fewer[whole + 1] + part.log2(),
            ])
        };
        let impostors = Impostors {
            distances: &spread.collect::<Vec<_>>(),
            farther: (&[], 0),
            pairs,
            accepted: sorted.partition_point(|&distance| distance <= tolerance) as f64,
            rarity: &rarity,
            made_up_bits: None,
            thresholds: &[(tolerance as f64 + 1.0, 0.0)],
        };
        Self::measure(&impostors, &[], &[]).ok()
    }
}

fn binomial(distances: &[usize], len: usize) -> Option<Binomial> {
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
    Binomial::new(centre, trials as u64)
        .ok()
        .filter(|_| variance > 1e-12)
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

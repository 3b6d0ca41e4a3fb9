//! The rank of a key with independent elements, by convolving histograms of their costs.

use std::f64::consts::{LN_2, TAU};

use super::marginal::Marginal;
use super::{Rank, tie_tolerance};
use crate::log_space::log_sum;

/// Rounding errors add up over the elements, so the bins grow with them.
const BINS_PER_ELEMENT: usize = 32;
const MIN_BINS: usize = 2048;
const MAX_BINS: usize = 16384;
/// Bins are halved until the convolution takes at most this many steps.
const MAX_STEPS: usize = 1 << 31;
/// A share of this many bits' worth of keys still fits in an `f64`.
const MAX_UNTILTED_BITS: f64 = 900.0;
/// Past so many elements and bits, the bins would be coarse, and the sum of the costs is close to normal.
const LONG_KEY: usize = 256;

/// `costs[i]` is the cost of the key's element `i`, measured from that element's least.
pub(super) fn rank(marginals: &[Marginal], costs: &[f64]) -> Rank {
    let long = (costs.len() > LONG_KEY)
        .then(|| by_saddlepoint(marginals, costs))
        .flatten();
    if let Some(rank) = long.filter(|rank| rank.bits > LONG_KEY as f64) {
        return rank;
    }
    let total: f64 = costs.iter().sum();
    let budget = total + tie_tolerance(total);
    let mut bins = (BINS_PER_ELEMENT * costs.len()).clamp(MIN_BINS, MAX_BINS);
    let (width, histograms) = loop {
        let width = (budget / bins as f64).max(1e-6);
        let histograms: Vec<_> = marginals
            .iter()
            .map(|marginal| Histogram::new(marginal, width, budget))
            .collect();
        let entries: usize = histograms
            .iter()
            .map(|histogram| histogram.counts.len())
            .sum();
        if bins <= 64 || entries.saturating_mul(bins) <= MAX_STEPS {
            break (width, histograms);
        }
        bins /= 2;
    };

    // Keys in bins under `sure` certainly beat this one, and those past `possible` certainly do not.
    let own: usize = costs
        .iter()
        .map(|cost| (cost / width).round() as usize)
        .sum();
    let most_error: f64 = histograms
        .iter()
        .map(|histogram| histogram.most_error)
        .sum();
    let least_error: f64 = histograms
        .iter()
        .map(|histogram| histogram.least_error)
        .sum();
    let sure = (((total - tie_tolerance(total)) / width - most_error).ceil() as usize).min(own);
    let possible = ((budget / width - least_error) as usize).max(own);

    let tilt = tilt(&histograms, own);
    let (mut shares, mut next) = (vec![0.0; possible + 1], vec![0.0; possible + 1]);
    shares[0] = 1.0;
    let mut scale = 0.0;
    for histogram in &histograms {
        let mass = histogram.log_mass(tilt);
        scale += mass;
        next.fill(0.0);
        for (bin, weight) in histogram.tilted(tilt) {
            let weight = (weight - mass).exp2();
            for (sum, share) in next[bin.min(possible + 1)..].iter_mut().zip(&shares) {
                *sum += weight * share;
            }
        }
        std::mem::swap(&mut shares, &mut next);
    }

    let keys_in = |bin: usize| shares[bin].log2() + scale + tilt * bin as f64;
    let keys_between = |start: usize, end: usize| log_sum((start..end).map(keys_in));
    let surely_better = keys_between(0, sure);
    let better = log_sum([surely_better, keys_between(sure, own)]);
    Rank::ordered(
        log_sum([0.0, surely_better]),
        log_sum([-1.0, better, keys_in(own) - 1.0]),
        log_sum([better, keys_between(own, possible + 1)]),
    )
}

/// Under the [`tilt`] t the total is taken as normal, with deviation σ about the key's own. With K the log
/// of the tilted mass, and z = t σ ln 2, the keys ahead number `2^(K + t·own) · e^(z²/2) · Φ(−z)`.
/// `None` if the tilt is so steep that rounding to bins matters, as for a likely key of nearly fair bits.
fn by_saddlepoint(marginals: &[Marginal], costs: &[f64]) -> Option<Rank> {
    // The tilt leaves no weight on values far dearer than any of the key's.
    let dearest = 40.0 + 8.0 * costs.iter().copied().fold(0.0, f64::max);
    let width = dearest / 2048.0;
    let histograms: Vec<_> = marginals
        .iter()
        .map(|marginal| Histogram::new(marginal, width, dearest))
        .collect();
    let own: usize = costs
        .iter()
        .map(|cost| (cost / width).round() as usize)
        .sum();
    let tilt = least_tilt(&histograms, own);
    let sum = |of: &dyn Fn(&Histogram) -> f64| histograms.iter().map(of).sum::<f64>();
    let most = sum(&|histogram| histogram.log_mass(tilt)) + tilt * own as f64;
    let z = tilt
        * LN_2
        * sum(&|histogram| histogram.moment(tilt, 2) - histogram.moment(tilt, 1).powi(2))
            .max(0.0)
            .sqrt();
    // Mills's ratio, to within a third of a bit.
    let shortfall = (2.0 + z * TAU.sqrt()).log2();
    (tilt < 0.1).then(|| Rank::ordered(most - 2.0 * shortfall, most - shortfall, most))
}

/// One element's values of cost within the budget, by nearest bin.
struct Histogram {
    /// Occupied bins, each with the log of its count.
    counts: Vec<(usize, f64)>,
    /// The extremes of `cost / width - bin`.
    least_error: f64,
    most_error: f64,
}

impl Histogram {
    fn new(marginal: &Marginal, width: f64, budget: f64) -> Self {
        let (mut least_error, mut most_error) = (0.0_f64, 0.0_f64);
        let mut pieces = Vec::new();
        for run in marginal.runs().filter(|run| run.cost <= budget) {
            let steps_within = |cost: f64| {
                if run.slope == 0.0 {
                    return run.length;
                }
                (((cost - run.cost) / run.slope) as u64)
                    .saturating_add(1)
                    .min(run.length)
            };
            let (mut step, mut bin, length) = (0, 0, steps_within(budget));
            while step < length {
                bin = bin.max((run.cost_at(step) / width).round() as usize);
                let end = steps_within((bin as f64 + 0.5) * width).clamp(step + 1, length);
                least_error = least_error.min(run.cost_at(step) / width - bin as f64);
                most_error = most_error.max(run.cost_at(end - 1) / width - bin as f64);
                pieces.push((bin, (end - step) as f64));
                (step, bin) = (end, bin + 1);
            }
        }
        pieces.sort_by_key(|piece| piece.0);
        let counts = pieces
            .chunk_by(|a, b| a.0 == b.0)
            .map(|same| {
                (
                    same[0].0,
                    same.iter().map(|piece| piece.1).sum::<f64>().log2(),
                )
            })
            .collect();
        Self {
            counts,
            least_error,
            most_error,
        }
    }

    fn tilted(&self, tilt: f64) -> impl Iterator<Item = (usize, f64)> {
        self.counts
            .iter()
            .map(move |&(bin, count)| (bin, count - tilt * bin as f64))
    }

    fn log_mass(&self, tilt: f64) -> f64 {
        log_sum(self.tilted(tilt).map(|entry| entry.1))
    }

    fn moment(&self, tilt: f64, power: i32) -> f64 {
        let mass = self.log_mass(tilt);
        self.tilted(tilt)
            .map(|(bin, weight)| (bin as f64).powi(power) * (weight - mass).exp2())
            .sum()
    }
}

/// Weighting bin `b` by `2^(-tilt·b)` commutes with convolution. This tilt moves the bulk of the result to
/// bin `own`, so that the counts which matter do not underflow.
fn tilt(histograms: &[Histogram], own: usize) -> f64 {
    if histograms
        .iter()
        .map(|histogram| histogram.log_mass(0.0))
        .sum::<f64>()
        < MAX_UNTILTED_BITS
    {
        return 0.0;
    }
    least_tilt(histograms, own)
}

fn least_tilt(histograms: &[Histogram], own: usize) -> f64 {
    let (mut low, mut high) = (-24.0_f64, 8.0_f64);
    for _ in 0..14 {
        let middle = (low + high) / 2.0;
        let mean: f64 = histograms
            .iter()
            .map(|histogram| histogram.moment(middle.exp2(), 1))
            .sum();
        *(if mean > own as f64 {
            &mut low
        } else {
            &mut high
        }) = middle;
    }
    high.exp2()
}

use std::fmt;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use statrs::function::factorial::{ln_binomial, ln_factorial};

use crate::error::{MetricsError, Result, require_range};

/// The probability left outside each end of an interval, and the normal quantile that leaves it.
const TAIL: f64 = 0.025;
const TAIL_QUANTILE: f64 = 1.959_963_984_540_054;
/// With more of both outcomes than this, the binomial is as good as normal.
const MAX_EXACT_COUNT: u64 = 100_000;
const RESAMPLES: usize = 4000;

/// A share of trials, with its counts and a two-sided 95% interval.
///
/// ```
/// # use bkg_metrics::Rate;
/// assert_eq!(Rate::new(34, 140)?.to_string(), "24.3% (17.4 to 32.2)");
/// assert_eq!(Rate::new(0, 1560)?.to_string(), "0 of 1,560 (under 0.24%)");
/// # Ok::<(), bkg_metrics::MetricsError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Rate {
    /// The trials in which the event happened.
    pub count: u64,
    /// All trials.
    pub trials: u64,
    /// `count / trials`.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end, which is above 0 even when `count` is 0.
    pub high: f64,
}

impl Rate {
    /// The rate over independent trials, with the Clopper-Pearson interval.
    ///
    /// # Formula
    ///
    /// `P(X ≥ count | low) = P(X ≤ count | high) = 0.025` for a binomial `X`. With over 100,000 of each
    /// outcome, Wilson's interval with continuity correction stands in.
    ///
    /// # Errors
    ///
    /// If there are no trials, or `count` exceeds them.
    pub fn new(count: u64, trials: u64) -> Result<Self> {
        if trials == 0 {
            return Err(MetricsError::Empty { what: "trials" });
        }
        require_count(count, trials)?;
        Ok(Self::binomial(count, trials))
    }

    /// The pooled rate of each subject's `(count, trials)`, where one subject's trials may be dependent.
    ///
    /// Resampling cannot see a kind of subject that the sample missed, so each end allows for one more
    /// subject at that extreme. No events among 40 subjects thus gives "under 9%", however many trials
    /// each made. With one trial each, this is the Clopper-Pearson interval.
    ///
    /// # Formula
    ///
    /// Each of 4,000 resamples gives every subject a weight `w ~ Exp(1)`, and a weight `v` to an added
    /// subject with the mean number of trials `m`. `low` is the 2.5% point of
    /// `Σ w·count / (Σ w·trials + v·m)`, and `high` the 97.5% point with `v·m` added to the numerator.
    /// The interval is then widened to hold that of [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If there are no trials, or a count exceeds its trials.
    pub fn over_subjects(per_subject: &[(u64, u64)], seed: u64) -> Result<Self> {
        let (mut count, mut trials) = (0_u128, 0_u128);
        for &(own_count, own_trials) in per_subject {
            require_count(own_count, own_trials)?;
            count += u128::from(own_count);
            trials += u128::from(own_trials);
        }
        require_range(
            "the total of trials",
            trials as f64,
            "under 2^64",
            trials <= u64::MAX.into(),
        )?;
        let pooled = Self::new(count as u64, trials as u64)?;

        let subjects: Vec<_> = per_subject.iter().filter(|subject| subject.1 > 0).collect();
        let mean_trials = trials as f64 / subjects.len() as f64;
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let mut weight = || -(1.0 - rng.random::<f64>()).ln();
        let resample = |_| {
            let added = weight() * mean_trials;
            let (mut count, mut trials) = (0.0, added);
            for subject in &subjects {
                let weight = weight();
                count += weight * subject.0 as f64;
                trials += weight * subject.1 as f64;
            }
            (count / trials, (count + added) / trials)
        };
        let (mut lows, mut highs): (Vec<f64>, Vec<f64>) = (0..RESAMPLES).map(resample).unzip();
        let outside = (TAIL * RESAMPLES as f64) as usize;
        let low = *lows.select_nth_unstable_by(outside, f64::total_cmp).1;
        let high = *highs
            .select_nth_unstable_by(RESAMPLES - 1 - outside, f64::total_cmp)
            .1;
        Ok(Self {
            low: low.min(pooled.low),
            high: high.min(1.0).max(pooled.high),
            ..pooled
        })
    }

    /// [`new`](Self::new), for callers that know `count ≤ trials` and `trials > 0`.
    pub(crate) fn binomial(count: u64, trials: u64) -> Self {
        let rarer = count.min(trials - count);
        let (low, high) = if rarer > MAX_EXACT_COUNT {
            wilson(rarer, trials)
        } else {
            clopper_pearson(rarer, trials)
        };
        let (low, high) = if rarer == count {
            (low, high)
        } else {
            (1.0 - high, 1.0 - low)
        };
        let value = count as f64 / trials as f64;
        Self {
            count,
            trials,
            value,
            low: low.min(value),
            high: high.max(value),
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [value, low, high] = [self.value, self.low, self.high].map(|share| 100.0 * share);
        // Enough decimals for two significant digits.
        let decimals = |percent: f64| (1.0 - percent.log10().floor()).clamp(1.0, 20.0) as usize;
        let text = if self.count == 0 {
            format!(
                "0 of {} (under {high:.*}%)",
                with_commas(self.trials),
                decimals(high)
            )
        } else {
            let decimals = decimals(value);
            format!("{value:.decimals$}% ({low:.decimals$} to {high:.decimals$})")
        };
        formatter.pad(&text)
    }
}

fn require_count(count: u64, trials: u64) -> Result<()> {
    require_range(
        "a count",
        count as f64,
        "at most its number of trials",
        count <= trials,
    )
}

/// For `count ≤ trials / 2`. Tails are summed outwards from `count`, where their terms are largest.
fn clopper_pearson(count: u64, trials: u64) -> (f64, f64) {
    let (k, n) = (count as f64, trials as f64);
    // For huge `n` the log-factorials cancel, and the falling factorial is as good as a power.
    let ln_ways = if trials < 1 << 30 {
        ln_binomial(trials, count)
    } else {
        k * (n - (k - 1.0) / 2.0).ln() - ln_factorial(count)
    };
    let mass = |p: f64| (ln_ways + k * p.ln() + (n - k) * (-p).ln_1p()).exp();
    let at_least = |p: f64| {
        let ratios = (count..trials).map(|i| (n - i as f64) / (i as f64 + 1.0) * p / (1.0 - p));
        mass(p) * series(ratios)
    };
    let at_most = |p: f64| {
        let ratios = (1..=count)
            .rev()
            .map(|i| i as f64 / (n - i as f64 + 1.0) * (1.0 - p) / p);
        mass(p) * series(ratios)
    };
    let low = if count == 0 {
        0.0
    } else {
        bisect(0.0, k / n, |p| at_least(p) < TAIL)
    };
    (
        low,
        bisect(k / n, (2.0 * (k + 4.0) / n).min(1.0), |p| at_most(p) > TAIL),
    )
}

/// `1 + r₁ + r₁r₂ + …` for falling ratios of at most 1.
fn series(ratios: impl Iterator<Item = f64>) -> f64 {
    let terms = ratios.scan(1.0, |term, ratio| {
        *term *= ratio;
        (*term > 1e-17).then_some(*term)
    });
    1.0 + terms.sum::<f64>()
}

fn bisect(mut low: f64, mut high: f64, too_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        *(if too_low(middle) { &mut low } else { &mut high }) = middle;
    }
    (low + high) / 2.0
}

fn wilson(count: u64, trials: u64) -> (f64, f64) {
    let n = trials as f64;
    let end = |k: f64, z: f64| {
        (k + z * z / 2.0 + z * (k * (n - k) / n + z * z / 4.0).sqrt()) / (n + z * z)
    };
    (
        end(count as f64 - 0.5, -TAIL_QUANTILE),
        end(count as f64 + 0.5, TAIL_QUANTILE),
    )
}

fn with_commas(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

//! The rank of a key by importance sampling.
//!
//! Draws from the model itself rarely land near a key that is much more or less likely than usual. So
//! they come from the model raised to a power β, chosen to put a fair share of them ahead of the key.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{COUNTING_LIMIT, MAX_COUNTED_BITS, Rank, tie_tolerance};
use crate::log_space::log_sum;

const SEED: u64 = 0x626b_6772_616e_6b31;
const PILOT_DRAWS: usize = 24;
const PILOT_HITS: usize = 8;
/// Batches are drawn until the relative standard error meets the target.
const BATCH: usize = 512;
const MAX_DRAWS: usize = 8192;
/// A key of thousands of elements would always take the most, and its rank needs no tenths of a bit.
const MAX_ELEMENTS_DRAWN: usize = 1 << 21;
const TARGET_ERROR: f64 = 0.1;
/// Past this relative error only a few draws carry the estimate, and a longer enumeration is tried.
const DOUBTFUL_ERROR: f64 = 0.4;
const DOUBTFUL_COUNTING_LIMIT: usize = 1 << 15;
const MAX_DOUBTFUL_BITS: f64 = 15.0;

/// A drawn key's cost under the model, and `-log2` of the probability with which it was drawn.
pub(super) struct Draw {
    pub(super) cost: f64,
    pub(super) surprise: f64,
}

pub(super) trait Sampler {
    fn draw(&mut self, rng: &mut ChaCha8Rng) -> Draw;
}

/// The rank of a key of `length` elements and cost `own`. `sampler(β)` draws roughly from `P^β`, and
/// `costs()` enumerates the model.
pub(super) fn rank<S: Sampler, I: Iterator<Item = f64>>(
    own: f64,
    length: usize,
    sampler: impl Fn(f64) -> S,
    costs: impl FnOnce() -> I,
) -> Rank {
    let tolerance = tie_tolerance(own);
    let mut rng = ChaCha8Rng::seed_from_u64(SEED);
    let mut sampler = sampler(flattest_power(|beta| {
        let mut pilot = sampler(beta);
        (0..PILOT_DRAWS)
            .filter(|_| pilot.draw(&mut rng).cost <= own + tolerance)
            .count()
            >= PILOT_HITS
    }));

    let (mut better, mut tied, mut draws) = (Vec::new(), Vec::new(), 0);
    let mut error = 1.0;
    while draws < MAX_DRAWS && draws * length < MAX_ELEMENTS_DRAWN && error > TARGET_ERROR {
        for Draw { cost, surprise } in (0..BATCH).map(|_| sampler.draw(&mut rng)) {
            if cost < own - tolerance {
                better.push(surprise);
            } else if cost <= own + tolerance {
                tied.push(surprise);
            }
        }
        draws += BATCH;
        error = relative_error(better.iter().chain(&tied).copied(), draws);
    }

    let [better, tied] = [better, tied].map(|hits| log_sum(hits) - (draws as f64).log2());
    let spread = (1.0 + 3.0 * error).log2();
    let space = 64.0 * length as f64;
    let bits = log_sum([-1.0, better, tied - 1.0]).min(space);
    let upper = (log_sum([better, tied]) + spread).min(space);
    let lower = log_sum([0.0, better - spread]);

    let doubtful = error > DOUBTFUL_ERROR;
    let limit = match bits {
        ..=MAX_DOUBTFUL_BITS if doubtful => DOUBTFUL_COUNTING_LIMIT,
        ..=MAX_COUNTED_BITS => COUNTING_LIMIT,
        _ => return Rank::ordered(lower, bits, upper),
    };
    Rank::counted(costs(), own, limit).unwrap_or_else(|| {
        // The draws missed keys that the enumerator found, so they bound nothing from above.
        let counted = (limit as f64).log2();
        let upper = if upper < counted { space } else { upper };
        Rank::ordered(lower, bits.max(counted - 1.0), upper)
    })
}

/// About the least β that is `sharp_enough`, searching outwards from 1.
fn flattest_power(mut sharp_enough: impl FnMut(f64) -> bool) -> f64 {
    let starts_sharp = sharp_enough(1.0);
    let (mut near, mut far) = (0.0_f64, if starts_sharp { -0.5_f64 } else { 0.5 });
    while sharp_enough(far.exp2()) == starts_sharp {
        if far.abs() >= 256.0 {
            // Either every key is ahead, or none that the sampler can find.
            return if starts_sharp { far.exp2() } else { 1.0 };
        }
        (near, far) = (far, 2.0 * far);
    }
    while (far - near).abs() > 0.04 {
        let middle = (near + far) / 2.0;
        *(if sharp_enough(middle.exp2()) == starts_sharp {
            &mut near
        } else {
            &mut far
        }) = middle;
    }
    near.max(far).exp2()
}

/// `sqrt(Σw² / (Σw)² - 1/n)` for weights given as logs, or 1 if there are none.
fn relative_error(weights: impl Iterator<Item = f64> + Clone, draws: usize) -> f64 {
    let sum = log_sum(weights.clone());
    if !sum.is_finite() {
        return 1.0;
    }
    let squares = log_sum(weights.map(|weight| 2.0 * weight));
    ((squares - 2.0 * sum).exp2() - 1.0 / draws as f64)
        .max(0.0)
        .sqrt()
}

/// The index that `uniform` selects, given running totals of weights.
pub(super) fn pick(totals: &[f64], uniform: f64) -> usize {
    let last = totals.len() - 1;
    totals[..last].partition_point(|&total| total <= uniform * totals[last])
}

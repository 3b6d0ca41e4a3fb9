//! What one reading's own bits say against it.

use bkg_core::templates::SampleParameters;
use bkg_core::{BitString, Refusal};

const MAX_LAG: usize = 1024;
/// The share of the bits in use that must be valid, and that each bit value must have.
const LEAST_VALID: f64 = 0.5;
const LEAST_MINORITY: f64 = 0.2;
/// The share of bits that must differ from the bit one period on, for each period up to this.
const LEAST_CHANGES: f64 = 0.05;
const MAX_PERIOD: usize = 256;

/// The share of the `used` bits that are valid, and the share of those that are ones, unless they are too few or too plain.
pub(in crate::locks) fn check_bits(
    reading: &BitString,
    used: &[usize],
) -> Result<(f64, f64), Refusal> {
    let share = |holds: &dyn Fn(usize) -> bool| {
        used.iter().filter(|&&bit| holds(bit)).count() as f64 / used.len() as f64
    };
    let valid = share(&|bit| reading.is_valid(bit));
    if valid < LEAST_VALID {
        return Err(Refusal::Masked);
    }
    // A short pattern, repeated, is as constant as all zeros are.
    let ones = share(&|bit| reading.is_valid(bit) && reading.bit(bit)) / valid;
    let changes =
        |period| share(&|bit| reading.bit(bit) != reading.bit((bit + period) % reading.bit_len()));
    let mut periods = 1..=MAX_PERIOD.min(reading.bit_len() / 4);
    match ones.min(1.0 - ones) < LEAST_MINORITY
        || periods.any(|period| changes(period) < LEAST_CHANGES)
    {
        true => Err(Refusal::Patterned),
        false => Ok((valid, ones)),
    }
}

/// The bits that it takes to describe each bit of `reading`, by its bias or by the best single lag.
///
/// At lag l, the first l bits cost one each, and the rest H(share that differ from the bit l before).
pub(super) fn entropy_rate(reading: &BitString) -> f64 {
    let signs = reading.signs();
    let at_lag = |lag: usize| {
        let products = signs.iter().zip(&signs[lag..]).map(|(a, b)| a * b);
        (lag as f64 + (signs.len() - lag) as f64 * entropy(products)) / signs.len() as f64
    };
    (1..=MAX_LAG.min(signs.len() / 2))
        .map(at_lag)
        .fold(entropy(signs.iter().copied()), f64::min)
}

/// The entropy of a sign that is drawn from `signs`, leaving out the zeros.
fn entropy(signs: impl Iterator<Item = i8>) -> f64 {
    let (sum, count) = signs.fold((0, 0), |(sum, count), s| {
        (sum + i32::from(s), count + i32::from(s.abs()))
    });
    let plus = 0.5 + 0.5 * f64::from(sum) / f64::from(count.max(1));
    [plus, 1.0 - plus]
        .iter()
        .map(|&p| -p * libm::log2(p.max(f64::MIN_POSITIVE)))
        .sum()
}

/// What a reading with this share of `ones` costs an attacker who knows only that bits lean.
///
/// That attacker tries every locker, fewest of the rarer bit first. It wins at the least count z
/// that some locker is expected to have, after `lockers · Σ C(k, i)` guesses over i ≤ z.
pub(super) fn bits_by_bias(parameters: &SampleParameters, ones: f64) -> f64 {
    let (size, rarer) = (parameters.groups.len() as i32, ones.min(1.0 - ones));
    let (mut ways, mut guesses, mut expected_lockers) = (f64::from(parameters.lockers), 0.0, 0.0);
    for count in 0..=size {
        guesses += ways;
        expected_lockers += ways * rarer.powi(count) * (1.0 - rarer).powi(size - count);
        if expected_lockers >= 1.0 {
            break;
        }
        ways *= f64::from(size - count) / f64::from(count + 1);
    }
    guesses.log2().min(f64::from(size - 1))
}

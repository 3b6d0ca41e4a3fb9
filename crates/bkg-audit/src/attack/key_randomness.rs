//! Whether enrolled keys can be told from random strings, which is the other half of REQ-KR.

use serde::Serialize;
use statrs::function::beta::beta_reg;
use statrs::function::gamma::{gamma_lr, gamma_ur};

use super::learning::Ridge;
use crate::protocol::{Columns, Contents, Rehearsal};
use crate::{Auditable, Population};

/// A fault in a key shows plainly, so a sound scheme need fail only one audit in 10,000.
const SIGNIFICANCE: f64 = 1e-4;
const PREDICTED_BITS: usize = 128;
/// So many of a key's first bytes are looked for in its template.
const SOUGHT_BYTES: usize = 8;

/// The best of five fixed tests at telling the enrolled keys from random strings, given their templates.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct KeyRandomness {
    /// Whether the p-value is 0.0001 or more. That is no proof: a hash of a weak key passes.
    pub looks_random: bool,
    /// The test with the least p-value.
    pub test: &'static str,
    /// That p-value, times the number of tests.
    pub p_value: f64,
}

/// Has learned to predict a key's first bits from its template.
pub(crate) struct KeyExaminer<'a> {
    columns: &'a Columns,
    ridge: Ridge,
    digits: Option<Digits>,
}

/// Reads a key that is a list of integers as bits, which are fair if the integers are uniform: each
/// gives `width` bits of its excess over `least`, or none if that is not enough.
#[derive(Clone, Copy)]
struct Digits {
    least: i64,
    width: u32,
}

/// One enrolled key, and what its template shows of it.
pub(crate) struct KeySample {
    bits: Vec<bool>,
    /// For each bit that was predicted, whether rightly.
    predicted: Vec<bool>,
    is_in_template: bool,
    /// How often a random string would be.
    chance_in_template: f64,
}

impl<'a> KeyExaminer<'a> {
    /// A key that `is_integers` has eight little-endian bytes for each.
    pub(crate) fn new<S: Auditable>(known: &'a Population<'a, S>, is_integers: bool) -> Self {
        let (columns, rehearsals) = (known.template_columns(), known.rehearsals());
        let all = || {
            rehearsals
                .all()
                .flat_map(|rehearsal| integers(&rehearsal.key.bytes))
        };
        let range = all()
            .min()
            .zip(all().max())
            .filter(|(least, most)| is_integers && least < most);
        let digits = range.map(|(least, most)| Digits {
            least,
            width: most.abs_diff(least).saturating_add(1).ilog2(),
        });
        let example = |rehearsal: &Rehearsal| {
            let first = bits(&rehearsal.key.bytes, digits)
                .into_iter()
                .take(PREDICTED_BITS);
            (
                columns.row(&rehearsal.template),
                first.map(|bit| if bit { 1.0 } else { -1.0 }).collect(),
            )
        };
        let (inputs, outputs): (Vec<_>, Vec<_>) = rehearsals.all().map(example).unzip();
        Self {
            columns,
            ridge: Ridge::fit(&inputs, &outputs),
            digits,
        }
    }

    pub(crate) fn examine(&self, key: &[u8], encoded: &[u8], template: &Contents) -> KeySample {
        let bits = bits(key, self.digits);
        let guesses = self.ridge.predict(self.columns.row(template));
        // One small integer may be anywhere.
        let sought = &key[..self.digits.map_or(key.len().min(SOUGHT_BYTES), |_| 0)];
        KeySample {
            predicted: bits
                .iter()
                .zip(guesses)
                .map(|(&bit, guess)| bit == (guess > 0.0))
                .collect(),
            bits,
            is_in_template: !sought.is_empty()
                && encoded.windows(sought.len()).any(|run| run == sought),
            chance_in_template: encoded.len() as f64 * (-8.0 * sought.len() as f64).exp2(),
        }
    }
}

impl KeyRandomness {
    /// `None` with no keys.
    pub(crate) fn of(keys: &[&KeySample]) -> Option<Self> {
        let neighbours = keys
            .iter()
            .flat_map(|key| key.bits.array_windows().map(|[a, b]| a == b));
        let tests = [
            (
                "the share of ones",
                fair_coin(keys.iter().flat_map(|key| key.bits.iter().copied())),
            ),
            ("the likeness of neighbouring bits", fair_coin(neighbours)),
            ("the bias of each bit over all keys", positions(keys)),
            (
                "predicting bits from the template",
                fair_coin(keys.iter().flat_map(|key| key.predicted.iter().copied())),
            ),
            ("finding the key in the template", in_template(keys)),
        ];
        let (test, least) = tests.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let p_value = (least * tests.len() as f64).min(1.0);
        (!keys.is_empty()).then_some(Self {
            looks_random: p_value >= SIGNIFICANCE,
            test,
            p_value,
        })
    }
}

fn integers(key: &[u8]) -> impl Iterator<Item = i64> {
    key.as_chunks()
        .0
        .iter()
        .map(|&bytes| i64::from_le_bytes(bytes))
}

fn bits(key: &[u8], digits: Option<Digits>) -> Vec<bool> {
    let of = |value: u64, width: u32| (0..width).rev().map(move |bit| value >> bit & 1 == 1);
    match digits {
        None => key.iter().flat_map(|&byte| of(byte.into(), 8)).collect(),
        Some(Digits { least, width }) => {
            let excesses = integers(key)
                .filter(|&value| value >= least)
                .map(|value| value.abs_diff(least));
            excesses
                .filter(|excess| excess >> width == 0)
                .flat_map(|excess| of(excess, width))
                .collect()
        }
    }
}

/// The two-sided p-value of `tosses`. `P(at most k of n) = I_½(n − k, k + 1)`.
fn fair_coin(tosses: impl Iterator<Item = bool>) -> f64 {
    let (heads, tails) = tosses.fold((0.0, 0.0), |(heads, tails), toss| {
        (heads + f64::from(toss), tails + f64::from(!toss))
    });
    match heads == tails {
        true => 1.0,
        false => 2.0 * beta_reg(heads.max(tails), heads.min(tails) + 1.0, 0.5),
    }
}

/// `Σ (ones − zeros)² / keys` over the positions is about χ², with a degree of freedom for each.
fn positions(keys: &[&KeySample]) -> f64 {
    let len = keys.iter().map(|key| key.bits.len()).min().unwrap_or(0);
    let lead = |position: usize| {
        keys.iter()
            .map(|key| if key.bits[position] { 1.0 } else { -1.0 })
            .sum::<f64>()
    };
    match (0..len).map(|position| lead(position).powi(2)).sum::<f64>() {
        0.0 => 1.0,
        squares => gamma_ur(len as f64 / 2.0, squares / keys.len() as f64 / 2.0),
    }
}

/// The Poisson tail of the number of keys that were found.
fn in_template(keys: &[&KeySample]) -> f64 {
    match keys.iter().filter(|key| key.is_in_template).count() {
        0 => 1.0,
        found => gamma_lr(
            found as f64,
            keys.iter().map(|key| key.chance_in_template).sum(),
        ),
    }
}

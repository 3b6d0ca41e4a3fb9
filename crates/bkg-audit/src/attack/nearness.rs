use std::collections::HashSet;

use bkg_metrics::mean;

/// Whether a near reading gives near key elements. If not, some are hashed or random, and a model
/// of elements would price a 10-bit key at the length of its hash.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nearness {
    /// For each of the owners' keys that missed, which elements were wrong.
    owners: Vec<Vec<bool>>,
    /// The strangers' keys that missed, and how often each element was wrong in them.
    strangers: usize,
    strangers_wrong: Vec<usize>,
    /// The values that wrong elements take, up to `MAX_ALPHABET` of them.
    alphabet: HashSet<i64>,
}

const MAX_ALPHABET: usize = 4096;
const MAX_OWNERS_MISSES: usize = 1000;
/// Two hashes differ in at least half their elements, less chance.
const LEAST_WRONG: f64 = 0.4;
/// An owner's miss shows nearness if it is wrong in under this share of a stranger's elements.
const NEAR: f64 = 0.85;
/// Elements look uniform if strangers agree on under this many times 1 / alphabet of them.
const UNIFORM: f64 = 1.3;
/// A hash may be only part of a key, so each run of elements is judged too. A run is as long as it
/// takes for a stranger to get this many wrong, and needs this many misses within it.
const RUN_WRONG: f64 = 7.0;
const RUN_MISSES: usize = 8;

impl Nearness {
    pub(crate) fn add_owner(&mut self, enrolled: &[i64], key: &[i64]) {
        if key != enrolled && self.owners.len() < MAX_OWNERS_MISSES {
            self.owners
                .push(key.iter().zip(enrolled).map(|(a, b)| a != b).collect());
        }
    }

    pub(crate) fn add_stranger(&mut self, enrolled: &[i64], key: &[i64]) {
        self.strangers += usize::from(key != enrolled);
        self.strangers_wrong
            .resize(key.len().max(self.strangers_wrong.len()), 0);
        for ((count, &element), &own) in self.strangers_wrong.iter_mut().zip(key).zip(enrolled) {
            *count += usize::from(element != own);
            if element != own && self.alphabet.len() < MAX_ALPHABET {
                self.alphabet.insert(element);
            }
        }
    }

    /// With no miss of an owner's to show nearness, uniform elements cannot be told from a hash.
    pub(crate) fn looks_hashed(&self) -> bool {
        let varying: Vec<usize> = (0..self.strangers_wrong.len())
            .filter(|&e| self.strangers_wrong[e] > 0)
            .collect();
        if self.owners.is_empty() {
            let wrong = self.strangers_share(&varying);
            return wrong >= LEAST_WRONG && (1.0 - wrong) * (self.alphabet.len() as f64) < UNIFORM;
        }
        let run_from = |start: usize| {
            let mut wrong = 0.0;
            let last = varying[start..].iter().position(|&element| {
                wrong += self.strangers_share(&[element]);
                wrong >= RUN_WRONG
            });
            Some(&varying[start..=start + last?])
        };
        let mut runs = (0..varying.len()).map_while(run_from);
        self.shows_no_nearness(&varying, 1)
            || runs.any(|run| self.shows_no_nearness(run, RUN_MISSES))
    }

    /// Whether owners who miss within `elements` are about as wrong there as strangers are.
    fn shows_no_nearness(&self, elements: &[usize], least_misses: usize) -> bool {
        let share = |wrong: &Vec<bool>| {
            mean(
                elements
                    .iter()
                    .map(|&e| f64::from(wrong.get(e) == Some(&true))),
            )
        };
        let misses: Vec<f64> = self
            .owners
            .iter()
            .map(share)
            .filter(|&share| share > 0.0)
            .collect();
        let strangers = self.strangers_share(elements);
        misses.len() >= least_misses && strangers >= LEAST_WRONG && mean(misses) >= NEAR * strangers
    }

    fn strangers_share(&self, elements: &[usize]) -> f64 {
        mean(
            elements
                .iter()
                .map(|&e| self.strangers_wrong[e] as f64 / self.strangers as f64),
        )
    }
}

use std::collections::HashSet;

/// Whether a near reading gives near key elements. If not, they are hashed or random, and a model
/// of elements would price a 10-bit key at the length of its hash.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nearness {
    owners: Misses,
    strangers: Misses,
    /// The values that elements take, up to `MAX_ALPHABET` of them.
    alphabet: HashSet<i64>,
}

/// Keys that are not the enrolled one.
#[derive(Clone, Copy, Debug, Default)]
struct Misses {
    elements: usize,
    wrong: usize,
}

const MAX_ALPHABET: usize = 4096;
/// Two hashes differ in at least half their elements, less chance.
const LEAST_WRONG: f64 = 0.4;
/// An owner's miss shows nearness if it is wrong in under this share of a stranger's elements.
const NEAR: f64 = 0.85;
/// Elements look uniform if strangers agree on under this many times 1 / alphabet of them.
const UNIFORM: f64 = 1.3;

impl Nearness {
    pub(crate) fn add_owner(&mut self, enrolled: &[i64], key: &[i64]) {
        self.owners.add(enrolled, key);
    }

    pub(crate) fn add_stranger(&mut self, enrolled: &[i64], key: &[i64]) {
        self.strangers.add(enrolled, key);
        if self.alphabet.len() < MAX_ALPHABET {
            self.alphabet.extend(key);
        }
    }

    /// With no miss of an owner's to show nearness, uniform elements cannot be told from a hash.
    pub(crate) fn looks_hashed(&self) -> bool {
        self.strangers.wrong_share().is_some_and(|strangers| {
            strangers >= LEAST_WRONG
                && match self.owners.wrong_share() {
                    Some(owners) => owners >= NEAR * strangers,
                    None => (1.0 - strangers) * (self.alphabet.len() as f64) < UNIFORM,
                }
        })
    }
}

impl Misses {
    fn add(&mut self, enrolled: &[i64], key: &[i64]) {
        if key != enrolled {
            self.elements += key.len();
            self.wrong += key.iter().zip(enrolled).filter(|(a, b)| a != b).count();
        }
    }

    fn wrong_share(self) -> Option<f64> {
        (self.elements > 0).then(|| self.wrong as f64 / self.elements as f64)
    }
}

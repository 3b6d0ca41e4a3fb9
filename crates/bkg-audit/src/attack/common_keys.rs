use bkg_core::ExposeSecret;
use std::cmp::Reverse;
use std::hash::Hash;

use indexmap::IndexMap;

use super::{Adversary, Attack, Guesses};
use crate::{AuditError, Auditable, Population};

/// Guesses whole keys, commonest first. It needs no model of a key's parts, so hashing a key does
/// not stop it.
pub(crate) struct CommonKeys {
    /// Unset for a lock, which takes a whole search to turn a stranger away.
    pub(crate) tries_readings: bool,
}

impl<S: Auditable> Adversary<S> for CommonKeys {
    fn name(&self) -> &'static str {
        "common-keys"
    }

    fn prepare<'a>(&self, known: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        let enrolled: Vec<Vec<u8>> = known
            .members()
            .map(|m| m.enrolled.key.expose_secret().into())
            .collect();
        let readings: Vec<_> = known
            .readings()
            .iter()
            .map(|&(_, reading)| reading)
            .filter(|_| self.tries_readings)
            .collect();
        Ok(Box::new(move |clues| {
            let keys = known.scheme().key_gen_each(&readings, clues.template);
            // A scheme that turns readings away is checking them, and then each try is a guess, as
            // `replay` counts it.
            let under_template: Option<Vec<Vec<u8>>> = keys
                .map(|key| Some(key.ok()?.expose_secret().into()))
                .collect();
            let keys = commonest_first(under_template.unwrap_or_default(), enrolled.clone());
            Ok(Guesses::Keys {
                keys: Box::new(keys.into_iter()),
                reveal_reading: false,
            })
        }))
    }
}

/// The distinct keys that other people's samples give `under_template`, and that other people have
/// `enrolled`, by the sum of their shares in the two lists. Being seen once in a list says nothing
/// of how common a key is, so the first sighting does not count.
pub(crate) fn commonest_first<K: Hash + Eq>(under_template: Vec<K>, enrolled: Vec<K>) -> Vec<K> {
    let (first_weight, second_weight) = (enrolled.len().max(1), under_template.len().max(1));
    let mut weights = IndexMap::new();
    for (keys, weight) in [(under_template, first_weight), (enrolled, second_weight)] {
        for key in keys {
            weights
                .entry(key)
                .and_modify(|sum| *sum += weight)
                .or_insert(0);
        }
    }
    weights.sort_by_key(|_, &weight| Reverse(weight));
    weights.into_keys().collect()
}

#[cfg(test)]
mod tests {
    /// 7 repeats in one of three enrolled keys, and 5 in one of six under the template.
    #[test]
    fn repeats_count_by_their_share_of_their_list() {
        let keys = super::commonest_first(vec![1, 2, 5, 3, 5, 4], vec![9, 7, 7]);
        assert_eq!(keys, [7, 5, 1, 2, 3, 4, 9]);
    }
}

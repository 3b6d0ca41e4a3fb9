//! Which impostors got into whose template.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bkg_metrics::NearMisses;

/// The names in the pairs that got in most often, and in one more if there are that many.
#[derive(Default)]
pub(crate) struct LetIn(Vec<[String; 2]>);

const KEPT: usize = NearMisses::NAMED_PAIRS + 1;

impl LetIn {
    /// From an owner and an impostor, and how often that one got in.
    pub(crate) fn of<'a>(pairs: impl Iterator<Item = ([&'a String; 2], usize)>) -> Self {
        let either_way = pairs.map(|([a, b], times)| ([a.min(b), a.max(b)], times));
        Self(
            heaviest(either_way)
                .into_iter()
                .map(|(pair, _)| pair.map(String::clone))
                .collect(),
        )
    }

    /// Whether all can be named. A rate that rests on so few is rough.
    pub(crate) fn are_few(&self) -> bool {
        self.0.len() < KEPT
    }

    pub(super) fn pairs(&self) -> &[[String; 2]] {
        &self.0
    }
}

/// Enough of the commonest `impostors` of one template for a [`LetIn`], with their counts.
pub(crate) fn most_often(impostors: impl Iterator<Item = usize>) -> Vec<(usize, usize)> {
    heaviest(impostors.map(|impostor| (impostor, 1)))
}

fn heaviest<K: Ord>(weighted: impl Iterator<Item = (K, usize)>) -> Vec<(K, usize)> {
    let mut sums = BTreeMap::new();
    weighted.for_each(|(key, weight)| *sums.entry(key).or_default() += weight);
    let mut sums = Vec::from_iter(sums);
    sums.sort_by_key(|&(_, sum)| Reverse(sum));
    sums.truncate(KEPT);
    sums
}

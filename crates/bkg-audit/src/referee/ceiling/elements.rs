//! The ceiling where no reading can be made up: an impostor's distance is then how many key elements are wrong.

use std::collections::HashSet;

use bkg_metrics::NearMisses;

use super::LEAST_SUBJECTS;
use crate::protocol::is_checking;

/// The names of an owner and an impostor, and how many of the impostor's elements are wrong, if it got any.
pub(in crate::referee) type Attempt<'a> = ([&'a String; 2], Option<usize>);

/// For keys of `len` elements, of which `slack` may be wrong.
pub(in crate::referee) fn by_elements(
    attempts: &[Attempt<'_>],
    len: usize,
    slack: usize,
) -> Option<NearMisses> {
    let mut keyed: Vec<_> = attempts
        .iter()
        .filter_map(|&(ids, wrong)| Some((wrong?, ids)))
        .collect();
    keyed.sort_unstable();
    let pairs: HashSet<_> = keyed
        .iter()
        .map(|&(_, [a, b])| (a.min(b), a.max(b)))
        .collect();
    if is_checking(keyed.len(), attempts.len())
        || pairs.len() < LEAST_SUBJECTS * (LEAST_SUBJECTS - 1) / 2
    {
        return None;
    }
    let distances: Vec<usize> = keyed.iter().map(|own| own.0).collect();
    let mut near_misses = NearMisses::of_keys(&distances, len, slack, pairs.len())?;
    near_misses.nearest_pairs = NearMisses::named(keyed.iter().map(|own| own.1));
    Some(near_misses)
}

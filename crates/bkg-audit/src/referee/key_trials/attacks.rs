//! Feeds one template of a key table to the attacks that any scheme's key elements face.

use std::sync::Arc;

use bkg_core::Quantiser;
use bkg_corpus::Seed;
use bkg_metrics::KeyTable;

use super::KeyTrials;
use super::rows::Owner;
use crate::attack::{Misses, commonest_first, in_depth, likeliest_first};
use crate::protocol::{MAX_SAMPLED_SUBJECTS, distance, is_checking};
use crate::referee::prices::{of_elements, replayed_within};
use crate::report::Score;
use crate::{AuditError, Guesses};

/// A scheme that ran elsewhere, so that its readings and templates are unknown.
type Recorded = Quantiser<(), ()>;

pub(super) const ATTACKS: [&str; 6] = [
    "replay",
    "common-keys",
    "gd-population",
    "gd-template",
    "best-first",
    "forgery-search",
];

impl KeyTrials {
    /// One score for each of `ATTACKS`, when a guess may be wrong in `slack` elements.
    pub(super) fn attack(
        &self,
        index: usize,
        slack: usize,
        seed: Seed,
        limit: u64,
    ) -> Result<[Score; 6], AuditError> {
        let target = &self.owners[index];
        let others = self
            .owners
            .values()
            .enumerate()
            .filter(|&(other, _)| other != index);
        let others: Vec<&Owner> = others.map(|(_, owner)| owner).collect();
        let price =
            |guesses: Guesses<'_, Recorded>| of_elements(guesses, &target.key, slack, limit);
        let own_keys = KeyTable::from_rows(others.iter().map(|other| &other.key))?;

        let sample = seed
            .child("subjects", index)
            .sample(&others, MAX_SAMPLED_SUBJECTS);
        let forged = |owner: &Owner| owner.skilled.iter().flatten().cloned().collect::<Vec<_>>();
        let practice: Vec<_> = sample
            .iter()
            .map(|other| (&other.key[..], forged(other)))
            .collect();
        let misses = Misses::learn(practice.iter().map(|(key, forged)| (*key, &forged[..])))?;
        let forgery_search = match misses.and_then(|misses| misses.search(forged(target))) {
            Some(order) => price(Guesses::Elements(Arc::new(order)))?,
            None => Score::Inapplicable(
                "it needs keys from forgeries of the target and of another subject".into(),
            ),
        };

        let known = if target.population.is_empty() {
            &target.random
        } else {
            &target.population
        };
        let keyed = known
            .iter()
            .filter_map(|(subject, key)| Some((*subject, key.as_ref()?)));
        let (subjects, mut keys): (Vec<usize>, Vec<&Vec<i64>>) = keyed.unzip();
        if is_checking(keys.len(), known.len()) {
            keys.clear();
        }
        let common = commonest_first(
            keys.clone(),
            others.iter().map(|other| &other.key).collect(),
        );
        let common_keys = Score::reached(
            common
                .iter()
                .position(|key| distance(key, &target.key) <= slack),
        );
        let gd_population = price(in_depth(Some(own_keys))?)?;
        if known.is_empty() {
            let none =
                || Score::Inapplicable("the template has no population or random rows".into());
            return Ok([
                none(),
                common_keys,
                gd_population,
                none(),
                none(),
                forgery_search,
            ]);
        }
        let distances: Vec<_> = known.iter().map(|(_, key)| target.distance(key)).collect();
        let table = KeyTable::from_rows(&keys).ok();
        Ok([
            replayed_within(&distances, target.key.len(), slack, 1.0),
            common_keys,
            gd_population,
            price(in_depth(table.clone())?)?,
            price(likeliest_first(table.zip(Some(subjects)))?)?,
            forgery_search,
        ])
    }
}

//! The attacks on one template of a key table.

use bkg_corpus::Seed;
use bkg_metrics::{AppendixB, KeyTable, MetricsError, best_model};

use super::KeyTrials;
use super::rows::Owner;
use crate::AuditError;
use crate::attack::{Misses, NO_POPULATION, commonest_first};
use crate::protocol::{MAX_SAMPLED_SUBJECTS, distance, is_checking};
use crate::referee::prices::{depth_first, price_within, replayed_within};
use crate::report::Score;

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
        let guessing_distance = |population: &KeyTable| match AppendixB::fit(population) {
            Err(limit @ MetricsError::TooManyFeatures { .. }) => {
                Ok(Score::Inapplicable(limit.to_string()))
            }
            order => depth_first(&order?, &target.key, slack),
        };
        let gd_population =
            guessing_distance(&KeyTable::from_rows(others.iter().map(|o| &o.key))?)?;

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
            Some(order) => Score::Found(price_within(&order, &target.key, slack, limit)?),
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
        let no_rows = Score::Inapplicable("the template has no population or random rows".into());
        let distances: Vec<_> = known.iter().map(|(_, key)| target.distance(key)).collect();
        let (replay, no_keys) = match known.is_empty() {
            true => (no_rows.clone(), no_rows),
            false => (
                replayed_within(&distances, target.key.len(), slack, 1.0),
                Score::Inapplicable(NO_POPULATION.into()),
            ),
        };
        let (gd_template, best_first) = if keys.is_empty() {
            (no_keys.clone(), no_keys)
        } else {
            let table = KeyTable::from_rows(&keys)?;
            let model = best_model(&table, Some(&subjects))?;
            (
                guessing_distance(&table)?,
                Score::Found(price_within(&*model, &target.key, slack, limit)?),
            )
        };
        Ok([
            replay,
            common_keys,
            gd_population,
            gd_template,
            best_first,
            forgery_search,
        ])
    }
}

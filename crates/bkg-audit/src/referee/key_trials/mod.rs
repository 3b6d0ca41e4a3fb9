//! The audit of a scheme written elsewhere, from the key elements that it produced.

mod reading;
mod rows;

use bkg_metrics::{AppendixB, KeyTable, MetricsError, best_model};
use indexmap::IndexMap;
use rayon::prelude::*;

pub(crate) use self::reading::{element_columns, is_element, key};
use self::rows::Owner;
pub use self::rows::{KeyTrial, KeyTrials, TrialKind};
use super::prices::{depth_first, price, replayed};
use crate::attack::{Misses, Nearness, commonest_first};
use crate::protocol::MAX_SAMPLED_SUBJECTS;
use crate::protocol::Stage;
use crate::protocol::in_order;
use crate::report::{AttackScores, Count, Evidence, Score, Trials, few_subjects_note};
use crate::{AuditError, AuditReport, ErrorRates, Progress, Protocol, SchemeReport};
use bkg_corpus::Seed;

const ATTACKS: [&str; 6] = [
    "replay",
    "common-keys",
    "gd-population",
    "gd-template",
    "best-first",
    "forgery-search",
];

impl KeyTrials {
    /// Labels the table as simulated, whatever its names say.
    pub fn mark_simulated(&mut self) {
        self.summary.simulated = true;
    }

    /// Gives the error rates, the guessing costs and the verdict on REQ-KR. Privacy is not tested.
    /// Of `protocol`, only the floor, the search limit and the seed apply.
    ///
    /// GD-P uses the other owners' enrolled keys. The other attacks use a template's `population`
    /// rows or, if it has none, its `random` ones.
    ///
    /// # Errors
    ///
    /// If the protocol is out of range, or it is cancelled.
    pub fn audit(
        &self,
        protocol: &Protocol,
        progress: Progress<'_>,
    ) -> Result<AuditReport, AuditError> {
        protocol.check()?;
        let (seed, stage) = (
            Seed::new(protocol.seed),
            Stage::new("keys", self.owners.len(), progress),
        );
        let scores = in_order((0..self.owners.len()).into_par_iter().map(|index| {
            let scores = self.attack(index, seed, protocol.search_limit())?;
            stage.advance(1).map(|()| scores)
        }))?;
        let attacks = ATTACKS
            .into_iter()
            .enumerate()
            .map(|(number, name)| AttackScores {
                name,
                uses_forgeries: name == "forgery-search",
                scores: scores.iter().map(|own| own[number].clone()).collect(),
            });
        let trials: Vec<Trials> = self.owners.values().map(Owner::trials).collect();
        let sum = |of: fn(&Trials) -> u64| trials.iter().map(of).sum();
        let evidence = Evidence {
            ids: self.owners.keys().cloned().collect(),
            attacks: attacks.collect(),
            privacy: IndexMap::new(),
            work_bits: vec![0.0; trials.len()],
            key_space_bits: vec![self.key_space_bits(); trials.len()],
            impostors: (sum(|t| t.random.0), sum(|t| t.random.1)),
            near_misses: None,
            is_hashed: self.nearness().looks_hashed(),
            floor_bits: protocol.floor_bits,
        };
        let mut report =
            SchemeReport::judge("keys", ErrorRates::over_subjects(&trials, seed)?, evidence)?;

        let keys = KeyTable::from_rows(self.owners.values().map(|owner| &owner.key))?;
        report.claimed_bits = Some(keys.standard_entropy());
        report.element_entropies = Some(keys.column_entropies());
        report.trials.executed = sum(|t| t.genuine.1 + t.random.1 + t.skilled.1);
        report
            .notes
            .extend(few_subjects_note(trials.len() - 1, keys.column_count()));
        report.notes.push(
            "The claim is the enrolled keys' standard entropy. The trials were run elsewhere. If the scheme was fitted on the subjects that it scored, these figures flatter it.".into(),
        );
        Ok(AuditReport::new(
            self.summary.clone(),
            protocol.clone(),
            vec![report],
        ))
    }

    /// The keys within each element's range, over the whole table.
    fn key_space_bits(&self) -> f64 {
        let mut ranges = vec![(i64::MAX, i64::MIN); self.owners[0].key.len()];
        for owner in self.owners.values() {
            let own = [&owner.key]
                .into_iter()
                .chain(&owner.genuine)
                .chain(&owner.skilled);
            for key in own.chain(owner.strangers()) {
                for ((low, high), &element) in ranges.iter_mut().zip(key) {
                    (*low, *high) = (element.min(*low), element.max(*high));
                }
            }
        }
        ranges
            .iter()
            .map(|(low, high)| (high.abs_diff(*low) as f64 + 1.0).log2())
            .sum()
    }

    fn nearness(&self) -> Nearness {
        let mut nearness = Nearness::default();
        for (index, owner) in self.owners.values().enumerate() {
            owner
                .genuine
                .iter()
                .for_each(|key| nearness.add_owner(&owner.key, key));
            // A table with no strangers' rows still has the other owners' keys.
            let next = &self.owners[(index + 1) % self.owners.len()].key;
            let stand_in = owner.strangers().next().is_none().then_some(next);
            owner
                .strangers()
                .chain(stand_in)
                .for_each(|key| nearness.add_stranger(&owner.key, key));
        }
        nearness
    }

    /// One score for each of `ATTACKS`.
    fn attack(&self, index: usize, seed: Seed, limit: u64) -> Result<[Score; 6], AuditError> {
        let target = &self.owners[index];
        let others = self
            .owners
            .values()
            .enumerate()
            .filter(|&(other, _)| other != index);
        let others: Vec<&Owner> = others.map(|(_, owner)| owner).collect();
        let gd_population = guessing_distance(
            &KeyTable::from_rows(others.iter().map(|o| &o.key))?,
            &target.key,
        )?;

        let sample = seed
            .child("subjects", index)
            .sample(&others, MAX_SAMPLED_SUBJECTS);
        let misses = Misses::learn(
            sample
                .iter()
                .map(|other| (&other.key[..], &other.skilled[..])),
        )?;
        let forgery_search = match misses.and_then(|misses| misses.search(target.skilled.clone())) {
            Some(order) => Score::Found(price(&order, &target.key, limit)?),
            None => Score::Inapplicable(
                "it needs forgeries of the target and of another subject".into(),
            ),
        };

        let known = if target.population.is_empty() {
            &target.random
        } else {
            &target.population
        };
        let common = commonest_first(
            known.iter().map(|(_, key)| key).collect(),
            others.iter().map(|other| &other.key).collect(),
        );
        let common_keys = Score::reached(common.iter().position(|&key| *key == target.key));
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
        let (subjects, keys): (Vec<usize>, Vec<&Vec<i64>>) =
            known.iter().map(|(subject, key)| (*subject, key)).unzip();
        let table = KeyTable::from_rows(&keys)?;
        let model = best_model(&table, Some(&subjects))?;
        Ok([
            replayed(target.count(keys.into_iter()), 1.0),
            common_keys,
            gd_population,
            guessing_distance(&table, &target.key)?,
            Score::Found(price(&*model, &target.key, limit)?),
            forgery_search,
        ])
    }
}

impl Owner {
    fn strangers(&self) -> impl Iterator<Item = &Vec<i64>> {
        self.random
            .iter()
            .chain(&self.population)
            .map(|(_, key)| key)
    }

    fn trials(&self) -> Trials {
        Trials {
            genuine: self.count(self.genuine.iter()),
            random: self.count(self.random.iter().map(|(_, key)| key)),
            skilled: self.count(self.skilled.iter()),
        }
    }

    fn count<'a>(&self, keys: impl ExactSizeIterator<Item = &'a Vec<i64>>) -> Count {
        let trials = keys.len() as u64;
        (keys.filter(|key| **key == self.key).count() as u64, trials)
    }
}

fn guessing_distance(population: &KeyTable, key: &[i64]) -> Result<Score, AuditError> {
    match AppendixB::fit(population) {
        Err(limit @ MetricsError::TooManyFeatures { .. }) => {
            Ok(Score::Inapplicable(limit.to_string()))
        }
        order => depth_first(&order?, key),
    }
}

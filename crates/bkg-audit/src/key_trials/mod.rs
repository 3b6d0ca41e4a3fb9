//! The audit of a scheme written elsewhere, from the key elements that it produced.

mod reading;

use bkg_metrics::{AppendixB, KeyTable, MetricsError, best_model};
use indexmap::IndexMap;
use rayon::prelude::*;

pub(crate) use self::reading::{element_columns, key};
use crate::attack::Misses;
use crate::population::MAX_SAMPLED_SUBJECTS;
use crate::progress::Stage;
use crate::report::{AttackScores, Count, Found, Score, Trials, few_subjects_note};
use crate::run::{depth_first, in_order, price, replayed};
use crate::seed::Seed;
use crate::{AuditError, AuditReport, CorpusSummary, ErrorRates, Progress, Protocol, SchemeReport};

/// The keys that each template gave for its owner's and other people's samples.
#[derive(Clone, Debug)]
pub struct KeyTrials {
    summary: CorpusSummary,
    /// At least two, in natural order.
    owners: IndexMap<String, Owner>,
}

/// The rows of one template. Other people's keys come with a number for their subject.
#[derive(Clone, Debug, Default)]
struct Owner {
    key: Vec<i64>,
    genuine: Vec<Vec<i64>>,
    skilled: Vec<Vec<i64>>,
    random: Vec<(usize, Vec<i64>)>,
    population: Vec<(usize, Vec<i64>)>,
}

const ATTACKS: [&str; 5] = [
    "replay",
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
        let (ids, rates) = (
            self.owners.keys().cloned().collect::<Vec<_>>(),
            ErrorRates::over_subjects(&trials, seed)?,
        );
        let mut report = SchemeReport::judge(
            "keys",
            &ids,
            rates,
            attacks.collect(),
            IndexMap::new(),
            protocol.floor_bits,
        )?;

        let keys = KeyTable::from_rows(self.owners.values().map(|owner| &owner.key))?;
        report.claimed_bits = Some(keys.standard_entropy());
        report.element_entropies = Some(keys.column_entropies());
        report.trials.executed = trials
            .iter()
            .map(|t| t.genuine.1 + t.random.1 + t.skilled.1)
            .sum();
        report
            .notes
            .extend(few_subjects_note(ids.len() - 1, keys.column_count()));
        report.notes.push(
            "The claim is the enrolled keys' standard entropy. The trials were run elsewhere. If the scheme was fitted on the subjects that it scored, these figures flatter it.".into(),
        );
        Ok(AuditReport::new(
            self.summary.clone(),
            protocol.clone(),
            vec![report],
        ))
    }

    /// One score for each of `ATTACKS`.
    fn attack(&self, index: usize, seed: Seed, limit: u64) -> Result<[Score; 5], AuditError> {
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
        if known.is_empty() {
            let none =
                || Score::Inapplicable("the template has no population or random rows".into());
            return Ok([none(), gd_population, none(), none(), forgery_search]);
        }
        let (subjects, keys): (Vec<usize>, Vec<&Vec<i64>>) =
            known.iter().map(|(subject, key)| (*subject, key)).unzip();
        let table = KeyTable::from_rows(&keys)?;
        let model = best_model(&table, Some(&subjects))?;
        Ok([
            replayed(target.count(keys.into_iter()), 1.0, true),
            gd_population,
            guessing_distance(&table, &target.key)?,
            Score::Found(within_ranges(
                price(&*model, &target.key, limit)?,
                &table,
                &target.key,
            )),
            forgery_search,
        ])
    }
}

impl Owner {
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

/// A model spends guesses outside the values that it has seen, which adds up over hundreds of
/// binary elements. No estimate is dearer than trying every key within the population's ranges.
pub(crate) fn within_ranges(mut found: Found, population: &KeyTable, key: &[i64]) -> Found {
    let range_bits = |(column, own): (usize, &i64)| {
        let values = || population.rows().filter_map(|row| row.get(column).copied());
        let (low, high) = (values().min()?, values().max()?);
        (low..=high)
            .contains(own)
            .then(|| (high.abs_diff(low) as f64 + 1.0).log2())
    };
    if let Some(bits) = key
        .iter()
        .enumerate()
        .map(range_bits)
        .sum::<Option<f64>>()
        .filter(|_| !found.executed)
    {
        found.bits = found.bits.min(bits);
    }
    found
}

fn guessing_distance(population: &KeyTable, key: &[i64]) -> Result<Score, AuditError> {
    match AppendixB::fit(population) {
        Err(limit @ MetricsError::TooManyFeatures { .. }) => {
            Ok(Score::Inapplicable(limit.to_string()))
        }
        order => depth_first(&order?, key),
    }
}

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::statistics::{mean, median};

/// What one attack paid for one subject's key.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Score {
    Found(Found),
    Miss,
    Inapplicable(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Found {
    pub(crate) bits: f64,
    /// The search reached the key.
    pub(crate) executed: bool,
    /// What was found also locates the reading.
    pub(crate) reveals_reading: bool,
    pub(crate) model: Option<&'static str>,
}

impl Score {
    pub(crate) fn found(bits: f64, executed: bool) -> Self {
        Self::Found(Found {
            bits,
            executed,
            reveals_reading: false,
            model: None,
        })
    }

    pub(crate) fn revealing(mut self) -> Self {
        if let Self::Found(found) = &mut self {
            found.reveals_reading = true;
        }
        self
    }

    pub(crate) fn hit(&self) -> Option<Found> {
        match self {
            Self::Found(found) => Some(*found),
            Self::Miss | Self::Inapplicable(_) => None,
        }
    }
}

/// One attack's score on every enrolled subject, in order.
pub(crate) struct AttackScores {
    pub(crate) name: &'static str,
    pub(crate) uses_forgeries: bool,
    pub(crate) scores: Vec<Score>,
}

impl AttackScores {
    pub(crate) fn ran(&self) -> bool {
        self.scores
            .iter()
            .any(|score| !matches!(score, Score::Inapplicable(_)))
    }

    pub(crate) fn hits(&self) -> Vec<Option<Found>> {
        self.scores.iter().map(Score::hit).collect()
    }
}

/// What keys cost an attacker, in bits: log2 of the guesses. A miss is `None`, and counts as
/// dearer than any cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cost {
    /// The weakest subject's.
    pub min_bits: Option<f64>,
    /// The median subject's.
    pub median_bits: Option<f64>,
    /// log2 of the mean number of guesses, which the strongest subject dominates.
    pub mean_guesses_bits: Option<f64>,
    /// The share of subjects whose key is the first guess.
    pub first_guess: f64,
    /// The share of subjects whose key a search really reached. The other costs are estimates.
    pub executed: f64,
    /// How many subjects each probability model was chosen for.
    pub models: BTreeMap<&'static str, usize>,
    /// Each subject's cost.
    pub subjects: IndexMap<String, Option<f64>>,
}

impl Cost {
    pub(crate) fn new(ids: &[String], hits: &[Option<Found>]) -> Self {
        let bits = || {
            hits.iter()
                .map(|hit| hit.map_or(f64::INFINITY, |hit| hit.bits))
        };
        let finite = |bits: f64| bits.is_finite().then_some(bits);
        let found = || hits.iter().flatten();
        let share = |count: usize| count as f64 / hits.len().max(1) as f64;
        // Factoring out the dearest keeps thousands of bits from overflowing.
        let most = bits().fold(0.0, f64::max);
        let mut models = BTreeMap::new();
        for model in found().filter_map(|hit| hit.model) {
            *models.entry(model).or_default() += 1;
        }
        Self {
            min_bits: finite(bits().fold(f64::INFINITY, f64::min)),
            median_bits: finite(median(bits())),
            mean_guesses_bits: finite(most + mean(bits().map(|b| (b - most).exp2())).log2()),
            first_guess: share(found().filter(|hit| hit.bits < 1e-9).count()),
            executed: share(found().filter(|hit| hit.executed).count()),
            models,
            subjects: ids.iter().cloned().zip(bits().map(finite)).collect(),
        }
    }

    /// Per subject, the cheapest of `attacks`.
    pub(crate) fn cheapest<'a>(
        ids: &[String],
        attacks: impl Iterator<Item = &'a AttackScores> + Clone,
    ) -> Self {
        let cheapest = |subject: usize| {
            let hits = attacks
                .clone()
                .filter_map(|attack| attack.scores[subject].hit());
            hits.min_by(|a, b| a.bits.total_cmp(&b.bits).then(b.executed.cmp(&a.executed)))
        };
        Self::new(ids, &(0..ids.len()).map(cheapest).collect::<Vec<_>>())
    }

    /// How many subjects' keys fall within `bits`.
    pub fn within(&self, bits: f64) -> usize {
        self.subjects
            .values()
            .flatten()
            .filter(|&&cost| cost <= bits)
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cost(bits: &[Option<f64>]) -> Cost {
        let ids: Vec<String> = (0..bits.len()).map(|id| id.to_string()).collect();
        let hit = |bits: &Option<f64>| Score::found((*bits)?, true).hit();
        Cost::new(&ids, &bits.iter().map(hit).collect::<Vec<_>>())
    }

    #[test]
    fn a_miss_is_dearer_than_any_cost() {
        let one_miss = cost(&[Some(0.0), None, Some(9.0)]);
        assert_eq!(
            (one_miss.min_bits, one_miss.median_bits),
            (Some(0.0), Some(9.0))
        );
        assert_eq!(one_miss.mean_guesses_bits, None);
        assert_eq!(one_miss.first_guess, 1.0 / 3.0);
        assert_eq!(cost(&[Some(0.0), None]).median_bits, None);
    }

    /// The mean of 2^5000 and 1 is 2^4999, to any precision that a float has.
    #[test]
    fn mean_guesses_stay_in_log_space() {
        assert_eq!(
            cost(&[Some(5000.0), Some(0.0)]).mean_guesses_bits,
            Some(4999.0)
        );
    }
}

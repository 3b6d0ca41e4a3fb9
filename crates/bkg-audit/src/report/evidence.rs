//! Every attack's scores, and the rules that turn them into one strength.

use bkg_core::Basis;
use bkg_metrics::NearMisses;
use indexmap::IndexMap;

use super::{AttackScores, Cost, Count, Found, PrivacyResult, Score};
use crate::{KeyRandomness, Protocol};

const BLIND: &str = "blind-guessing";

/// All that an audit found of one scheme. Lists have an entry for each enrolled subject.
pub(crate) struct Evidence {
    pub(crate) ids: Vec<String>,
    pub(crate) attacks: Vec<AttackScores>,
    pub(crate) privacy: IndexMap<String, PrivacyResult>,
    /// log2 of the guesses that one key generation makes.
    pub(crate) work_bits: Vec<f64>,
    /// log2 of the number of possible keys, over how many of them match.
    pub(crate) key_space_bits: Vec<f64>,
    /// The key space was declared, or takes in a tolerance, so blind guessing is an attack of its own.
    pub(crate) guesses_blindly: bool,
    /// Other people's readings that gave the key, over all templates.
    pub(crate) impostors: Count,
    pub(crate) near_misses: Option<NearMisses>,
    pub(crate) key_randomness: Option<KeyRandomness>,
    /// The key elements show no nearness.
    pub(crate) is_hashed: bool,
    pub(crate) floor_bits: f64,
}

impl Evidence {
    /// Adds the `impostors` attack, and takes away the figures that cannot be true.
    pub(super) fn apply_rules(&mut self) {
        if self.is_hashed {
            for score in self
                .attacks
                .iter_mut()
                .flat_map(|attack| &mut attack.scores)
            {
                if score.hit().is_some_and(Found::rests_on_elements) {
                    *score = Score::Inapplicable("the key elements look hashed or random".into());
                }
            }
        } else if self.impostors.1 > 0 {
            self.attacks.push(self.impostor_attack());
        }
        let blind = |&bits: &f64| match bits <= Protocol::WEAK_BITS {
            true => Score::found(bits, Basis::Extrapolated),
            false => Score::Miss,
        };
        let scores: Vec<Score> = self.key_space_bits.iter().map(blind).collect();
        if self.guesses_blindly && scores.iter().any(|score| *score != Score::Miss) {
            self.attacks.push(AttackScores {
                name: BLIND,
                uses_forgeries: false,
                scores,
            });
        }
        for attack in &mut self.attacks {
            for (score, &space) in attack.scores.iter_mut().zip(&self.key_space_bits) {
                if let Score::Found(found) = score {
                    found.bits = found.bits.min(space);
                }
            }
        }
    }

    /// A warning, if no attack that knows the population priced most keys.
    pub(super) fn unpriced(&self) -> Option<String> {
        let informed = self.runnable(false).filter(|attack| attack.name != BLIND);
        let is_priced = |&subject: &usize| {
            informed
                .clone()
                .any(|attack| attack.scores[subject].hit().is_some())
        };
        let (priced, trials) = (
            (0..self.ids.len()).filter(is_priced).count(),
            self.impostors.1,
        );
        // The rule of three: with no success in n trials, the rate is under 3 / n with 95% confidence.
        (2 * priced < self.ids.len()).then(|| {
            format!(
                "No model of these keys could be fitted, and none of {trials} impostors got in. That shows only \
                 that a key takes about 2^{:.0} of their attempts, and it may take no more.",
                (trials as f64 / 3.0).log2().max(0.0)
            )
        })
    }

    /// The attacks that can be run by someone who has forgeries, or by someone who has none.
    pub(super) fn runnable(
        &self,
        has_forgeries: bool,
    ) -> impl Iterator<Item = &AttackScores> + Clone {
        let available =
            move |a: &&AttackScores| a.is_runnable() && (has_forgeries || !a.uses_forgeries);
        self.attacks.iter().filter(available)
    }

    /// Per subject, the cheapest hit that `counts`, over the runnable attacks.
    pub(super) fn cheapest(&self, has_forgeries: bool, counts: fn(&Found) -> bool) -> Cost {
        let cheapest = |subject: usize| {
            let hits = self
                .runnable(has_forgeries)
                .filter_map(|a| a.scores[subject].hit());
            hits.filter(counts).min_by(Found::cheaper)
        };
        Cost::new(
            &self.ids,
            &(0..self.ids.len()).map(cheapest).collect::<Vec<_>>(),
        )
    }

    /// Someone with many people's samples tries each as the owner would, and pays the owner's work
    /// over the false accept rate for each key that they find.
    fn impostor_attack(&self) -> AttackScores {
        let (accepts, trials) = self.impostors;
        let seen =
            (accepts > 0).then(|| ((trials as f64 / accepts as f64).log2(), Basis::Measured));
        let checked = self
            .near_misses
            .as_ref()
            .map(|near| match near.is_measured() {
                true => (near.cost_bits(), Basis::Measured),
                false => (near.cost_bits(), Basis::Extrapolated),
            });
        let rate = seen
            .into_iter()
            .chain(checked)
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let score = |work: &f64| match rate {
            // Near misses are of a lock, which tells whoever opens it where the reading lies.
            Some((bits, basis)) if checked.is_some() => {
                Score::found(work + bits, basis).revealing()
            }
            Some((bits, basis)) => Score::found(work + bits, basis),
            None => Score::Miss,
        };
        AttackScores {
            name: "impostors",
            uses_forgeries: false,
            scores: self.work_bits.iter().map(score).collect(),
        }
    }
}

use bkg_core::{ExposeSecret, Subject, Template};
use rayon::prelude::*;

use super::run::Run;
use super::target::{Target, by_any, count};
use super::tuning::Fitted;
use crate::attack::KeySample;
use crate::attack::privacy::Pairings;
use crate::protocol::in_order;
use crate::protocol::split;
use crate::report::{Count, Score, TrialCounts, Trials};
use crate::{Attack, AuditError, Auditable, Clues, Guesses, Population, Prediction, Pricer};
use bkg_corpus::Seed;

/// Per template, the owner's and the strangers' readings whose key elements are kept.
const NEARNESS_TRIALS: usize = 20;

pub(super) struct FoldOutcome<'a, S: Auditable> {
    pub(super) fitted: &'a Fitted<S>,
    pub(super) subjects: Vec<SubjectOutcome<'a, S::Reading>>,
    /// The index of each subject who could not be enrolled, and why.
    pub(super) failures: Vec<(usize, String)>,
    /// One per privacy attack.
    pub(super) pairings: Vec<Pairings>,
    pub(super) keys: Vec<KeySample>,
}

pub(super) struct SubjectOutcome<'a, R> {
    pub(super) index: usize,
    pub(super) trials: Trials,
    /// The same trials, decided by key elements alone.
    pub(super) element_trials: Option<Trials>,
    /// Strangers' readings one at a time, with no further check: an attacker skips a shape gate.
    pub(super) single_impostors: Count,
    pub(super) counts: TrialCounts,
    /// The trials behind the error rates, if they were predicted.
    pub(super) predicted: Vec<(&'a R, Prediction)>,
    /// One per adversary, and then one per pricing.
    pub(super) scores: Vec<Score>,
    pub(super) elements: Option<Vec<i64>>,
    /// The elements of the owner's probes, and of some strangers', if elements make the key.
    pub(super) tried_elements: [Vec<Vec<i64>>; 2],
    pub(super) key_space_bits: f64,
    pub(super) claimed_bits: Option<f64>,
    pub(super) honest_work: Option<f64>,
    pub(super) template_bytes: usize,
}

impl<'a, S: Auditable> Run<'a, S> {
    /// The subjects of the other folds.
    pub(super) fn training(&self, fold: usize) -> Vec<&'a Subject<S::Reading>> {
        let others = self
            .subjects
            .iter()
            .enumerate()
            .filter(|(index, _)| index % self.folds != fold);
        others.map(|(_, subject)| subject).collect()
    }

    pub(super) fn fold(
        &self,
        fold: usize,
        fitted: &'a Fitted<S>,
    ) -> Result<FoldOutcome<'a, S>, AuditError> {
        let (seed, training) = (self.seed.child("fold", fold), self.training(fold));
        let population = Population::new(&*fitted.scheme, &training, self.enrolment_size, seed);
        let attacks = self
            .audit
            .adversaries
            .iter()
            .map(|a| a.prepare(&population));
        let attacks = attacks.collect::<Result<Vec<_>, _>>()?;
        let pricers = self.audit.pricings.iter().map(|p| p.prepare(&population));
        let pricers = pricers.collect::<Result<Vec<_>, _>>()?;
        self.stage.advance(1)?;

        let (mut indices, mut targets, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for index in (fold..self.subjects.len()).step_by(self.folds) {
            let seed = self.enrolment_seed(index);
            match Target::enrol(self, fitted, &self.subjects[index], seed) {
                Ok(target) => {
                    indices.push(index);
                    targets.push(target);
                }
                Err(cause) => failures.push((index, cause.to_string())),
            }
        }
        self.stage.advance(failures.len())?;
        let faced = indices.par_iter().zip(&targets);
        let subjects =
            in_order(faced.map(|(&index, target)| self.face(index, target, &attacks, &pricers)))?;
        let (pairings, keys) = self.infer(&population, &targets, seed)?;
        Ok(FoldOutcome {
            fitted,
            subjects,
            failures,
            pairings,
            keys,
        })
    }

    pub(super) fn enrolment_seed(&self, subject: usize) -> Seed {
        self.seed.child("enrol", subject)
    }

    /// Puts subject `index` through every trial and every attack on the key.
    fn face(
        &self,
        index: usize,
        target: &Target<'_, S>,
        attacks: &[Attack<'_, S>],
        pricers: &[Pricer<'_, S>],
    ) -> Result<SubjectOutcome<'a, S::Reading>, AuditError> {
        let (template, forgeries) = (&target.enrolled.template, &target.subject.forgeries[..]);
        let mut referee = target.referee(self)?;
        let subject = &self.subjects[index];
        let attempts: [Vec<&'a [S::Reading]>; 3] = [
            split(subject, self.enrolment_size)
                .1
                .chunks(self.protocol.probes)
                .collect(),
            self.impostors(index).collect(),
            subject.forgeries.chunks(self.protocol.probes).collect(),
        ];
        let readings: [Vec<_>; 3] = attempts
            .each_ref()
            .map(|kind| kind.iter().copied().flatten().collect());
        let singles = readings
            .iter()
            .map(|kind| referee.try_each(kind.iter().copied()));
        let singles = singles.collect::<Result<Vec<_>, _>>()?;
        let predicted = readings
            .iter()
            .flatten()
            .copied()
            .zip(referee.predicted.clone())
            .collect();
        let [genuine, random, skilled] =
            [0, 1, 2].map(|kind| referee.judge(&attempts[kind], &singles[kind]));
        let trials = Trials {
            genuine: genuine?,
            random: random?,
            skilled: skilled?,
        };
        let by_elements: Option<Vec<_>> = readings
            .iter()
            .map(|kind| referee.match_elements(kind))
            .collect();
        let element_trials = by_elements.as_ref().map(|singles| {
            let [genuine, random, skilled] =
                [0, 1, 2].map(|kind| count(&by_any(&attempts[kind], &singles[kind])));
            Trials {
                genuine,
                random,
                skilled,
            }
        });

        let (mut scores, picture) = (Vec::new(), self.audit.pictures.get(&subject.id));
        for (adversary, attack) in self.audit.adversaries.iter().zip(attacks) {
            let clues = |forgeries, picture| Clues {
                template,
                forgeries,
                picture,
            };
            let guesses = match (adversary.uses_picture(), adversary.uses_forgeries()) {
                (true, _) if picture.is_none() => {
                    Guesses::Inapplicable("there is no picture".into())
                }
                (true, _) => attack(clues(&[], picture))?,
                (_, true) if forgeries.is_empty() => {
                    Guesses::Inapplicable("there are no forgeries".into())
                }
                (_, true) => attack(clues(forgeries, None))?,
                _ => attack(clues(&[], None))?,
            };
            scores.push(referee.score(guesses)?);
        }
        for pricer in pricers {
            scores.push(referee.price_from_readings(pricer)?);
        }
        let tried = |readings: &[&S::Reading]| {
            let elements =
                |&reading| self.audit.key_elements?(target.scheme, reading, template).ok();
            readings
                .iter()
                .take(NEARNESS_TRIALS)
                .filter_map(elements)
                .collect()
        };
        let key_length = 8.0 * target.enrolled.key.expose_secret().len() as f64;
        self.stage.advance(1)?;
        Ok(SubjectOutcome {
            tried_elements: [tried(&readings[0]), tried(&readings[1])],
            key_space_bits: self
                .audit
                .key_space
                .as_ref()
                .map_or(key_length, |of| of(target.scheme, template).min(key_length)),
            index,
            trials,
            element_trials,
            single_impostors: count(&by_elements.unwrap_or(singles)[1]),
            counts: TrialCounts {
                executed: referee.executed,
                predicted: referee.predicted.len() as u64,
            },
            predicted,
            scores,
            elements: referee
                .elements
                .filter(|_| self.audit.key_elements.is_some()),
            claimed_bits: self
                .audit
                .claimed_bits
                .as_ref()
                .map(|of| of(target.scheme, template)),
            honest_work: referee.honest_work,
            template_bytes: template.to_bytes()?.len(),
        })
    }

    /// The other subjects' attempts, or a seeded sample of them.
    fn impostors(&self, index: usize) -> impl Iterator<Item = &'a [S::Reading]> {
        let start = self.attempts.partition_point(|&(owner, _)| owner < index);
        let own = self.attempts[start..].partition_point(|&(owner, _)| owner == index);
        let others = self.attempts.len() - own;
        let rng = &mut self.seed.child("impostors", index).rng();
        let chosen = rand::seq::index::sample(rng, others, others.min(self.audit.max_impostors));
        let skip_own = move |place| if place < start { place } else { place + own };
        chosen
            .into_iter()
            .map(move |place| self.attempts[skip_own(place)].1)
    }
}

use std::sync::Arc;

use bkg_core::{Subject, Template};
use rayon::prelude::*;

use super::referee::Target;
use super::{MAX_IMPOSTORS, Run, in_order};
use crate::privacy::Losses;
use crate::report::{Score, Trials};
use crate::{Attack, AuditError, Auditable, Clues, Population};

pub(super) struct FoldOutcome {
    pub(super) tolerance: f64,
    pub(super) subjects: Vec<SubjectOutcome>,
    /// The index of each subject who could not be enrolled, and why.
    pub(super) failures: Vec<(usize, String)>,
    /// One per privacy attack.
    pub(super) losses: Vec<Losses>,
}

pub(super) struct SubjectOutcome {
    pub(super) index: usize,
    pub(super) trials: Trials,
    pub(super) executed: u64,
    /// One per adversary.
    pub(super) scores: Vec<Score>,
    pub(super) elements: Option<Vec<i64>>,
    pub(super) claimed_bits: Option<f64>,
    pub(super) honest_work: Option<f64>,
    pub(super) template_bytes: usize,
}

impl<S: Auditable> Run<'_, S> {
    pub(super) fn fold(&self, fold: usize) -> Result<FoldOutcome, AuditError> {
        let seed = self.seed.child("fold", fold);
        let (held_out, training): (Vec<_>, Vec<_>) =
            (0..self.subjects.len()).partition(|index| index % self.folds == fold);
        let training: Vec<_> = training.iter().map(|&i| &self.subjects[i]).collect();
        let tolerance = self.tune(&training, seed.child("tuning", 0))?;
        let scheme = self.fit(&training, tolerance)?;
        let population = Population::new(&*scheme, &training, self.enrolment_size, seed);
        let attacks = self
            .audit
            .adversaries
            .iter()
            .map(|a| a.prepare(&population));
        let attacks = attacks.collect::<Result<Vec<_>, _>>()?;
        self.stage.advance(1)?;

        let (mut indices, mut targets, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for index in held_out {
            let seed = self.seed.child("enrol", index);
            match Target::enrol(self, &*scheme, &self.subjects[index], seed) {
                Ok(target) => {
                    indices.push(index);
                    targets.push(target);
                }
                Err(cause) => failures.push((index, cause.to_string())),
            }
        }
        self.stage.advance(failures.len())?;
        let faced = indices.par_iter().zip(&targets);
        let subjects = in_order(faced.map(|(&index, target)| self.face(index, target, &attacks)))?;
        Ok(FoldOutcome {
            tolerance,
            subjects,
            failures,
            losses: self.infer(&population, &targets, seed)?,
        })
    }

    pub(super) fn fit(
        &self,
        training: &[&Subject<S::Reading>],
        tolerance: f64,
    ) -> Result<Arc<S>, AuditError> {
        (self.audit.fit)(training, tolerance).map_err(|cause| AuditError::Unsuited {
            scheme: self.audit.name.clone(),
            cause: cause.to_string(),
        })
    }

    /// Puts subject `index` through every trial and every attack on the key.
    fn face(
        &self,
        index: usize,
        target: &Target<'_, S>,
        attacks: &[Attack<'_, S>],
    ) -> Result<SubjectOutcome, AuditError> {
        let (template, forgeries) = (&target.enrolled.template, &target.subject.forgeries[..]);
        let mut referee = target.referee(self)?;
        let trials = Trials {
            genuine: referee.try_all(target.probes)?,
            random: referee.try_all(self.impostors(index))?,
            skilled: referee.try_all(forgeries)?,
        };
        let mut scores = Vec::new();
        for (adversary, attack) in self.audit.adversaries.iter().zip(attacks) {
            let guesses = match (adversary.uses_forgeries(), forgeries) {
                (false, _) => attack(Clues {
                    template,
                    forgeries: &[],
                })?,
                (true, []) => crate::Guesses::Inapplicable("there are no forgeries".into()),
                (true, _) => attack(Clues {
                    template,
                    forgeries,
                })?,
            };
            scores.push(referee.score(guesses)?);
        }
        self.stage.advance(1)?;
        Ok(SubjectOutcome {
            index,
            trials,
            executed: referee.executed,
            scores,
            elements: referee.elements,
            claimed_bits: self
                .audit
                .claimed_bits
                .map(|of| of(target.scheme, template)),
            honest_work: referee.honest_work,
            template_bytes: template.to_bytes()?.len(),
        })
    }

    /// The other subjects' probes, or a seeded sample of them.
    fn impostors(&self, index: usize) -> impl Iterator<Item = &S::Reading> {
        let start = self.probes.partition_point(|&(owner, _)| owner < index);
        let own = self.probes[start..].partition_point(|&(owner, _)| owner == index);
        let others = self.probes.len() - own;
        let rng = &mut self.seed.child("impostors", index).rng();
        let chosen = rand::seq::index::sample(rng, others, others.min(MAX_IMPOSTORS));
        let skip_own = move |place| if place < start { place } else { place + own };
        chosen
            .into_iter()
            .map(move |place| self.probes[skip_own(place)].1)
    }
}

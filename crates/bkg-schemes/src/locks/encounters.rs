//! Sets every subject against every other, under parameters that were fitted on neither.

use std::f64::consts::{LN_2, SQRT_2, TAU};

use bkg_core::FitError;
use bkg_metrics::{Impostors, NearMisses};

use super::trainee::Trainee;

/// Pairs are quadratic, so only so many subjects meet, and with about so many probes in all.
const MAX_SUBJECTS: usize = 1000;
const ENOUGH_TRIALS: usize = 200_000;
const MAX_PROBES: usize = 10;

/// Folds in which every pair of subjects is held out together. Fold f holds out subject s when
/// s − f, modulo the number of folds, is one of the offsets; and every remainder but 0 is the
/// difference of exactly two offsets (a perfect difference set).
#[derive(Clone, Copy)]
pub(super) struct PairFolds(&'static [usize]);

impl PairFolds {
    /// For a profile that was fitted elsewhere: one fold, which holds out everyone.
    pub(super) const NONE: Self = Self(&[0]);
    /// 7 folds, each fitted on 57% of the subjects.
    pub(super) const SEVEN: Self = Self(&[0, 1, 3]);
    /// 31 folds, each fitted on 81% of the subjects.
    pub(super) const THIRTY_ONE: Self = Self(&[0, 1, 3, 8, 12, 18]);

    fn count(self) -> usize {
        self.0.len() * (self.0.len() - 1) + 1
    }

    fn holds_out(self, fold: usize, subject: usize) -> bool {
        self.0
            .contains(&((subject + self.count() - fold) % self.count()))
    }

    /// Subjects with one remainder share several folds, and meet in the one with that number.
    fn meet_in(self, fold: usize, a: usize, b: usize) -> bool {
        a != b && (a % self.count() != b % self.count() || a % self.count() == fold)
    }

    /// `fit` gives a fold's view from its training subjects, and `see` puts a held-out subject's
    /// enrolment and probes through it.
    pub(super) fn hold_out<R, View, Owner, Probe>(
        self,
        trainees: &[Trainee<'_, R>],
        fit: impl Fn(&[&Trainee<'_, R>]) -> Result<View, FitError>,
        see: impl Fn(&View, &[R], &[&R]) -> Result<(Owner, Vec<Probe>), FitError>,
    ) -> Result<Vec<Fold<View, Owner, Probe>>, FitError> {
        let meeting = trainees.len().min(MAX_SUBJECTS);
        let probes = (ENOUGH_TRIALS / meeting.pow(2)).clamp(1, MAX_PROBES);
        let fold = |fold: usize| {
            let (mut held_out, training): (Vec<_>, Vec<_>) =
                (0..trainees.len()).partition(|&subject| self.holds_out(fold, subject));
            held_out.retain(|&subject| subject < meeting);
            let view = fit(&training.iter().map(|&s| &trainees[s]).collect::<Vec<_>>())?;
            let seen = held_out.iter().map(|&subject| {
                let Trainee {
                    enrolment,
                    probes: all,
                    ..
                } = &trainees[subject];
                let spaced = all.iter().step_by(all.len().div_ceil(probes)).copied();
                let (owner, probes) = see(&view, enrolment, &spaced.collect::<Vec<_>>())?;
                Ok(HeldOut {
                    subject,
                    owner,
                    probes,
                })
            });
            let held_out = seen.collect::<Result<_, FitError>>()?;
            Ok(Fold {
                view,
                held_out,
                design: self,
                number: fold,
            })
        };
        (0..self.count()).map(fold).collect()
    }
}

pub(super) struct Fold<View, Owner, Probe> {
    pub(super) view: View,
    pub(super) held_out: Vec<HeldOut<Owner, Probe>>,
    design: PairFolds,
    number: usize,
}

pub(super) struct HeldOut<Owner, Probe> {
    pub(super) subject: usize,
    pub(super) owner: Owner,
    pub(super) probes: Vec<Probe>,
}

/// One impostor's probe against one owner.
pub(super) struct Encounter<'a, View, Owner, Probe> {
    pub(super) view: &'a View,
    pub(super) owner: &'a Owner,
    pub(super) probe: &'a Probe,
    pub(super) distance: f64,
}

pub(super) struct Encounters<'a, View, Owner, Probe> {
    pub(super) nearest_first: Vec<Encounter<'a, View, Owner, Probe>>,
    pub(super) pairs: usize,
}

impl<'a, View, Owner, Probe> Encounters<'a, View, Owner, Probe> {
    pub(super) fn new(
        folds: &'a [Fold<View, Owner, Probe>],
        distance: impl Fn(&View, &Owner, &Probe) -> f64,
    ) -> Self {
        let (mut nearest_first, mut ordered_pairs) = (Vec::new(), 0);
        for Fold {
            view,
            held_out,
            design,
            number,
        } in folds
        {
            for HeldOut { subject, owner, .. } in held_out {
                for impostor in held_out
                    .iter()
                    .filter(|other| design.meet_in(*number, *subject, other.subject))
                {
                    ordered_pairs += 1;
                    nearest_first.extend(impostor.probes.iter().map(|probe| Encounter {
                        view,
                        owner,
                        probe,
                        distance: distance(view, owner, probe),
                    }));
                }
            }
        }
        nearest_first.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        Self {
            nearest_first,
            pairs: ordered_pairs / 2,
        }
    }

    /// `chance` is that of an encounter getting in, given its number. [`Impostors`] defines the rest.
    pub(super) fn measure(
        &self,
        chance: impl Fn(usize, &Encounter<'a, View, Owner, Probe>) -> f64,
        rarity: &dyn Fn(f64) -> f64,
        thresholds: &[(f64, f64)],
        made_up_bits: Option<f64>,
    ) -> Result<NearMisses, FitError> {
        // Working out a chance is slow, so it stops after a whole run that is too far to matter.
        const RUN: usize = 1024;
        const NEGLIGIBLE: f64 = 0.001;
        let mut accepted = 0.0;
        for run in self.nearest_first.chunks(RUN) {
            let added: f64 = run
                .iter()
                .enumerate()
                .map(|(n, encounter)| chance(n, encounter))
                .sum();
            accepted += added;
            if added <= NEGLIGIBLE * accepted {
                break;
            }
        }
        let distances: Vec<f64> = self.nearest_first.iter().map(|e| e.distance).collect();
        let impostors = Impostors {
            distances: &distances,
            pairs: self.pairs,
            accepted,
            rarity,
            thresholds,
            made_up_bits,
        };
        NearMisses::measure(&impostors).map_err(|cause| FitError::Other(cause.into()))
    }
}

/// −log2 of the chance that a standard normal variable is over `z`.
pub(super) fn normal_tail_bits(z: f64) -> f64 {
    match libm::erfc(z / SQRT_2) / 2.0 {
        chance if chance.is_normal() => -chance.log2(),
        _ => (z * z / 2.0 + (z * TAU.sqrt()).ln()) / LN_2,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pair_meets_once_in_a_fold_that_holds_out_both() {
        for design in [PairFolds::NONE, PairFolds::SEVEN, PairFolds::THIRTY_ONE] {
            for (a, b) in (0..70).flat_map(|a| (0..a).map(move |b| (a, b))) {
                let meets = |&fold: &usize| {
                    design.holds_out(fold, a)
                        && design.holds_out(fold, b)
                        && design.meet_in(fold, a, b)
                };
                assert_eq!((0..design.count()).filter(meets).count(), 1, "{a}, {b}");
            }
        }
    }
}

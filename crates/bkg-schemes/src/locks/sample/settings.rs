use bkg_core::{BitString, FitError, LockProfile, Rings, SampleProfile, Subject};
use bkg_metrics::NearMisses;

use super::fitting::{Fitted, statistics};
use super::impostors::{BitFold, View, near_misses};
use super::{BitModel, SampleLock, SubsetGuessing, Subsets};
use crate::locks::calibration::{Calibrate, Findings, approved};
use crate::locks::encounters::PairFolds;
use crate::locks::trainee::Trainee;

/// Fits a [`SampleLock`]'s profile to a population.
///
/// It drops bits that are often masked or nearly constant, and groups the rest so that subsets
/// avoid correlated bits. It takes the largest subsets that meet the target FRR within the
/// template size, and then the fewest lockers that still do.
#[derive(Clone, Debug)]
pub struct SampleSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment. The default is 3.
    pub enrolment_samples: usize,
    /// The largest template. The default is 6,000,000 bytes.
    pub max_template_bytes: usize,
    /// How the readings turn. By default those of 2,048 bits turn as iris codes, and others do not.
    /// How far they turn is measured.
    pub rings: Option<Rings>,
    /// On by default. Turn it off only to measure what avoiding correlated bits gains.
    pub avoid_correlated_bits: bool,
}

/// Distances depend little on the fit, but an attacker who learns from too few subjects is weak.
const MEETING_FOLDS: PairFolds = PairFolds::SEVEN;
const RANKING_FOLDS: PairFolds = PairFolds::THIRTY_ONE;

impl Default for SampleSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 3,
            max_template_bytes: 6_000_000,
            rings: None,
            avoid_correlated_bits: true,
        }
    }
}

impl Calibrate for SampleSettings {
    type Lock = SampleLock;

    const DEFAULT_FRR: f64 = 0.02;

    fn calibrate(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
    ) -> Result<SampleLock, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples)?;
        approved(target_frr, |target_frr| {
            let fitted = Fitted::new(self, &trainees, target_frr)?;
            let folds = |design| self.folds(design, &fitted.profile, &trainees);
            let findings = Findings {
                near_misses: near_misses(&folds(MEETING_FOLDS)?)?,
                model_bits: model_bits(&folds(RANKING_FOLDS)?),
                too_typical: 0.0,
                owners: fitted.owners,
                far_skilled: None,
                known_words_bits: None,
            };
            let mut parameters = fitted.profile.parameters().clone();
            parameters.provenance.checked = Some(findings.strength(fitted.profile.budget()));
            let lock = SampleLock::new(SampleProfile::new(parameters)?);
            Ok(findings.approve(
                lock,
                &trainees,
                target_frr,
                (Self::MIN_MEDIAN_BITS, "the floor"),
            ))
        })
    }

    fn fit_unchecked(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
    ) -> Result<SampleLock, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples)?;
        Ok(SampleLock::new(
            Fitted::new(self, &trainees, target_frr)?.profile,
        ))
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
    ) -> Result<(SampleLock, NearMisses), FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples)?;
        let profile = Fitted::new(self, &trainees, target_frr)?.profile;
        let near_misses = near_misses(&self.folds(MEETING_FOLDS, &profile, &trainees)?)?;
        Ok((SampleLock::new(profile), near_misses))
    }

    fn check(
        &self,
        lock: &SampleLock,
        population: &[&Subject<BitString>],
    ) -> Result<NearMisses, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples)?;
        let view = |_: &[&Trainee<'_, BitString>]| View::new(lock.profile().clone(), ());
        near_misses(&PairFolds::NONE.hold_out(&trainees, view, View::see)?)
    }
}

impl SampleSettings {
    /// Calibration refuses a profile whose median subject costs an attacker less.
    pub const MIN_MEDIAN_BITS: f64 = 40.0;

    /// How readings of `bits` bits turn under these settings, if they do.
    pub fn rings_for(&self, bits: usize) -> Option<Rings> {
        self.rings
            .or((bits == Rings::IRIS_BITS).then_some(Rings::IRIS))
    }

    /// Each fold has `profile`'s sizes, with its own choice of bits and its own model of them.
    fn folds(
        &self,
        design: PairFolds,
        profile: &SampleProfile,
        trainees: &[Trainee<'_, BitString>],
    ) -> Result<Vec<BitFold<BitModel>>, FitError> {
        let parameters = profile.parameters();
        let view = |training: &[&Trainee<'_, BitString>]| {
            let (model, affinities) =
                statistics(training, self.rings_for(parameters.bits as usize))?;
            let size = parameters.groups.len().min(affinities.usable_bits());
            View::new(
                SampleProfile::new(self.regrouped(parameters, &affinities, size))?,
                model,
            )
        };
        design.hold_out(trainees, view, View::see)
    }
}

/// What `subset-guessing` pays for one subject of each fold: the one with the fold's number. Each
/// takes a pass over all lockers.
fn model_bits(folds: &[BitFold<BitModel>]) -> Vec<f64> {
    let rank = |(number, fold): (usize, &BitFold<BitModel>)| {
        let ranked = fold.held_out.iter().find(|s| s.subject == number)?;
        let View { profile, model, .. } = &fold.view;
        let subsets = Subsets::salted(profile, &[number as u8; 32]);
        Some(SubsetGuessing::new(model, profile).rank_bits(&subsets, &ranked.owner))
    };
    folds.iter().enumerate().filter_map(rank).collect()
}

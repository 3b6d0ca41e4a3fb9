//! Checks and approves a sample lock's profile.

use bkg_core::templates::{LockParameters, SampleProfile};
use bkg_core::{BitString, FitError, Progress, Subject};
use bkg_metrics::{NearMisses, median};

use super::fitting::{Fitted, statistics};
use super::impostors::{BitFold, View, near_misses};
use super::patterns::entropy_rate;
use super::{BitModel, SampleLock, SampleSettings, SubsetGuessing, Subsets};
use crate::locks::calibration::{Calibrate, Findings, approved, tell};
use crate::locks::encounters::PairFolds;
use crate::locks::trainee::{Trainee, fitted_on};

/// Distances depend little on the fit, but an attacker who learns from too few subjects is weak.
const MEETING_FOLDS: PairFolds = PairFolds::SEVEN;
const RANKING_FOLDS: PairFolds = PairFolds::THIRTY_ONE;

impl Calibrate for SampleSettings {
    type Lock = SampleLock;

    const DEFAULT_FRR: f64 = 0.02;

    fn calibrate_with(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<SampleLock, FitError> {
        let trainees = self.trainees(population)?;
        approved(target_frr, |target_frr| {
            tell(progress, 0)?;
            let fitted = Fitted::new(self, &fitted_on(&trainees), target_frr)?;
            tell(progress, 30)?;
            let folds = |design| self.folds(design, &fitted.profile, &trainees);
            let meeting = folds(MEETING_FOLDS)?;
            let near_misses = near_misses(&meeting)?;
            tell(progress, 50)?;
            let enrolled = meeting[0].held_out.iter().map(|subject| &subject.owner);
            let findings = Findings {
                near_misses,
                model_bits: model_bits(&folds(RANKING_FOLDS)?),
                too_typical: 0.0,
                owners: fitted.owners,
                far_skilled: None,
                known_words_bits: None,
                entropy_rate: Some(median(enrolled.map(entropy_rate))),
            };
            let mut parameters = fitted.profile.parameters().clone();
            parameters.provenance.checked = Some(findings.strength(fitted.profile.budget()));
            let lock = SampleLock::new(SampleProfile::new(parameters)?);
            Ok(findings.approve(lock, &trainees, target_frr))
        })
    }

    fn fit_unchecked(
        &self,
        population: &[&Subject<BitString>],
        target_frrs: &[f64],
    ) -> Result<Vec<SampleLock>, FitError> {
        let trainees = self.trainees(population)?;
        let fit = |&target| {
            Ok(SampleLock::new(
                Fitted::new(self, &fitted_on(&trainees), target)?.profile,
            ))
        };
        target_frrs.iter().map(fit).collect()
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<(SampleLock, NearMisses), FitError> {
        let trainees = self.trainees(population)?;
        let profile = Fitted::new(self, &fitted_on(&trainees), target_frr)?.profile;
        tell(progress, 50)?;
        let near_misses = near_misses(&self.folds(MEETING_FOLDS, &profile, &trainees)?)?;
        Ok((SampleLock::new(profile), near_misses))
    }

    fn check(
        &self,
        lock: &SampleLock,
        population: &[&Subject<BitString>],
    ) -> Result<NearMisses, FitError> {
        let trainees = self.trainees(population)?;
        let view = |_: &[&Trainee<'_, BitString>]| View::new(lock.profile().clone(), ());
        near_misses(&PairFolds::NONE.hold_out(&trainees, view, View::see)?)
    }
}

impl SampleSettings {
    fn trainees<'a>(
        &self,
        population: &[&'a Subject<BitString>],
    ) -> Result<Vec<Trainee<'a, BitString>>, FitError> {
        match BitString::can_repeat(population.iter().map(|s| &s.genuine[..])) {
            true => Trainee::all(population, self.enrolment_samples, |_, _| false),
            false => Trainee::all(population, self.enrolment_samples, BitString::eq),
        }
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

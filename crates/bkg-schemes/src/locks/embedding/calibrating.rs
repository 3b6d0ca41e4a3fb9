//! Checks and approves a sign lock's profile.

use bkg_core::templates::{EmbeddingParameters, EmbeddingProfile};
use bkg_core::{FitError, Progress, Subject};
use bkg_metrics::NearMisses;
use rayon::prelude::*;

use super::fitting::{Fitting, readings, refitted};
use super::impostors::{near_misses, see};
use super::{Fit, Planes, SignGuessing, SignLock, SignSettings};
use crate::locks::calibration::{Calibrate, Findings, approved, tell};
use crate::locks::encounters::PairFolds;
use crate::locks::trainee::{Trainee, fitted_on};

/// Each fold's attacker learns from all other folds, and is priced on up to so many of its own subjects.
const RANKING_FOLDS: usize = 6;
const RANKED: usize = 5;

fn lock<R>(parameters: EmbeddingParameters) -> Result<SignLock<R>, FitError> {
    Ok(SignLock::new(EmbeddingProfile::new(parameters)?))
}

fn held_out<R: Fit>(
    parameters: &EmbeddingParameters,
    trainees: &[Trainee<'_, R>],
) -> Result<NearMisses, FitError> {
    near_misses(&PairFolds::SEVEN.hold_out(
        trainees,
        |training| refitted(parameters, training),
        see,
    )?)
}

/// What `subset-guessing` pays for some held-out subjects.
fn model_bits<R: Fit>(
    parameters: &EmbeddingParameters,
    trainees: &[Trainee<'_, R>],
) -> Result<Vec<f64>, FitError> {
    let of_fold = |fold: usize| {
        let others = trainees
            .iter()
            .enumerate()
            .filter(|own| own.0 % RANKING_FOLDS != fold);
        let others = Vec::from_iter(others.map(|own| own.1));
        let view = refitted(parameters, &others)?;
        let attacker = SignGuessing::fit(&view, &readings(&others))?;
        let planes = Planes::salted(&view, &[fold as u8; 32]);
        let ranked = trainees
            .iter()
            .skip(fold)
            .step_by(RANKING_FOLDS)
            .take(RANKED);
        ranked
            .map(|own| Ok(attacker.rank_among(&planes, &see(&view, &own.enrolment, &[])?.0)))
            .collect()
    };
    let folds: Vec<Result<Vec<f64>, FitError>> =
        (0..RANKING_FOLDS).into_par_iter().map(of_fold).collect();
    Ok(folds.into_iter().collect::<Result<Vec<_>, _>>()?.concat())
}

impl<R: Fit> Calibrate for SignSettings<R> {
    type Lock = SignLock<R>;

    const DEFAULT_FRR: f64 = if R::IS_FILTERED { 0.02 } else { 0.1 };

    fn calibrate_with(
        &self,
        population: &[&Subject<R>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<SignLock<R>, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples, R::eq)?;
        let some = fitted_on(&trainees);
        tell(progress, 0)?;
        let fitting = Fitting::new(self, &some)?;
        approved(target_frr, |target_frr| {
            let (mut parameters, owners) = fitting.at(target_frr)?;
            tell(progress, 30)?;
            let near_misses = held_out(&parameters, &trainees)?;
            tell(progress, 60)?;
            let findings = Findings {
                near_misses,
                model_bits: model_bits(&parameters, &some)?,
                too_typical: 0.0,
                owners,
                far_skilled: None,
                known_words_bits: None,
                entropy_rate: None,
            };
            parameters.provenance.checked = Some(findings.strength(parameters.budget));
            Ok(findings.approve(lock(parameters)?, &trainees, target_frr))
        })
    }

    fn fit_unchecked(
        &self,
        population: &[&Subject<R>],
        target_frrs: &[f64],
    ) -> Result<Vec<SignLock<R>>, FitError> {
        let fitting = Fitting::new(
            self,
            &fitted_on(&Trainee::all(population, self.enrolment_samples, R::eq)?),
        )?;
        target_frrs
            .iter()
            .map(|&target| lock(fitting.at(target)?.0))
            .collect()
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<R>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<(SignLock<R>, NearMisses), FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples, R::eq)?;
        let (parameters, _) = Fitting::new(self, &fitted_on(&trainees))?.at(target_frr)?;
        tell(progress, 50)?;
        let near_misses = held_out(&parameters, &trainees)?;
        Ok((lock(parameters)?, near_misses))
    }

    fn check(
        &self,
        lock: &SignLock<R>,
        population: &[&Subject<R>],
    ) -> Result<NearMisses, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples, R::eq)?;
        near_misses(&PairFolds::NONE.hold_out(
            &trainees,
            |_| Ok(lock.profile().parameters().clone()),
            see,
        )?)
    }
}

//! Checks and approves a profile for embeddings.

use bkg_core::templates::{EmbeddingParameters, EmbeddingProfile};
use bkg_core::{FeatureVector, FitError, Progress, Subject};
use bkg_metrics::NearMisses;
use rayon::prelude::*;

use super::fitting::{Embeddings, Fitting, refitted};
use super::impostors::{near_misses, see};
use super::{EmbeddingLock, Planes, SignGuessing};
use crate::locks::calibration::{Calibrate, Findings, approved, tell};
use crate::locks::encounters::PairFolds;
use crate::locks::mechanism::DEFAULT_BUDGET;
use crate::locks::trainee::{Trainee, fitted_on};

/// Each fold's attacker learns from all other folds, and is priced on up to so many of its own subjects.
const RANKING_FOLDS: usize = 8;
const RANKED: usize = 4;

/// Fits an [`EmbeddingLock`]'s profile to a population.
///
/// It centres the readings, and damps their widest directions, if that parts held-out owners from strangers. It then takes
/// the largest subsets that meet the target FRR.
#[derive(Clone, Debug)]
pub struct EmbeddingSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment. The default is 5.
    pub enrolment_samples: usize,
    /// How many readings each attempt to open gives. The default is 1.
    pub probes: usize,
    /// The most guesses that a search makes on average, up to 2^26. The default is about 2^25.7.
    pub max_budget: u32,
}

impl Default for EmbeddingSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 5,
            probes: 1,
            max_budget: DEFAULT_BUDGET,
        }
    }
}

impl EmbeddingSettings {
    /// Shorter readings have too few directions for this lock to be the stronger, so they are not offered to it.
    pub const MIN_LEN: usize = 64;

    fn trainees<'a>(
        &self,
        population: &[&'a Subject<FeatureVector>],
    ) -> Result<Vec<Embeddings<'a>>, FitError> {
        Trainee::all(population, self.enrolment_samples, FeatureVector::eq)
    }
}

fn lock(parameters: EmbeddingParameters) -> Result<EmbeddingLock, FitError> {
    Ok(EmbeddingLock::new(EmbeddingProfile::new(parameters)?))
}

fn held_out(
    parameters: &EmbeddingParameters,
    trainees: &[Embeddings<'_>],
) -> Result<NearMisses, FitError> {
    near_misses(&PairFolds::SEVEN.hold_out(
        trainees,
        |training| refitted(parameters, training),
        see,
    )?)
}

/// What `subset-guessing` pays for some held-out subjects.
fn model_bits(
    parameters: &EmbeddingParameters,
    trainees: &[Embeddings<'_>],
) -> Result<Vec<f64>, FitError> {
    let of_fold = |fold: usize| {
        let others = trainees
            .iter()
            .enumerate()
            .filter(|own| own.0 % RANKING_FOLDS != fold);
        let others = Vec::from_iter(others.map(|own| own.1));
        let view = refitted(parameters, &others)?;
        let attacker = SignGuessing::fit(
            &view,
            &Vec::from_iter(others.iter().map(|own| own.genuine().collect())),
        )?;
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

impl Calibrate for EmbeddingSettings {
    type Lock = EmbeddingLock;

    const DEFAULT_FRR: f64 = 0.1;

    fn calibrate_with(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<EmbeddingLock, FitError> {
        let trainees = self.trainees(population)?;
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
        population: &[&Subject<FeatureVector>],
        target_frrs: &[f64],
    ) -> Result<Vec<EmbeddingLock>, FitError> {
        let fitting = Fitting::new(self, &fitted_on(&self.trainees(population)?))?;
        target_frrs
            .iter()
            .map(|&target| lock(fitting.at(target)?.0))
            .collect()
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
        progress: Progress<'_>,
    ) -> Result<(EmbeddingLock, NearMisses), FitError> {
        let trainees = self.trainees(population)?;
        let (parameters, _) = Fitting::new(self, &fitted_on(&trainees))?.at(target_frr)?;
        tell(progress, 50)?;
        let near_misses = held_out(&parameters, &trainees)?;
        Ok((lock(parameters)?, near_misses))
    }

    fn check(
        &self,
        lock: &EmbeddingLock,
        population: &[&Subject<FeatureVector>],
    ) -> Result<NearMisses, FitError> {
        let trainees = self.trainees(population)?;
        near_misses(&PairFolds::NONE.hold_out(
            &trainees,
            |_| Ok(lock.profile().parameters().clone()),
            see,
        )?)
    }
}

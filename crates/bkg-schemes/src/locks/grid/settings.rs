use bkg_core::{FeatureVector, FitError, GridProfile, Provenance, Subject};
use bkg_features::FeatureSet;
use bkg_metrics::{NearMisses, mean};
use nalgebra::DVector;

use super::GridLock;
use super::fitting::Fitted;
use super::geometry::{attacker_bits, mean_position, position};
use super::held_out::HeldOut;
use super::impostors::near_misses;
use super::projection::Projection;
use crate::locks::calibration::{Calibrate, Findings, approved};
use crate::locks::encounters::PairFolds;
use crate::locks::trainee::Trainee;

/// Fits a [`GridLock`]'s profile to a population.
///
/// Features are standardised and bounded, whitened by the shrunk scatter within subjects, and
/// projected on the directions in which subjects, and their forgers, differ most. Inner folds
/// then measure the noise and the spread of people along those directions, on subjects whom the
/// projection has not seen, and pick the narrowest cells whose budget meets the target FRR.
///
/// Fields may be added, so end a literal with `..GridSettings::default()`.
#[derive(Clone, Debug)]
pub struct GridSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment: as many as will enrol.
    pub enrolment_samples: usize,
}

impl Default for GridSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 10,
        }
    }
}

type Trainees<'a> = [Trainee<'a, FeatureVector>];

impl Calibrate for GridSettings {
    type Lock = GridLock;

    const DEFAULT_FRR: f64 = 0.1;

    fn calibrate(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<GridLock, FitError> {
        let trainees = self.trainees(population)?;
        approved(target_frr, |target_frr| {
            let mut fitted = self.fit(&trainees, target_frr)?;
            let (findings, budget) = (findings(&fitted, &trainees)?, fitted.parameters.budget);
            fitted.parameters.provenance.checked = Some(findings.strength(budget));
            let floor = (f64::from(budget).log2(), "the owner's own budget");
            Ok(findings.approve(lock(fitted)?, &trainees, target_frr, floor))
        })
    }

    fn fit_unchecked(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<GridLock, FitError> {
        lock(self.fit(&self.trainees(population)?, target_frr)?)
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<(GridLock, NearMisses), FitError> {
        let trainees = self.trainees(population)?;
        let fitted = self.fit(&trainees, target_frr)?;
        let near_misses = check_fitted(&fitted, &trainees)?;
        Ok((lock(fitted)?, near_misses))
    }

    fn check(
        &self,
        lock: &GridLock,
        population: &[&Subject<FeatureVector>],
    ) -> Result<NearMisses, FitError> {
        let parameters = lock.profile().parameters();
        let see = |(): &(), enrolment: &[FeatureVector], probes: &[&FeatureVector]| {
            let probes = probes
                .iter()
                .map(|probe| Ok(position(parameters, probe)?.to_vec()));
            let probes = probes.collect::<Result<_, FitError>>()?;
            let enrolled =
                mean_position(parameters, enrolment).map_err(|e| FitError::Other(e.into()))?;
            Ok((enrolled.to_vec(), probes))
        };
        let trainees = self.trainees(population)?;
        let folds = PairFolds::NONE.hold_out(&trainees, |_| Ok(()), see)?;
        near_misses(parameters, &folds, &trainees)
    }
}

impl GridSettings {
    fn trainees<'a>(
        &self,
        population: &[&'a Subject<FeatureVector>],
    ) -> Result<Vec<Trainee<'a, FeatureVector>>, FitError> {
        if self.enrolment_samples < GridLock::MIN_READINGS {
            return Err(FitError::Refused(format!(
                "the grid lock enrols at least 3 samples of a subject, and here {} would enrol",
                self.enrolment_samples
            )));
        }
        let trainees = Trainee::all(population, self.enrolment_samples, FeatureVector::eq)?;
        let example = trainees[0].probes[0];
        for trainee in &trainees {
            for reading in trainee.genuine().chain(trainee.forgeries.iter().copied()) {
                reading.values_of(example.set(), example.values().len())?;
            }
        }
        Ok(trainees)
    }

    fn fit(&self, trainees: &Trainees<'_>, target_frr: f64) -> Result<Fitted, FitError> {
        let provenance = Provenance {
            source: self.source.clone(),
            subjects: trainees.len() as u32,
            enrolment_samples: self.enrolment_samples as u32,
            ..Provenance::default()
        };
        Fitted::new(trainees, provenance, target_frr)
    }
}

fn lock(fitted: Fitted) -> Result<GridLock, FitError> {
    Ok(GridLock::new(GridProfile::new(fitted.parameters)?))
}

fn check_fitted(fitted: &Fitted, trainees: &Trainees<'_>) -> Result<NearMisses, FitError> {
    let in_cells = |position: DVector<f64>| (position * fitted.scale).as_slice().to_vec();
    let folds = PairFolds::THIRTY_ONE.hold_out(
        trainees,
        |training| Projection::fit(training, fitted.parameters.directions.len()),
        |projection, enrolment, probes| {
            let probes = probes.iter().map(|probe| in_cells(projection.apply(probe)));
            Ok((
                in_cells(projection.apply_to_mean(enrolment)),
                probes.collect(),
            ))
        },
    )?;
    near_misses(&fitted.parameters, &folds, trainees)
}

fn findings(fitted: &Fitted, trainees: &Trainees<'_>) -> Result<Findings, FitError> {
    let parameters = &fitted.parameters;
    let model_bits =
        |s: &HeldOut| attacker_bits(parameters, (&s.enrolled * fitted.scale).as_slice());
    let forgers_ranks = |subject: &HeldOut| -> Vec<f64> {
        let forgeries = subject.forgeries.iter().enumerate();
        forgeries
            .map(|(grid, forgery)| fitted.rank(subject, forgery, grid))
            .collect()
    };
    let mut forged: Vec<Vec<f64>> = fitted.held_out.iter().map(forgers_ranks).collect();
    forged.retain(|ranks| !ranks.is_empty());
    let accepts = forged
        .iter()
        .flatten()
        .map(|&rank| f64::from(rank <= parameters.budget.into()));
    let far_skilled = (!forged.is_empty()).then(|| mean(accepts));
    let model_bits: Vec<f64> = fitted.held_out.iter().map(model_bits).collect();
    let budget_bits = f64::from(parameters.budget).log2();
    let is_handwriting = FeatureSet::of_tag(&parameters.set).is_some();
    Ok(Findings {
        near_misses: check_fitted(fitted, trainees)?,
        too_typical: mean(model_bits.iter().map(|&bits| f64::from(bits < budget_bits))),
        model_bits,
        owners: fitted.owners,
        far_skilled,
        entropy_rate: None,
        known_words_bits: far_skilled
            .filter(|_| is_handwriting)
            .map(|_| known_words_bits(&forged)),
    })
}

/// A forger knows the words, and more. Searching from n forgeries in turn costs n times their least
/// rank. Nothing tells who is easy to forge, so this is the cost that nine subjects in ten reach.
fn known_words_bits(forged: &[Vec<f64>]) -> f64 {
    let in_turn =
        |ranks: &Vec<f64>| ranks.len() as f64 * ranks.iter().copied().fold(f64::MAX, f64::min);
    let mut costs: Vec<f64> = forged.iter().map(in_turn).collect();
    costs.sort_by(f64::total_cmp);
    costs[costs.len() / 10].log2()
}

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use bkg_core::{FeatureVector, FitError, GridProfile, Subject};
use bkg_features::FeatureSet;
use bkg_metrics::{NearMisses, mean};
use nalgebra::DVector;
use rayon::prelude::*;

use super::GridLock;
use super::attacker::{attacker_bits, locker_counts};
use super::fitting::{Fitted, Material, usual_counts};
use super::geometry::Grids;
use super::held_out::{INNER_FOLDS, Projected, Tick};
use super::impostors::near_misses;
use super::position::{merged, typical_position};
use super::projection::Projection;
use super::upright::upright;
use crate::locks::calibration::{Calibrate, DEFAULT_BUDGET, Findings, Percent, approved, go_on};
use crate::locks::encounters::PairFolds;
use crate::locks::trainee::{Trainee, enough};

/// Fits a [`GridLock`]'s profile to a population.
///
/// Features are standardised and bounded, whitened by the shrunk scatter within subjects, and
/// projected on the directions in which subjects, and their forgers, differ most. Inner folds
/// then measure the noise and the spread of people along those directions, on subjects whom the
/// projection has not seen, and pick the number of directions and the narrowest cells that meet the
/// target FRR within the budget.
///
/// Fields may be added, so end a literal with `..GridSettings::default()`.
#[derive(Clone, Debug)]
pub struct GridSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment: as many as will enrol.
    pub enrolment_samples: usize,
    /// How many readings each attempt to open gives. The default is 1.
    pub probes: usize,
    /// The most guesses in one search, up to 2^26. The default, about 2^25.7, takes about a second.
    pub max_budget: u32,
}

impl Default for GridSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 10,
            probes: 1,
            max_budget: DEFAULT_BUDGET,
        }
    }
}

type Trainees<'a> = [Trainee<'a, FeatureVector>];

impl Calibrate for GridSettings {
    type Lock = GridLock;

    const DEFAULT_FRR: f64 = 0.1;

    fn calibrate_with(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
        progress: Percent<'_>,
    ) -> Result<GridLock, FitError> {
        self.with_trainees(population, |trainees| {
            go_on(progress(0))?;
            let material = Material::new(self, trainees, &ticks(progress, 0..20, INNER_FOLDS))?;
            approved(target_frr, |target_frr| {
                go_on(progress(20))?;
                let mut fitted = material.fitted(target_frr)?;
                let tick = ticks(progress, 30..90, PairFolds::THIRTY_ONE.count());
                let (findings, budget) = (
                    findings(&fitted, trainees, &tick)?,
                    fitted.parameters.budget,
                );
                fitted.parameters.provenance.checked = Some(findings.strength(budget));
                go_on(progress(90))?;
                let floor = (f64::from(budget).log2(), "the owner's own budget");
                Ok(findings.approve(lock(fitted)?, trainees, target_frr, floor))
            })
        })
    }

    fn fit_unchecked(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<GridLock, FitError> {
        self.with_trainees(population, |trainees| {
            lock(Material::new(self, trainees, &|| Ok(()))?.fitted(target_frr)?)
        })
    }

    fn fit_each_unchecked(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frrs: &[f64],
    ) -> Result<Vec<GridLock>, FitError> {
        self.with_trainees(population, |trainees| {
            let material = Material::new(self, trainees, &|| Ok(()))?;
            target_frrs
                .iter()
                .map(|&target| lock(material.fitted(target)?))
                .collect()
        })
    }

    fn fit_and_check(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
        progress: Percent<'_>,
    ) -> Result<(GridLock, NearMisses), FitError> {
        self.with_trainees(population, |trainees| {
            let material = Material::new(self, trainees, &ticks(progress, 0..20, INNER_FOLDS))?;
            let fitted = material.fitted(target_frr)?;
            let near_misses = check_fitted(
                &fitted,
                trainees,
                &ticks(progress, 25..85, PairFolds::THIRTY_ONE.count()),
            )?;
            Ok((lock(fitted)?, near_misses))
        })
    }

    fn check(
        &self,
        lock: &GridLock,
        population: &[&Subject<FeatureVector>],
    ) -> Result<NearMisses, FitError> {
        let parameters = lock.profile().parameters();
        let place = |reading: &FeatureVector| Ok(typical_position(parameters, reading)?.to_vec());
        let see = |(): &(), enrolment: &[FeatureVector], probes: &[&FeatureVector]| {
            let enrolled = merged(
                &parameters.set,
                &parameters.standards,
                &enrolment.iter().collect::<Vec<_>>(),
            )?;
            Ok((
                place(&enrolled)?,
                probes
                    .iter()
                    .copied()
                    .map(place)
                    .collect::<Result<_, FitError>>()?,
            ))
        };
        let trainees = self.trainees(population)?;
        let folds = PairFolds::NONE.hold_out(&trainees, |_| Ok(()), see)?;
        near_misses(parameters, &folds, &trainees)
    }
}

impl GridSettings {
    /// The first step of fitting: up to `count` directions, strongest first, each as a weight for every
    /// feature's bounded z-score.
    ///
    /// # Errors
    ///
    /// As [`fit_unchecked`](Calibrate::fit_unchecked).
    pub fn directions(
        &self,
        population: &[&Subject<FeatureVector>],
        count: usize,
    ) -> Result<Vec<Vec<f64>>, FitError> {
        self.with_trainees(population, |trainees| {
            let count = count.clamp(1, trainees[0].probes[0].values().len());
            let weights = Projection::fit(&enough(trainees), count)?.weights;
            Ok(weights
                .row_iter()
                .map(|row| row.iter().copied().collect())
                .collect())
        })
    }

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
        let mut readings = population
            .iter()
            .flat_map(|s| s.genuine.iter().chain(&s.forgeries))
            .peekable();
        if let Some(&example) = readings.peek() {
            let views = readings.flat_map(|reading| [reading].into_iter().chain(reading.mirror()));
            for reading in views.flat_map(|view| [view].into_iter().chain(view.turned())) {
                // An earlier version's values would pass this check, and fitting does not read those.
                reading.values_of(example.set(), example.values().len())?;
                example.values_of(reading.set(), reading.values().len())?;
            }
        }
        Trainee::all(population, self.enrolment_samples, FeatureVector::eq)
    }

    /// Runs `work` on the trainees, with y pointing one way in all of them.
    fn with_trainees<T>(
        &self,
        population: &[&Subject<FeatureVector>],
        work: impl FnOnce(&Trainees<'_>) -> Result<T, FitError>,
    ) -> Result<T, FitError> {
        let as_given = self.trainees(population)?;
        match upright(population) {
            Some(upright) => work(&self.trainees(&upright.iter().collect::<Vec<_>>())?),
            None => work(&as_given),
        }
    }
}

/// Moves `progress` through `percents` in so many even `steps`.
fn ticks(
    progress: Percent<'_>,
    percents: Range<usize>,
    steps: usize,
) -> impl Fn() -> Result<(), FitError> + Sync {
    let done = AtomicUsize::new(0);
    move || {
        go_on(progress(
            percents.start + percents.len() * done.fetch_add(1, Ordering::Relaxed) / steps,
        ))
    }
}

fn lock(fitted: Fitted<'_>) -> Result<GridLock, FitError> {
    Ok(GridLock::new(GridProfile::new(fitted.parameters)?))
}

fn check_fitted(
    fitted: &Fitted<'_>,
    trainees: &Trainees<'_>,
    tick: Tick<'_>,
) -> Result<NearMisses, FitError> {
    let in_cells = |position: DVector<f64>| fitted.in_cells(&position);
    let folds = PairFolds::THIRTY_ONE.hold_out(
        trainees,
        |training| {
            tick().and_then(|()| Projection::fit(training, fitted.parameters.directions.len()))
        },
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

fn findings(
    fitted: &Fitted<'_>,
    trainees: &Trainees<'_>,
    tick: Tick<'_>,
) -> Result<Findings, FitError> {
    let parameters = &fitted.parameters;
    let model_bits =
        |s: &Projected| attacker_bits(parameters, &fitted.in_cells(&s.enrolled), f64::INFINITY);
    let counts = usual_counts(parameters);
    // Whether each forgery gets in, and the cells that it takes on the cheapest number of grids.
    let forgers = |(number, subject): (usize, &Projected)| -> (Vec<bool>, Vec<f64>) {
        let grids = Grids::trial(parameters, number);
        let cells = grids.cells(&fitted.in_cells(&subject.enrolled));
        let outcome = |forgery| {
            let centre = grids.centre(&fitted.in_cells(forgery));
            let rank = |count: usize| {
                let cost =
                    grids.least_cost(&centre, &cells[..count * centre.len()], counts.len())?;
                Some((count as f64 * counts[cost]).max(1.0))
            };
            let ranks = locker_counts(grids.shifts().len()).filter_map(rank);
            (
                grids.reaches(&centre, &cells),
                ranks.fold(f64::MAX, f64::min),
            )
        };
        subject.forgeries.iter().map(outcome).unzip()
    };
    let (accepts, mut forged): (Vec<_>, Vec<_>) =
        fitted.held_out.iter().enumerate().map(forgers).unzip();
    forged.retain(|ranks| !ranks.is_empty());
    let accepts = accepts.concat().into_iter().map(f64::from);
    let far_skilled = (!forged.is_empty()).then(|| mean(accepts));
    let model_bits: Vec<f64> = fitted.held_out.par_iter().map(model_bits).collect();
    let budget_bits = f64::from(parameters.budget).log2();
    let is_handwriting = FeatureSet::of_tag(&parameters.set).is_some();
    Ok(Findings {
        near_misses: check_fitted(fitted, trainees, tick)?,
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

//! The grid lock, and searches of its cells.

use std::sync::Arc;

use bkg_core::{Direction, FeatureVector, GridTemplate, KeyElements, Subject};
use bkg_features::FeatureSet;
use bkg_metrics::{GaussianModel, GuessOrder, IndependentModel};
use bkg_schemes::analysis::Grid;
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded};
use nalgebra::DMatrix;
use statrs::function::erf::erfc;

use super::{Setup, explain};
use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::built_in::statistics::shrunk_covariance;
use crate::{
    Adversary, Attack, AuditError, Enrolled, Guesses, Member, Population, Prediction, Predictor,
    Profile, Protocol, SchemeReport,
};
use crate::{InTurn, inapplicable};
use bkg_metrics::{column_means, mean};

pub(in crate::built_in) const GRID_LOCK: BuiltIn = BuiltIn {
    name: "grid-lock",
    takes: FEATURE_VECTORS,
    audit,
};

type Locked = Guarded<GridLock>;
type Known<'a> = &'a Population<'a, Locked>;

fn audit(job: &Job<'_>) -> Result<SchemeReport, AuditError> {
    let given = match job.profile {
        Some(Profile::Grid(profile)) => Some(profile),
        _ => None,
    };
    let subjects = match given.and_then(|profile| FeatureSet::of_tag(&profile.parameters().set)) {
        Some((set, channels)) => job.samples.feature_vectors_with(set, channels)?,
        None => job
            .samples
            .feature_vectors(job.set.unwrap_or(FeatureSet::Motion))?,
    };
    let size = enrolment_size(job.protocol, &subjects);
    let settings = GridSettings {
        source: String::new(),
        enrolment_samples: size,
    };
    let target_frr = job.protocol.target_frr.unwrap_or(GridSettings::DEFAULT_FRR);
    let lock = given.cloned().map(GridLock::new);
    let Setup {
        audit, unchecked, ..
    } = Setup::new(settings, lock, &subjects, size, target_frr, job)?;
    let mut audit = audit.scoring_elements().predicting(by_counting);
    if unchecked.is_none() {
        let origin = given.map_or(Origin::FittedOnPopulation, |_| Origin::Elsewhere);
        audit = audit
            .adversary(BestFirst(origin))
            .adversary(ForgerySearch(origin));
    }
    let mut report = audit.run(&subjects, job.protocol, job.progress)?;
    let budget_bits = report.honest_work_bits.unwrap_or(0.0);
    explain(&mut report, job, unchecked, budget_bits);
    Ok(report)
}

/// The usual number, but the grid lock takes no fewer than three.
pub(in crate::built_in) fn enrolment_size<R>(
    protocol: &Protocol,
    subjects: &[Subject<R>],
) -> usize {
    let usual = protocol.enrolment_size(subjects, None);
    protocol.enroll.unwrap_or(usual.max(GridLock::MIN_READINGS))
}

/// Where the lock's profile came from. The people whom it was fitted on look unusually far apart
/// under it, so an attacker can learn less from them.
#[derive(Clone, Copy)]
enum Origin {
    FittedOnPopulation,
    Elsewhere,
}

/// A probe opens the lock exactly when the cells that cost no more than the enrolled one fit in
/// the budget.
fn by_counting<'a>(
    lock: &'a Locked,
    readings: &'a [FeatureVector],
    enrolled: &'a Enrolled<Locked>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let (cell, grid) = (
        lock.enrolled_elements(readings, enrolled)?,
        Grid::of(&enrolled.template),
    );
    let predict = move |probe: &&FeatureVector| {
        let needed = grid.budget_needed(probe, &cell).unwrap_or(f64::INFINITY);
        Prediction {
            accepted: needed <= 1.0,
            closeness: -needed.ln().abs(),
        }
    };
    Ok(Box::new(move |probes| {
        Ok(probes.iter().map(&predict).collect())
    }))
}

/// Tries cells in order of probability under a Gaussian of the population, with a share of the
/// training subjects' correlations.
struct BestFirst(Origin);

const CORRELATION_SHRINKAGE: f64 = 0.6;

impl Adversary<Locked> for BestFirst {
    fn name(&self) -> &'static str {
        "best-first"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let centres = centres(known);
        let covariance = shrunk_covariance(&centres, CORRELATION_SHRINKAGE);
        let Crowd { middle, spreads } = Crowd::new(known, self.0);
        let rescaled = DMatrix::from_fn(spreads.len(), spreads.len(), |a, b| {
            let entry = |a: usize, b: usize| covariance.get((a, b)).copied().unwrap_or(0.0);
            let correlation =
                entry(a, b) / (entry(a, a) * entry(b, b)).sqrt().max(f64::MIN_POSITIVE);
            // A cell's own width adds the variance of a uniform distribution.
            if a == b {
                spreads[a].powi(2) + 1.0 / 12.0
            } else {
                correlation * spreads[a] * spreads[b]
            }
        });
        Ok(Box::new(move |clues| {
            let grid = Grid::of(clues.template);
            let axes = grid.shifts().iter().zip(&middle);
            let mean: Vec<f64> = axes.map(|(shift, middle)| middle + shift - 0.5).collect();
            Ok(Guesses::Elements(Arc::new(GaussianModel::new(
                &mean,
                rescaled.as_slice(),
            )?)))
        }))
    }
}

/// Searches outwards from the mean of the forgeries on every other guess, and from each forgery
/// in turn on the rest. It weighs a forgery against the population by how far forgeries miss.
struct ForgerySearch(Origin);

impl Adversary<Locked> for ForgerySearch {
    fn name(&self) -> &'static str {
        "forgery-search"
    }

    fn uses_forgeries(&self) -> bool {
        true
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let (mut single_misses, mut mean_misses) = (Vec::new(), Vec::new());
        for member in known
            .members()
            .filter(|member| !member.subject.forgeries.is_empty())
        {
            let template = &member.enrolled.template;
            let own = column_means(&positions(template, member.enrolment));
            let miss =
                |forged: &Vec<f64>| mean(forged.iter().zip(&own).map(|(a, b)| (a - b).powi(2)));
            let forged = positions(template, &member.subject.forgeries);
            single_misses.extend(forged.iter().map(miss));
            mean_misses.push(miss(&column_means(&forged)));
        }
        if mean_misses.is_empty() {
            return Ok(inapplicable("no training subject has forgeries"));
        }
        let discount = match self.0 {
            Origin::FittedOnPopulation => MISS_DISCOUNT,
            Origin::Elsewhere => 1.0,
        };
        let [single_miss, mean_miss] =
            [single_misses, mean_misses].map(|misses| mean(misses) * discount);
        let crowd = Crowd::new(known, self.0);
        Ok(Box::new(move |clues| {
            let (grid, forged) = (
                Grid::of(clues.template),
                positions(clues.template, clues.forgeries),
            );
            let from = |position: &[f64], miss| around(position, miss, &crowd, grid.shifts());
            let singles = forged.iter().map(|position| from(position, single_miss));
            let singles = Box::new(InTurn(singles.collect::<Result<_, _>>()?));
            Ok(Guesses::Elements(Arc::new(InTurn(vec![
                from(&column_means(&forged), mean_miss)?,
                singles,
            ]))))
        }))
    }
}

/// A profile is fitted to set its own forgeries apart, so new ones miss by less. This is about the
/// value at which the attack is strongest on SVC2004.
const MISS_DISCOUNT: f64 = 0.2;

/// The posterior over cells, given a forgery at `position` that misses with variance `miss`.
fn around(
    position: &[f64],
    miss: f64,
    crowd: &Crowd,
    shifts: &[f64],
) -> Result<Box<dyn GuessOrder>, AuditError> {
    let axis = |axis: usize| {
        let (middle, variance) = (crowd.middle[axis], crowd.spreads[axis].powi(2));
        let trust = variance / (variance + miss);
        let centre = middle + trust * (position[axis] - middle) + shifts[axis];
        let deviation = (trust * miss).sqrt().max(0.05);
        let tail = |distance: f64| erfc(distance / deviation / std::f64::consts::SQRT_2);
        let weighted = |step: i64| {
            let cell = (centre.floor() as i64).saturating_add(step);
            let distance = (cell as f64 + 0.5 - centre).abs();
            (
                cell,
                (tail(distance - 0.5) - tail(distance + 0.5)).max(1e-12),
            )
        };
        (-4..=4).map(weighted).collect()
    };
    let axes = (0..position.len()).map(axis);
    Ok(Box::new(IndependentModel::from_weights(axes.collect())?))
}

fn positions(template: &GridTemplate, readings: &[FeatureVector]) -> Vec<Vec<f64>> {
    let grid = Grid::of(template);
    readings
        .iter()
        .flat_map(|reading| grid.position(reading))
        .map(|position| position.to_vec())
        .collect()
}

/// Each training subject's mean position.
fn centres(known: Known<'_>) -> Vec<Vec<f64>> {
    let own =
        |member: Member<'_, Locked>| positions(&member.enrolled.template, &member.subject.genuine);
    known
        .members()
        .map(|member| column_means(&own(member)))
        .collect()
}

/// Where people lie along each direction.
struct Crowd {
    middle: Vec<f64>,
    spreads: Vec<f64>,
}

/// The profile's own figures count for as much as this many of the subjects at hand.
const PRIOR_SUBJECTS: f64 = 3.0;

impl Crowd {
    /// The profile says what it measured on held-out subjects. Subjects whom it has never seen can
    /// correct that.
    fn new(known: Known<'_>, origin: Origin) -> Self {
        let centres = match origin {
            Origin::FittedOnPopulation => Vec::new(),
            Origin::Elsewhere => centres(known),
        };
        let weight = centres.len() as f64 + PRIOR_SUBJECTS;
        let axis = |(axis, direction): (usize, &Direction)| {
            let values = || centres.iter().map(|centre| centre[axis]);
            let middle = values().sum::<f64>() / weight;
            let squares: f64 = values().map(|value| (value - middle).powi(2)).sum();
            let prior = PRIOR_SUBJECTS * f64::from(direction.spread).powi(2);
            (middle, ((squares + prior) / weight).sqrt())
        };
        let directions = &known.scheme().lock().profile().parameters().directions;
        let (middle, spreads) = directions.iter().enumerate().map(axis).unzip();
        Self { middle, spreads }
    }
}

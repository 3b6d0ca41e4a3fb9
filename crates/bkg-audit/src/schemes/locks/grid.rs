//! The grid lock, and searches of its cells.

use std::sync::Arc;

use bkg_core::{FeatureVector, GridTemplate, KeyElements, LockProfile};
use bkg_features::FeatureSet;
use bkg_metrics::{GaussianModel, GuessOrder, IndependentModel};
use bkg_schemes::analysis::Grid;
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded};
use nalgebra::DMatrix;
use statrs::function::erf::erfc;

use super::{KnownSecret, explain};
use crate::attack::{InTurn, inapplicable};
use crate::schemes::{BuiltIn, FEATURE_VECTORS, Job};
use crate::statistics::{column_means, mean, shrunk_covariance};
use crate::{
    Adversary, Attack, Audit, AuditError, Enrolled, Guesses, Population, Prediction, Predictor,
    SchemeReport,
};

pub(in crate::schemes) const GRID_LOCK: BuiltIn = BuiltIn {
    name: "grid-lock",
    takes: FEATURE_VECTORS,
    audit,
};

type Locked = Guarded<GridLock>;
type Known<'a> = &'a Population<'a, Locked>;

fn audit(job: &Job<'_>) -> Result<SchemeReport, AuditError> {
    let subjects = job
        .samples
        .feature_vectors(job.set.unwrap_or(FeatureSet::Motion))?;
    let settings = GridSettings {
        source: String::new(),
        enrolment_samples: job.protocol.enrolment_size(&subjects, None),
    };
    let mut report = Audit::fitted(GRID_LOCK.name, KnownSecret(settings))
        .scoring_elements()
        .predicting(by_counting)
        .honest_work(|_, template| template.profile().budget().into())
        .adversary(BestFirst)
        .adversary(ForgerySearch)
        .run(&subjects, job.protocol, job.progress)?;
    let budget_bits = report.honest_work_bits.unwrap_or(0.0);
    explain(
        &mut report,
        job.protocol.target_frr.unwrap_or(GridSettings::DEFAULT_FRR),
        budget_bits,
    );
    Ok(report)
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

/// Tries cells in order of probability under a Gaussian of the population.
///
/// The directions were chosen to spread the training subjects, so their own covariance would make
/// a weak attacker. It takes the variances that the profile measured on held-out subjects, and
/// only a share of the training subjects' correlations.
struct BestFirst;

const CORRELATION_SHRINKAGE: f64 = 0.6;

impl Adversary<Locked> for BestFirst {
    fn name(&self) -> &'static str {
        "best-first"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let centres = known
            .members()
            .map(|m| column_means(&positions(&m.enrolled.template, &m.subject.genuine)));
        let centres: Vec<_> = centres.collect();
        let covariance = shrunk_covariance(&centres, CORRELATION_SHRINKAGE);
        let spreads = spreads(known);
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
            let mean: Vec<f64> = Grid::of(clues.template)
                .shifts()
                .iter()
                .map(|shift| shift - 0.5)
                .collect();
            Ok(Guesses::Elements(Arc::new(GaussianModel::new(
                &mean,
                rescaled.as_slice(),
            )?)))
        }))
    }
}

/// Searches outwards from the mean of the forgeries on every other guess, and from each forgery
/// in turn on the rest. It weighs a forgery against the population by how far forgeries miss.
struct ForgerySearch;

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
        // The profile was fitted to set these very forgeries apart, so new ones miss by less.
        let [single_miss, mean_miss] =
            [single_misses, mean_misses].map(|misses| mean(misses) * MISS_DISCOUNT);
        let spreads = spreads(known);
        Ok(Box::new(move |clues| {
            let (grid, forged) = (
                Grid::of(clues.template),
                positions(clues.template, clues.forgeries),
            );
            let from = |position: &[f64], miss| around(position, miss, &spreads, grid.shifts());
            let singles = forged.iter().map(|position| from(position, single_miss));
            let singles = Box::new(InTurn(singles.collect::<Result<_, _>>()?));
            Ok(Guesses::Elements(Arc::new(InTurn(vec![
                from(&column_means(&forged), mean_miss)?,
                singles,
            ]))))
        }))
    }
}

/// About the value at which the attack is strongest on SVC2004.
const MISS_DISCOUNT: f64 = 0.2;

/// The posterior over cells, given a forgery at `position` that misses with variance `miss`.
fn around(
    position: &[f64],
    miss: f64,
    spreads: &[f64],
    shifts: &[f64],
) -> Result<Box<dyn GuessOrder>, AuditError> {
    let axis = |((forged, spread), shift): ((&f64, &f64), &f64)| {
        let trust = spread.powi(2) / (spread.powi(2) + miss);
        let (centre, deviation) = (trust * forged + shift, (trust * miss).sqrt().max(0.05));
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
    let axes = position.iter().zip(spreads).zip(shifts).map(axis);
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

fn spreads(known: Known<'_>) -> Vec<f64> {
    let directions = &known.scheme().lock().profile().parameters().directions;
    directions
        .iter()
        .map(|direction| direction.spread.into())
        .collect()
}

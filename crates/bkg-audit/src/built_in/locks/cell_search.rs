//! Searches of a grid lock's cells.

use bkg_core::templates::{Direction, GridTemplate};
use bkg_features::Views;
use bkg_metrics::{GaussianModel, GuessOrder, IndependentModel, column_means, mean};
use bkg_schemes::analysis::Grids;
use bkg_schemes::{GridLock, Guarded};
use nalgebra::{DMatrix, DVector};
use statrs::function::erf::erfc;

use crate::built_in::statistics::shrunk_covariance;
use crate::{
    Adversary, Attack, AuditError, Forger, Guesses, InTurn, LockerSearch, Member, Population,
    Practice, inapplicable,
};

type Locked = Guarded<GridLock>;
type Known<'a> = &'a Population<'a, Locked>;

/// Where the lock's profile came from. The people whom it was fitted on look unusually far apart
/// under it, so an attacker can learn less from them.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    FittedOnPopulation,
    Elsewhere,
}

/// Tries cells in order of probability under a Gaussian of the population, with a share of the
/// training subjects' correlations.
pub(super) struct BestFirst(pub(super) Origin);

const CORRELATION_SHRINKAGE: f64 = 0.6;

impl Adversary<Locked> for BestFirst {
    fn name(&self) -> &'static str {
        "best-first"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let covariance = shrunk_covariance(&centres(known), CORRELATION_SHRINKAGE);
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
        let Some(precision) = rescaled.clone().try_inverse() else {
            return Ok(inapplicable("the population has no spread"));
        };
        Ok(Box::new(move |clues| {
            Ok(Guesses::InLockers(vec![Box::new(Correlated {
                laid: Laid::new(clues.template, &middle, &spreads),
                middle: middle.clone(),
                covariance: rescaled.clone(),
                precision: precision.clone(),
            })]))
        }))
    }
}

/// A template's grids, as a search takes them.
struct Laid {
    shifts: Vec<Vec<f64>>,
    easiest_first: Vec<usize>,
}

impl Laid {
    fn new(template: &GridTemplate, centre: &[f64], deviations: &[f64]) -> Self {
        let grids = Grids::of(template);
        Self {
            shifts: grids.shifts().map(<[f64]>::to_vec).collect(),
            easiest_first: grids.easiest_first(centre, deviations),
        }
    }

    /// `position` in a grid's coordinates, in which a cell's middle is a whole number.
    fn place(&self, grid: usize, position: &[f64]) -> impl Iterator<Item = f64> {
        position
            .iter()
            .zip(&self.shifts[grid])
            .map(|(z, shift)| z + shift - 0.5)
    }
}

struct Correlated {
    laid: Laid,
    middle: Vec<f64>,
    covariance: DMatrix<f64>,
    precision: DMatrix<f64>,
}

impl LockerSearch for Correlated {
    fn lockers(&self) -> Vec<usize> {
        self.laid.easiest_first.clone()
    }

    fn order(&self, grid: usize) -> Result<Box<dyn GuessOrder>, AuditError> {
        let mean: Vec<f64> = self.laid.place(grid, &self.middle).collect();
        Ok(Box::new(GaussianModel::new(
            &mean,
            self.covariance.as_slice(),
        )?))
    }

    fn surprise(&self, grid: usize, cell: &[i64]) -> f64 {
        let offsets = self
            .laid
            .place(grid, &self.middle)
            .zip(cell)
            .map(|(mean, &own)| own as f64 - mean);
        let offsets = DVector::from_iterator(self.middle.len(), offsets);
        offsets.dot(&(&self.precision * &offsets))
    }
}

/// Searches outwards from the mean of the forgeries on every other guess, and from each forgery
/// in turn on the rest. It weighs a forgery against the population by how far forgeries miss.
pub(super) struct ForgerySearch<F>(pub(super) F, pub(super) Origin);

impl<F: Forger<Locked>> Adversary<Locked> for ForgerySearch<F> {
    fn name(&self) -> &'static str {
        F::NAME
    }

    fn uses_forgeries(&self) -> bool {
        !F::USES_PICTURE
    }

    fn uses_picture(&self) -> bool {
        F::USES_PICTURE
    }

    fn prepare<'a>(&'a self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let Practice { forged, forge } = match self.0.practise(known) {
            Ok(practice) => practice,
            Err(reason) => return Ok(inapplicable(reason)),
        };
        let (mut single_misses, mut mean_misses) = (Vec::new(), Vec::new());
        for (member, forgeries) in forged {
            let template = &member.enrolled.template;
            let own = column_means(&positions(template, member.enrolment));
            let miss =
                |forged: &Vec<f64>| mean(forged.iter().zip(&own).map(|(a, b)| (a - b).powi(2)));
            let forged = positions(template, &forgeries);
            single_misses.extend(forged.iter().map(miss));
            mean_misses.push(miss(&column_means(&forged)));
        }
        let discount = match self.1 {
            Origin::FittedOnPopulation => MISS_DISCOUNT,
            Origin::Elsewhere => 1.0,
        };
        let [single_miss, mean_miss] =
            [single_misses, mean_misses].map(|misses| mean(misses) * discount);
        let crowd = Crowd::new(known, self.1);
        Ok(Box::new(move |clues| {
            let forged = positions(clues.template, &forge(&clues));
            if forged.is_empty() {
                return Ok(Guesses::Inapplicable("the target cannot be forged".into()));
            }
            let around = |positions: &[Vec<f64>], miss| -> Box<dyn LockerSearch> {
                Box::new(Around::new(clues.template, positions, miss, &crowd))
            };
            let mut searches = vec![around(&[column_means(&forged)], mean_miss)];
            searches.extend((forged.len() > 1).then(|| around(&forged, single_miss)));
            Ok(Guesses::InLockers(searches))
        }))
    }
}

/// A profile is fitted to set its own subjects and their forgeries apart, so new forgeries miss by
/// less. This is about the value at which the attack is strongest on SVC2004.
const MISS_DISCOUNT: f64 = 0.2;

/// The posterior over positions, given each of some forgeries in turn.
struct Around {
    laid: Laid,
    centres: Vec<Vec<f64>>,
    deviations: Vec<f64>,
}

impl Around {
    /// Forgeries miss with variance `miss`.
    fn new(template: &GridTemplate, forged: &[Vec<f64>], miss: f64, crowd: &Crowd) -> Self {
        let trusts: Vec<f64> = crowd
            .spreads
            .iter()
            .map(|spread| spread.powi(2) / (spread.powi(2) + miss))
            .collect();
        let centre = |position: &Vec<f64>| {
            let axes = position.iter().zip(&crowd.middle).zip(&trusts);
            axes.map(|((z, middle), trust)| middle + trust * (z - middle))
                .collect()
        };
        let centres: Vec<Vec<f64>> = forged.iter().map(centre).collect();
        let deviations: Vec<f64> = trusts
            .iter()
            .map(|trust| (trust * miss).sqrt().max(0.05))
            .collect();
        Self {
            laid: Laid::new(template, &column_means(&centres), &deviations),
            centres,
            deviations,
        }
    }
}

/// Twice the chance of `cell`, for a position that is normal about `centre`.
fn weight((centre, deviation): (f64, &f64), cell: i64) -> f64 {
    let tail = |distance: f64| erfc(distance / deviation / std::f64::consts::SQRT_2);
    let distance = (cell as f64 - centre).abs();
    (tail(distance - 0.5) - tail(distance + 0.5)).max(1e-12)
}

impl LockerSearch for Around {
    fn lockers(&self) -> Vec<usize> {
        self.laid.easiest_first.clone()
    }

    fn order(&self, grid: usize) -> Result<Box<dyn GuessOrder>, AuditError> {
        let cells = |axis: (f64, &f64)| {
            let near = (-4..=4).map(|step| (axis.0.round() as i64).saturating_add(step));
            near.map(|cell| (cell, weight(axis, cell))).collect()
        };
        let order = |centre: &Vec<f64>| -> Result<Box<dyn GuessOrder>, AuditError> {
            let axes = self.laid.place(grid, centre).zip(&self.deviations);
            Ok(Box::new(IndependentModel::from_weights(
                axes.map(cells).collect(),
            )?))
        };
        Ok(Box::new(InTurn(
            self.centres.iter().map(order).collect::<Result<_, _>>()?,
        )))
    }

    fn surprise(&self, grid: usize, cell: &[i64]) -> f64 {
        let nats = |centre: &Vec<f64>| -> f64 {
            let axes = self.laid.place(grid, centre).zip(&self.deviations);
            axes.zip(cell)
                .map(|(axis, &own)| -weight(axis, own).ln())
                .sum()
        };
        self.centres.iter().map(nats).fold(f64::INFINITY, f64::min)
    }
}

fn positions(template: &GridTemplate, readings: &[Views]) -> Vec<Vec<f64>> {
    let grids = Grids::of(template);
    readings
        .iter()
        .flat_map(|reading| grids.position(reading))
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

//! Chooses a grid lock's cell width and budget.

use bkg_core::{
    Direction, FeatureVector, FitError, GridParameters, GridProfile, MAX_BUDGET, Provenance,
    RejectRate,
};
use bkg_metrics::mean;
use nalgebra::DVector;

use super::cells::nats;
use super::geometry::Grid;
use super::held_out::{HeldOut, hold_out, noise, spanned_directions, spreads};
use super::projection::Projection;
use crate::locks::calibration::OwnerTrials;
use crate::locks::trainee::Trainee;

const DIRECTIONS: usize = 24;
/// Cell widths to try, in quarters of the noise deviation.
const WIDTHS: std::ops::RangeInclusive<u8> = 12..=32;
/// The scale of the logistic noise model, in noise deviations.
const NOISE_SCALE: f64 = 0.45;
/// The share of a probe's noise variance that pulling it towards the mean can undo.
const PULL: f64 = 0.7;
/// The owner's costs are −ln(probability) in these steps.
const STEPS_PER_NAT: f64 = 8.0;
/// The cost table ends at this distance, in half cells.
const REACH_HALF_CELLS: usize = 7;
const MIN_BUDGET: f64 = 1024.0;
/// Each subject's probes are ranked on this many grids, or on one in a large population.
const GRIDS: usize = 8;
const ENOUGH_TRIALS: usize = 3000;
/// Enrolment allows this many times the strangeness of the strangest held-out subject.
const STRANGENESS_MARGIN: f64 = 1.5;
/// Measured RMS z-scores: at most 1.5 for held-out writers, and at least 2.8 for lines and dots.
const LEAST_MAX_STRANGENESS: f64 = 2.5;

/// A profile, and the held-out subjects that chose it.
pub(super) struct Fitted {
    pub(super) parameters: GridParameters,
    pub(super) held_out: Vec<HeldOut>,
    /// Turns a projection's unit into cell widths.
    pub(super) scale: f64,
    pub(super) owners: OwnerTrials,
}

impl Fitted {
    /// Takes the narrowest cells for which some budget meets `target_frr`, and the least such budget.
    /// All readings are of one set.
    pub(super) fn new(
        trainees: &[Trainee<'_, FeatureVector>],
        provenance: Provenance,
        target_frr: f64,
    ) -> Result<Self, FitError> {
        RejectRate::new(target_frr)?;
        let example = trainees[0].probes[0];
        let directions = DIRECTIONS
            .min(example.values().len())
            .min(spanned_directions(trainees.len()));
        let projection = Projection::fit(&trainees.iter().collect::<Vec<_>>(), directions)?;
        let held_out = hold_out(trainees, directions)?;
        let spreads = spreads(&held_out);
        let noise = noise(&held_out, &spreads);
        let strangest = held_out.iter().map(|s| s.strangeness).fold(0.0, f64::max);
        let mut fitted = Self {
            parameters: GridParameters {
                set: example.set().into(),
                standards: projection.standards.clone(),
                directions: Vec::new(),
                costs: Vec::new(),
                budget: MAX_BUDGET,
                max_strangeness: (STRANGENESS_MARGIN * strangest).clamp(LEAST_MAX_STRANGENESS, 1e30)
                    as f32,
                provenance,
            },
            held_out,
            scale: 0.0,
            owners: OwnerTrials::default(),
        };
        for width in WIDTHS.map(|quarters| f64::from(quarters) / 4.0) {
            fitted.scale = 1.0 / (noise * width);
            let axes = spreads.iter().enumerate();
            let axes = axes.map(|(number, &spread)| {
                direction(&projection, number, spread, noise, fitted.scale)
            });
            fitted.parameters.directions = axes.collect();
            fitted.parameters.costs = cost_table(NOISE_SCALE / width);
            fitted.choose_budget(target_frr);
            if fitted.owners.frr <= target_frr {
                break;
            }
        }
        fitted.owners.record(&mut fitted.parameters.provenance);
        Ok(fitted)
    }

    /// The cells that a search from `reading` tries to reach `subject`'s, on one trial grid.
    pub(super) fn rank(&self, subject: &HeldOut, reading: &DVector<f64>, grid: usize) -> f64 {
        let (enrolled, reading) = (&subject.enrolled * self.scale, reading * self.scale);
        Grid::trial(&self.parameters, grid).rank(reading.as_slice(), enrolled.as_slice())
    }

    /// The budget is the rank that all but `target_frr` of the owners' probes stay within.
    fn choose_budget(&mut self, target_frr: f64) {
        let probes = self
            .held_out
            .iter()
            .flat_map(|s| s.probes.iter().map(move |probe| (s, probe)));
        let count = probes.clone().count();
        let grids = ENOUGH_TRIALS.div_ceil(count).min(GRIDS);
        let trials = probes
            .flat_map(|trial| std::iter::repeat_n(trial, grids))
            .enumerate();
        let mut ranks: Vec<f64> = trials
            .map(|(grid, (s, probe))| self.rank(s, probe, grid))
            .collect();
        ranks.sort_by(f64::total_cmp);
        let allowed_misses = (target_frr * ranks.len() as f64) as usize;
        let budget = ranks[ranks.len() - 1 - allowed_misses].clamp(MIN_BUDGET, MAX_BUDGET.into());
        self.parameters.budget = budget as u32;
        self.owners = OwnerTrials {
            count,
            frr: mean(ranks.iter().map(|&rank| f64::from(rank > budget))),
        };
    }
}

/// `pull = 1 − PULL · noise² / (noise² + spread²)`: a probe far from the mean is partly there by chance.
fn direction(
    projection: &Projection,
    number: usize,
    spread: f64,
    noise: f64,
    scale: f64,
) -> Direction {
    let weights = projection.weights.row(number);
    Direction {
        weights: weights.iter().map(|w| (w * scale) as f32).collect(),
        offset: (projection.offsets[number] * scale) as f32,
        pull: (1.0 - PULL / (1.0 + (spread / noise).powi(2))) as f32,
        spread: (spread * scale) as f32,
        trial_shifts: blake3::hash(&[number as u8]).into(),
    }
}

/// Costs for logistic noise of `scale` cells, out to the table's reach or to the most that a byte holds.
fn cost_table(scale: f64) -> Vec<u8> {
    let tail = |distance: f64| 1.0 / (1.0 + libm::exp(distance / scale));
    let steps = 0..=REACH_HALF_CELLS * GridProfile::COST_STEPS / 2;
    let distances = steps.map(|step| step as f64 / GridProfile::COST_STEPS as f64);
    let costs = distances.map(|distance| libm::round(STEPS_PER_NAT * nats(distance, tail)));
    costs
        .map_while(|cost| u8::try_from(cost as u32).ok())
        .collect()
}

use bkg_core::{
    Direction, FeatureVector, FitError, GridParameters, GridProfile, MAX_BUDGET, Provenance,
    Subject,
};
use nalgebra::DVector;

use super::GridLock;
use super::cells::nats;
use super::geometry::{Grid, attacker_bits, strangeness};
use super::projection::Projection;
use crate::locks::calibration::{Calibrate, Trainee, approve, mean, strength};

/// Fits a [`GridLock`]'s profile to a population.
///
/// Features are standardised and bounded, whitened by the shrunk scatter within subjects, and
/// projected on the directions in which subjects, and their forgers, differ most. Inner folds
/// then measure the noise and the spread of people along those directions, on subjects whom the
/// projection has not seen, and pick the narrowest cells whose budget meets the target FRR.
#[derive(Clone, Debug)]
pub struct GridSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment: as many as will enrol.
    pub enrolment_samples: usize,
}

const DIRECTIONS: usize = 24;
const INNER_FOLDS: usize = 10;
/// Cell widths to try, in quarters of the noise deviation.
const WIDTHS: std::ops::RangeInclusive<u8> = 12..=32;
/// The scale of the logistic noise model, in noise deviations.
const NOISE_SCALE: f64 = 0.45;
/// The share of a probe's noise variance that pulling it towards the mean can undo.
const PULL: f64 = 0.7;
/// The owner's costs are −ln(probability) in these steps.
const STEPS_PER_NAT: f64 = 8.0;
const MIN_BUDGET: f64 = 1024.0;
/// Each subject's probes are ranked on this many grids, or on one in a large population.
const GRIDS: usize = 8;
const ENOUGH_TRIALS: usize = 3000;
/// Measured RMS z-scores: at most 1.5 for held-out writers, and at least 2.8 for lines and dots.
const LEAST_MAX_STRANGENESS: f64 = 2.5;
const MAX_IMPOSTORS: usize = 40;

/// A subject as seen by a projection that was fitted without them.
struct HeldOut {
    enrolled: DVector<f64>,
    probes: Vec<DVector<f64>>,
    forgeries: Vec<DVector<f64>>,
    impostors: Vec<DVector<f64>>,
    strangeness: f64,
}

/// A profile, and its held-out subjects with the factor that turns their positions into cells.
struct Fitted {
    parameters: GridParameters,
    held_out: Vec<HeldOut>,
    scale: f64,
}

impl Calibrate for GridSettings {
    type Lock = GridLock;

    const DEFAULT_FRR: f64 = 0.1;

    fn fit_unchecked(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<GridLock, FitError> {
        Ok(GridLock::new(GridProfile::new(
            self.fit(population, target_frr)?.parameters,
        )?))
    }

    fn calibrate(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<GridLock, FitError> {
        let mut fitted = self.fit(population, target_frr)?;
        let budget = f64::from(fitted.parameters.budget);
        let accepted = |kind| {
            Some(fitted.ranks(kind, 1))
                .filter(|r| !r.is_empty())
                .map(|r| share_within(&r, budget))
        };
        let bits = |subject: &HeldOut| {
            attacker_bits(
                &fitted.parameters,
                (&subject.enrolled * fitted.scale).as_slice(),
            )
        };
        let measured = strength(
            accepted(|subject| &subject.impostors).unwrap_or(1.0),
            accepted(|subject| &subject.forgeries),
            fitted.held_out.iter().map(bits).collect(),
        );
        let floor = (budget.log2(), "the owner's own budget");
        approve(
            &mut fitted.parameters.provenance,
            measured,
            target_frr,
            floor,
        )?;
        Ok(GridLock::new(GridProfile::new(fitted.parameters)?))
    }
}

impl GridSettings {
    fn fit(
        &self,
        population: &[&Subject<FeatureVector>],
        target_frr: f64,
    ) -> Result<Fitted, FitError> {
        if self.enrolment_samples < GridLock::MIN_READINGS {
            return Err(FitError::Refused(format!(
                "the grid lock enrols at least 3 samples of a subject, and here {} would enrol",
                self.enrolment_samples
            )));
        }
        let trainees = Trainee::all(population, self.enrolment_samples, target_frr)?;
        let (set, len) = (
            trainees[0].probes[0].set(),
            trainees[0].probes[0].values().len(),
        );
        for reading in trainees
            .iter()
            .flat_map(|t| t.genuine().chain(t.forgeries.iter().copied()))
        {
            reading.values_of(set, len)?;
        }
        let inner_subjects = trainees.len() - trainees.len().div_ceil(INNER_FOLDS);
        let directions = DIRECTIONS.min(len).min(inner_subjects - 1);
        let projection = Projection::fit(&trainees.iter().collect::<Vec<_>>(), directions)?;
        let held_out = hold_out(&trainees, directions)?;

        let misses = held_out
            .iter()
            .flat_map(|s| s.probes.iter().map(|probe| probe - &s.enrolled));
        let spreads = spreads(&held_out);
        // Readings that never vary still get cells of some width.
        let noise = mean(misses.map(|miss| miss.norm_squared() / directions as f64))
            .sqrt()
            .max(spreads[0] / 20.0);
        let strangest = held_out
            .iter()
            .map(|subject| subject.strangeness)
            .fold(0.0, f64::max);
        let trials: usize = held_out.iter().map(|subject| subject.probes.len()).sum();
        let mut fitted = Fitted {
            parameters: GridParameters {
                set: set.into(),
                standards: projection.standards.clone(),
                directions: Vec::new(),
                costs: Vec::new(),
                budget: MAX_BUDGET,
                max_strangeness: (1.5 * strangest).clamp(LEAST_MAX_STRANGENESS, 1e30) as f32,
                provenance: Provenance {
                    source: self.source.clone(),
                    subjects: trainees.len() as u32,
                    enrolment_samples: self.enrolment_samples as u32,
                    ..Provenance::default()
                },
            },
            held_out,
            scale: 0.0,
        };
        for width in WIDTHS.map(|quarters| f64::from(quarters) / 4.0) {
            fitted.scale = 1.0 / (noise * width);
            let direction =
                |index: usize| direction(&projection, index, spreads[index], noise, fitted.scale);
            fitted.parameters.directions = (0..directions).map(direction).collect();
            fitted.parameters.costs = cost_table(NOISE_SCALE / width);
            let mut ranks = fitted.ranks(
                |subject| &subject.probes,
                ENOUGH_TRIALS.div_ceil(trials).min(GRIDS),
            );
            ranks.sort_by(f64::total_cmp);
            let needed = ranks[ranks.len() - 1 - (target_frr * ranks.len() as f64) as usize];
            let budget = needed.clamp(MIN_BUDGET, MAX_BUDGET.into());
            fitted.parameters.budget = budget as u32;
            fitted.parameters.provenance.frr = (1.0 - share_within(&ranks, budget)) as f32;
            if needed <= budget {
                break;
            }
        }
        Ok(fitted)
    }
}

impl Fitted {
    /// The rank of each subject's cell in a search from each of their readings of one `kind`.
    fn ranks(&self, kind: fn(&HeldOut) -> &Vec<DVector<f64>>, grids: usize) -> Vec<f64> {
        let mut ranks = Vec::new();
        let trials = self
            .held_out
            .iter()
            .flat_map(|subject| kind(subject).iter().map(move |probe| (subject, probe)));
        for (subject, probe) in trials {
            let (enrolled, probe) = (&subject.enrolled * self.scale, probe * self.scale);
            for _ in 0..grids {
                let grid = Grid::trial(&self.parameters, ranks.len() % 32);
                ranks.push(
                    grid.around(probe.as_slice())
                        .rank(&grid.cell(enrolled.as_slice())),
                );
            }
        }
        ranks
    }
}

fn hold_out(
    trainees: &[Trainee<'_, FeatureVector>],
    directions: usize,
) -> Result<Vec<HeldOut>, FitError> {
    let mut held_out = Vec::new();
    for fold in 0..INNER_FOLDS {
        let others = trainees
            .iter()
            .enumerate()
            .filter(|(index, _)| index % INNER_FOLDS != fold);
        let projection = Projection::fit(&others.map(|(_, t)| t).collect::<Vec<_>>(), directions)?;
        let project =
            |readings: &[&FeatureVector]| readings.iter().map(|r| projection.apply(r)).collect();
        for (index, trainee) in trainees.iter().enumerate().skip(fold).step_by(INNER_FOLDS) {
            let enrolment = trainee
                .enrolment
                .iter()
                .map(|reading| projection.apply(reading));
            let others = trainees[index + 1..]
                .iter()
                .chain(&trainees[..index])
                .take(MAX_IMPOSTORS);
            let impostors: Vec<_> = others
                .map(|other| other.probes[index % other.probes.len()])
                .collect();
            held_out.push(HeldOut {
                enrolled: enrolment.sum::<DVector<f64>>() / trainee.enrolment.len() as f64,
                probes: project(&trainee.probes),
                forgeries: project(&trainee.forgeries),
                impostors: project(&impostors),
                strangeness: strangeness(&projection.standards, trainee.enrolment),
            });
        }
    }
    Ok(held_out)
}

/// The deviation of held-out people along each direction, smoothed to a power of its number. The
/// training subjects' own spread is far larger, and would flatter every strength.
fn spreads(held_out: &[HeldOut]) -> Vec<f64> {
    let point = |index: usize| {
        let variance = mean(
            held_out
                .iter()
                .map(|subject| subject.enrolled[index].powi(2)),
        );
        ((index as f64).ln_1p(), variance.max(1e-12).ln() / 2.0)
    };
    let points: Vec<(f64, f64)> = (0..held_out[0].enrolled.len()).map(point).collect();
    let (x, y) = (
        mean(points.iter().map(|p| p.0)),
        mean(points.iter().map(|p| p.1)),
    );
    let covariance = mean(points.iter().map(|p| (p.0 - x) * (p.1 - y)));
    let slope = covariance / mean(points.iter().map(|p| (p.0 - x).powi(2))).max(f64::MIN_POSITIVE);
    points
        .iter()
        .map(|p| (y + slope * (p.0 - x)).exp())
        .collect()
}

fn direction(
    projection: &Projection,
    index: usize,
    spread: f64,
    noise: f64,
    scale: f64,
) -> Direction {
    Direction {
        weights: projection
            .weights
            .row(index)
            .iter()
            .map(|w| (w * scale) as f32)
            .collect(),
        offset: (projection.offsets[index] * scale) as f32,
        pull: (1.0 - PULL / (1.0 + (spread / noise).powi(2))) as f32,
        spread: (spread * scale) as f32,
        trial_shifts: blake3::hash(&[index as u8]).into(),
    }
}

/// Costs for logistic noise of `scale` cells, out to 3.5 cells or to the cost that a byte holds.
fn cost_table(scale: f64) -> Vec<u8> {
    let tail = |distance: f64| 1.0 / (1.0 + libm::exp(distance / scale));
    let steps = 0..=7 * GridProfile::COST_STEPS / 2;
    let costs = steps.map(|step| {
        libm::round(STEPS_PER_NAT * nats(step as f64 / GridProfile::COST_STEPS as f64, tail))
    });
    costs
        .map_while(|cost| u8::try_from(cost as u32).ok())
        .collect()
}

fn share_within(ranks: &[f64], budget: f64) -> f64 {
    mean(ranks.iter().map(|&rank| f64::from(rank <= budget)))
}

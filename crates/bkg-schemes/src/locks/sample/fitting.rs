//! Chooses a sample lock's subset size and its search.

use bkg_core::templates::{SampleParameters, SampleProfile};
use bkg_core::{BitString, FitError, Provenance, RejectRate, Rings};
use bkg_metrics::mean;

use super::grouping::Affinities;
use super::plan::Turns;
use super::sizing::{AMPLE_SUBSET, fewest_lockers};
use super::{BitModel, SampleSettings, Subsets};
use crate::consensus::{Ties, consensus, vote};
use crate::locks::calibration::{OwnerTrials, check_search};
use crate::locks::trainee::Trainee;

const INNER_FOLDS: usize = 2;
const MIN_SUBSET_BITS: usize = 8;
const MIN_LOCKERS: u32 = 64;
/// Rotations are measured up to this many steps.
const ROTATION_RANGE: u8 = 8;
const MAX_PROBED_SUBJECTS: usize = 100;
/// A smaller template must still open at this many times the population's errors, as a chip has in the cold.
const NOISE_MARGIN: f64 = 2.0;

pub(super) struct Fitted {
    pub(super) profile: SampleProfile,
    pub(super) owners: OwnerTrials,
}

/// What some subjects say of the bits, and the other subjects, enrolled.
struct Fold {
    affinities: Affinities,
    /// Each attempt is the readings from which it searches.
    held_out: Vec<(BitString, Vec<Vec<BitString>>)>,
}

impl Fitted {
    pub(super) fn new(
        settings: &SampleSettings,
        trainees: &[Trainee<'_, BitString>],
        target_frr: f64,
    ) -> Result<Self, FitError> {
        RejectRate::new(target_frr)?;
        check_search(trainees, settings.probes, settings.max_budget)?;
        let bits = trainees[0].probes[0].bit_len();
        let rings = settings.rings_for(bits);
        let (_, affinities) = statistics(&trainees.iter().collect::<Vec<_>>(), rings)?;
        let max_rotation = rings.map_or(0, |rings| usual_rotation(trainees, rings));
        let mut parameters = SampleParameters {
            bits: bits as u32,
            rings: rings.unwrap_or(Rings::IRIS),
            max_rotation,
            groups: Vec::new(),
            lockers: settings.most_lockers(bits, affinities.usable_bits(), max_rotation)?,
            provenance: Provenance {
                source: settings.source.clone(),
                subjects: trainees.len() as u32,
                enrolment_samples: settings.enrolment_samples as u32,
                ..Provenance::default()
            },
            budget: settings.max_budget,
            error_rate: 0.0,
        };
        let folds = (0..INNER_FOLDS)
            .map(|fold| Fold::new(trainees, fold, rings, &parameters, settings.probes));
        let folds = folds.collect::<Result<Vec<_>, _>>()?;
        let usable = folds.iter().map(|fold| fold.affinities.usable_bits());
        let usable = usable.fold(affinities.usable_bits(), usize::min);

        parameters.error_rate = error_rate(&folds, &parameters) as f32;

        // Per held-out attempt, the chance of a rejection. Its searches fail together far more often
        // than by chance, so only the best counts.
        let rejections = |parameters: &SampleParameters, size: usize| -> Vec<f64> {
            let of_fold = |fold: &Fold| -> Vec<f64> {
                let own_groups = settings.regrouped(parameters, &fold.affinities, size);
                let lockers = f64::from(parameters.lockers);
                let rejection = |own: &BitString, attempt: &Vec<BitString>| {
                    let openings = attempt
                        .iter()
                        .map(|probe| Subsets::expected_openings(&own_groups, own, probe));
                    (1.0 - (openings.fold(0.0, f64::max) / lockers).min(1.0)).powf(lockers)
                };
                fold.held_out
                    .iter()
                    .flat_map(|(own, attempts)| {
                        attempts.iter().map(|attempt| rejection(own, attempt))
                    })
                    .collect()
            };
            folds.iter().flat_map(of_fold).collect()
        };
        let sizes: Vec<usize> =
            (MIN_SUBSET_BITS..=usable.min(SampleParameters::MAX_GROUPS)).collect();
        let meeting =
            sizes.partition_point(|&size| mean(rejections(&parameters, size)) <= target_frr);
        let mut size = sizes[meeting.saturating_sub(1)];
        let margin = (NOISE_MARGIN * f64::from(parameters.error_rate)).min(0.5);
        if size >= AMPLE_SUBSET
            && let Some(lockers) = fewest_lockers(&parameters, usable, AMPLE_SUBSET, margin)?
        {
            let fewer = SampleParameters {
                lockers,
                ..parameters.clone()
            };
            if mean(rejections(&fewer, AMPLE_SUBSET)) <= target_frr {
                (parameters, size) = (fewer, AMPLE_SUBSET);
            }
        }
        let rejections = rejections(&parameters, size);
        let owners = OwnerTrials {
            count: rejections.len(),
            probes: settings.probes,
            frr: mean(rejections),
        };
        owners.record(&mut parameters.provenance);
        Ok(Self {
            profile: SampleProfile::new(settings.regrouped(&parameters, &affinities, size))?,
            owners,
        })
    }
}

impl SampleSettings {
    pub(super) fn regrouped(
        &self,
        parameters: &SampleParameters,
        affinities: &Affinities,
        size: usize,
    ) -> SampleParameters {
        let groups = match self.avoid_correlated_bits {
            true => affinities.groups(size),
            false => affinities.random_groups(size),
        };
        SampleParameters {
            groups,
            ..parameters.clone()
        }
    }

    fn most_lockers(
        &self,
        bits: usize,
        usable_bits: usize,
        max_rotation: u8,
    ) -> Result<u32, FitError> {
        // A bound on all but the lockers.
        let overhead = 3 * usable_bits + bits / 4 + self.source.len() + 512;
        let room = self.max_template_bytes.saturating_sub(overhead)
            / size_of::<bkg_core::templates::Locker>();
        let budget =
            SampleParameters::MAX_TRIES.min(self.max_budget) / (1 + 2 * u32::from(max_rotation));
        match room.min(budget.min(SampleParameters::MAX_LOCKERS) as usize) as u32 {
            lockers @ MIN_LOCKERS.. => Ok(lockers),
            _ => Err(FitError::Settings(format!(
                "a template of these readings needs over {} bytes",
                overhead + 1280
            ))),
        }
    }
}

impl Fold {
    fn new(
        trainees: &[Trainee<'_, BitString>],
        fold: usize,
        rings: Option<Rings>,
        parameters: &SampleParameters,
        probes: usize,
    ) -> Result<Self, FitError> {
        let others = trainees
            .iter()
            .enumerate()
            .filter(|(index, _)| index % INNER_FOLDS != fold);
        let (_, affinities) = statistics(&others.map(|(_, t)| t).collect::<Vec<_>>(), rings)?;
        let enrol = |trainee: &Trainee<'_, BitString>| {
            let enrolled = consensus(
                &trainee.enrolment,
                parameters.rings,
                parameters.max_rotation,
            );
            let attempt = |own: &[&BitString]| {
                let merged = (own.len() > 1).then(|| {
                    vote(
                        own,
                        parameters.rings,
                        2 * parameters.max_rotation,
                        Ties::Masked,
                    )
                });
                Ok(merged
                    .transpose()?
                    .into_iter()
                    .chain(own.iter().copied().cloned())
                    .collect())
            };
            Ok((
                enrolled.map_err(|cause| FitError::Other(cause.into()))?,
                trainee
                    .probes
                    .chunks(probes)
                    .map(attempt)
                    .collect::<Result<_, FitError>>()?,
            ))
        };
        let held_out = trainees
            .iter()
            .skip(fold)
            .step_by(INNER_FOLDS)
            .take(MAX_PROBED_SUBJECTS);
        Ok(Self {
            affinities,
            held_out: held_out.map(enrol).collect::<Result<_, FitError>>()?,
        })
    }
}

/// The mean share of an owner's valid bits that are wrong, at the best rotation.
fn error_rate(folds: &[Fold], parameters: &SampleParameters) -> f64 {
    let wrong = |own: &BitString, probe: &BitString| {
        let own = own.signs();
        let at = |turned: &BitString| {
            let turned = turned.signs();
            let products = own.iter().zip(turned.iter()).map(|(a, b)| a * b);
            mean(
                products
                    .filter(|&product| product != 0)
                    .map(|product| f64::from(product < 0)),
            )
        };
        Turns::new(parameters, probe)
            .0
            .iter()
            .map(at)
            .fold(0.5, f64::min)
    };
    let subjects = folds.iter().flat_map(|fold| &fold.held_out);
    let rates =
        subjects.flat_map(|(own, attempts)| attempts.iter().map(|attempt| wrong(own, &attempt[0])));
    mean(rates).clamp(0.001, 0.45)
}

/// The population's model and its usable bits, of which there are enough for a subset.
pub(super) fn statistics(
    trainees: &[&Trainee<'_, BitString>],
    rings: Option<Rings>,
) -> Result<(BitModel, Affinities), FitError> {
    let subjects: Vec<Vec<&BitString>> = trainees.iter().map(|t| t.genuine().collect()).collect();
    let model = BitModel::fit(&subjects, rings)?;
    let affinities = Affinities::new(&model, &subjects.concat());
    match affinities.usable_bits() {
        MIN_SUBSET_BITS.. => Ok((model, affinities)),
        usable => Err(FitError::Refused(format!(
            "only {usable} bits are usually valid and differ between subjects"
        ))),
    }
}

/// The rotation, either way, that brings 99.5% of probes nearest to their subject's first sample.
fn usual_rotation(trainees: &[Trainee<'_, BitString>], rings: Rings) -> u8 {
    let of_subject = |trainee: &Trainee<'_, BitString>| -> Vec<u32> {
        let turned: Vec<_> = Rings::steps(ROTATION_RANGE)
            .map(|steps| (steps, trainee.enrolment[0].rotated(rings, steps)))
            .collect();
        let best = |probe: &&BitString| {
            let differing = |code: &BitString| {
                code.bytes()
                    .iter()
                    .zip(probe.bytes())
                    .map(|(a, b)| (a ^ b).count_ones())
                    .sum::<u32>()
            };
            turned
                .iter()
                .min_by_key(|(_, code)| differing(code))
                .map_or(0, |(steps, _)| steps.unsigned_abs())
        };
        trainee.probes.iter().map(best).collect()
    };
    let mut steps: Vec<u32> = trainees
        .iter()
        .take(MAX_PROBED_SUBJECTS)
        .flat_map(of_subject)
        .collect();
    steps.sort_unstable();
    steps[steps.len() - 1 - steps.len() / 200] as u8
}

//! Chooses a sample lock's subset size and number of lockers.

use bkg_core::{
    BitString, FitError, MAX_BUDGET, Provenance, RejectRate, Rings, SampleParameters, SampleProfile,
};
use bkg_metrics::mean;

use super::grouping::Affinities;
use super::{BitModel, SampleSettings, Subsets};
use crate::consensus::consensus;
use crate::locks::calibration::OwnerTrials;
use crate::locks::trainee::Trainee;

const INNER_FOLDS: usize = 2;
const MIN_SUBSET_BITS: usize = 8;
const MIN_LOCKERS: u32 = 64;
/// Rotations are measured up to this many steps.
const ROTATION_RANGE: u8 = 8;
const MAX_PROBED_SUBJECTS: usize = 100;

pub(super) struct Fitted {
    pub(super) profile: SampleProfile,
    pub(super) owners: OwnerTrials,
}

/// What some subjects say of the bits, and the other subjects, enrolled.
struct Fold<'a> {
    affinities: Affinities,
    held_out: Vec<(BitString, &'a [&'a BitString])>,
}

impl Fitted {
    pub(super) fn new(
        settings: &SampleSettings,
        trainees: &[Trainee<'_, BitString>],
        target_frr: f64,
    ) -> Result<Self, FitError> {
        RejectRate::new(target_frr)?;
        let bits = trainees[0].probes[0].bit_len();
        let rings = settings.rings_for(bits);
        let (_, affinities) = statistics(&trainees.iter().collect::<Vec<_>>(), rings)?;
        let max_rotation = rings.map_or(0, |rings| usual_rotation(trainees, rings));
        let mut parameters = SampleParameters {
            bits: bits as u32,
            rings: rings.unwrap_or(Rings::IRIS),
            max_rotation,
            groups: Vec::new(),
            lockers: settings.most_lockers(affinities.usable_bits(), max_rotation)?,
            provenance: Provenance {
                source: settings.source.clone(),
                subjects: trainees.len() as u32,
                enrolment_samples: settings.enrolment_samples as u32,
                ..Provenance::default()
            },
        };
        let folds = (0..INNER_FOLDS).map(|fold| Fold::new(trainees, fold, rings, &parameters));
        let folds = folds.collect::<Result<Vec<_>, _>>()?;
        let usable = folds.iter().map(|fold| fold.affinities.usable_bits());
        let usable = usable.fold(affinities.usable_bits(), usize::min);

        // Per held-out probe, the chance that one locker opens.
        let chances = |size: usize| -> Vec<f64> {
            let of_fold = |fold: &Fold<'_>| -> Vec<f64> {
                let one = SampleParameters {
                    lockers: 1,
                    ..settings.regrouped(&parameters, &fold.affinities, size)
                };
                let pairs = fold
                    .held_out
                    .iter()
                    .flat_map(|(own, probes)| probes.iter().map(move |probe| (own, probe)));
                pairs
                    .map(|(own, probe)| Subsets::expected_openings(&one, own, probe))
                    .collect()
            };
            folds.iter().flat_map(of_fold).collect()
        };
        let frr = |chances: &[f64], lockers: u32| {
            mean(
                chances
                    .iter()
                    .map(|&c| (1.0 - c.min(1.0)).powf(lockers.into())),
            )
        };
        let sizes: Vec<usize> = (MIN_SUBSET_BITS..=usable.min(SampleProfile::MAX_GROUPS)).collect();
        let meeting =
            sizes.partition_point(|&size| frr(&chances(size), parameters.lockers) <= target_frr);
        let size = sizes[meeting.saturating_sub(1)];
        let chances = chances(size);
        let counts: Vec<u32> = (MIN_LOCKERS..parameters.lockers)
            .step_by(MIN_LOCKERS as usize)
            .collect();
        let enough =
            counts.get(counts.partition_point(|&lockers| frr(&chances, lockers) > target_frr));
        parameters.lockers = enough.copied().unwrap_or(parameters.lockers);
        let owners = OwnerTrials {
            count: chances.len(),
            frr: frr(&chances, parameters.lockers),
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

    fn most_lockers(&self, usable_bits: usize, max_rotation: u8) -> Result<u32, FitError> {
        // A bound on all but the lockers.
        let overhead = 3 * usable_bits + self.source.len() + 512;
        let room = self.max_template_bytes.saturating_sub(overhead) / size_of::<bkg_core::Locker>();
        let budget = MAX_BUDGET / (1 + 2 * u32::from(max_rotation));
        match room.min(budget.min(SampleProfile::MAX_LOCKERS) as usize) as u32 {
            lockers @ MIN_LOCKERS.. => Ok(lockers),
            _ => Err(FitError::Settings(format!(
                "a template of these readings needs over {} bytes",
                overhead + 1280
            ))),
        }
    }
}

impl<'a> Fold<'a> {
    fn new(
        trainees: &'a [Trainee<'a, BitString>],
        fold: usize,
        rings: Option<Rings>,
        parameters: &SampleParameters,
    ) -> Result<Self, FitError> {
        let others = trainees
            .iter()
            .enumerate()
            .filter(|(index, _)| index % INNER_FOLDS != fold);
        let (_, affinities) = statistics(&others.map(|(_, t)| t).collect::<Vec<_>>(), rings)?;
        let enrol = |trainee: &'a Trainee<'a, BitString>| {
            let enrolled = consensus(
                &trainee.enrolment,
                parameters.rings,
                parameters.max_rotation,
            );
            Ok((
                enrolled.map_err(|cause| FitError::Other(cause.into()))?,
                &trainee.probes[..],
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

use bkg_core::{
    BitString, FitError, MAX_BUDGET, Provenance, Rings, SampleParameters, SampleProfile, Subject,
};

use super::grouping::Affinities;
use super::{BitModel, SampleLock, SubsetGuessing, Subsets};
use crate::consensus::consensus;
use crate::locks::calibration::{Calibrate, Trainee, approve, mean, strength};

/// Fits a [`SampleLock`]'s profile to a population.
///
/// It drops bits that are often masked or nearly constant, and groups the rest so that subsets
/// avoid correlated bits. It takes the largest subsets that meet the target FRR within the
/// template size, and then the fewest lockers that still do.
#[derive(Clone, Debug)]
pub struct SampleSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment. The default is 3.
    pub enrolment_samples: usize,
    /// The largest template. The default is 6,000,000 bytes.
    pub max_template_bytes: usize,
    /// How the readings turn. By default those of 2,048 bits turn as iris codes, and others do not.
    /// How far they turn is measured.
    pub rings: Option<Rings>,
    /// On by default. Turn it off only to measure what avoiding correlated bits gains.
    pub avoid_correlated_bits: bool,
}

const INNER_FOLDS: usize = 2;
const MIN_SUBSET_BITS: usize = 8;
const MIN_LOCKERS: u32 = 64;
/// Rotations are measured up to this many steps.
const ROTATION_RANGE: u8 = 8;
/// Ranking a subject takes a pass over all lockers, so each inner fold ranks this many.
const RANKED_SUBJECTS: usize = 12;
const MAX_PROBED_SUBJECTS: usize = 100;

impl Default for SampleSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 3,
            max_template_bytes: 6_000_000,
            rings: None,
            avoid_correlated_bits: true,
        }
    }
}

/// What some subjects say of the bits, and the other subjects, enrolled.
struct Fold<'a> {
    model: BitModel,
    affinities: Affinities,
    held_out: Vec<(BitString, &'a [&'a BitString])>,
}

impl Calibrate for SampleSettings {
    type Lock = SampleLock;

    const DEFAULT_FRR: f64 = 0.02;

    fn fit_unchecked(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
    ) -> Result<SampleLock, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples, target_frr)?;
        Ok(SampleLock::new(SampleProfile::new(
            self.fit(&trainees, target_frr)?.0,
        )?))
    }

    fn calibrate(
        &self,
        population: &[&Subject<BitString>],
        target_frr: f64,
    ) -> Result<SampleLock, FitError> {
        let trainees = Trainee::all(population, self.enrolment_samples, target_frr)?;
        let (mut parameters, folds) = self.fit(&trainees, target_frr)?;
        let (mut accepts, mut bits) = (Vec::new(), Vec::new());
        for fold in &folds {
            let profile = SampleProfile::new(self.regrouped(
                &parameters,
                &fold.affinities,
                parameters.groups.len(),
            ))?;
            let attacker = SubsetGuessing::new(&fold.model, &profile);
            for (index, (enrolled, _)) in fold.held_out.iter().enumerate() {
                let others = fold
                    .held_out
                    .iter()
                    .enumerate()
                    .filter(|&(other, _)| other != index);
                let openings = others.map(|(_, (_, probes))| {
                    Subsets::expected_openings(profile.parameters(), enrolled, probes[0])
                });
                accepts.extend(openings.map(|openings| -(-openings).exp_m1()));
                if index < RANKED_SUBJECTS {
                    bits.push(
                        attacker
                            .rank_bits(&Subsets::salted(&profile, &[index as u8; 32]), enrolled),
                    );
                }
            }
        }
        let measured = strength(mean(accepts.into_iter()), None, bits);
        approve(
            &mut parameters.provenance,
            measured,
            target_frr,
            (Self::MIN_MEDIAN_BITS, "the floor"),
        )?;
        Ok(SampleLock::new(SampleProfile::new(parameters)?))
    }
}

impl SampleSettings {
    /// Calibration refuses a profile whose median subject costs an attacker less.
    pub const MIN_MEDIAN_BITS: f64 = 40.0;

    /// How readings of `bits` bits turn under these settings, if they do.
    pub fn rings_for(&self, bits: usize) -> Option<Rings> {
        self.rings
            .or((bits == Rings::IRIS_BITS).then_some(Rings::IRIS))
    }

    fn fit<'a>(
        &self,
        trainees: &'a [Trainee<'a, BitString>],
        target_frr: f64,
    ) -> Result<(SampleParameters, Vec<Fold<'a>>), FitError> {
        let bits = trainees[0].probes[0].bit_len();
        let rings = self.rings_for(bits);
        let (_, affinities) = statistics(trainees.iter(), rings)?;
        let max_rotation = rings.map_or(0, |rings| usual_rotation(trainees, rings));
        let mut parameters = SampleParameters {
            bits: bits as u32,
            rings: rings.unwrap_or(Rings::IRIS),
            max_rotation,
            groups: Vec::new(),
            lockers: self.most_lockers(affinities.usable_bits(), max_rotation)?,
            provenance: Provenance {
                source: self.source.clone(),
                subjects: trainees.len() as u32,
                enrolment_samples: self.enrolment_samples as u32,
                ..Provenance::default()
            },
        };
        let folds = (0..INNER_FOLDS).map(|fold| Fold::new(trainees, fold, rings, &parameters));
        let folds = folds.collect::<Result<Vec<_>, _>>()?;
        let usable = folds
            .iter()
            .map(|fold| fold.affinities.usable_bits())
            .fold(affinities.usable_bits(), usize::min);
        if usable < MIN_SUBSET_BITS {
            return Err(FitError::Refused(format!(
                "only {usable} bits are usually valid and differ between subjects"
            )));
        }

        // Per held-out probe, the chance that one locker opens.
        let chances = |size: usize| -> Vec<f64> {
            let of_fold = |fold: &Fold<'_>| -> Vec<f64> {
                let one = SampleParameters {
                    lockers: 1,
                    ..self.regrouped(&parameters, &fold.affinities, size)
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
        parameters.provenance.frr = frr(&chances, parameters.lockers) as f32;
        Ok((self.regrouped(&parameters, &affinities, size), folds))
    }

    fn regrouped(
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
        let (model, affinities) = statistics(others.map(|(_, trainee)| trainee), rings)?;
        let enrol = |trainee: &'a Trainee<'a, BitString>| {
            let enrolled = consensus(trainee.enrolment, parameters.rings, parameters.max_rotation);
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
            model,
            affinities,
            held_out: held_out.map(enrol).collect::<Result<_, FitError>>()?,
        })
    }
}

fn statistics<'a>(
    trainees: impl Iterator<Item = &'a Trainee<'a, BitString>>,
    rings: Option<Rings>,
) -> Result<(BitModel, Affinities), FitError> {
    let subjects: Vec<Vec<&BitString>> = trainees
        .map(|trainee| trainee.genuine().collect())
        .collect();
    let model = BitModel::fit(&subjects, rings)?;
    let affinities = Affinities::new(&model, &subjects.concat());
    Ok((model, affinities))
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

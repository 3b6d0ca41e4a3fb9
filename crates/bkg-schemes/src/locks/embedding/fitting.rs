//! Chooses how embeddings are centred, and the size of a subset.

use bkg_core::templates::{Damped, EmbeddingParameters};
use bkg_core::{FeatureVector, FitError, Provenance, RejectRate};
use bkg_metrics::mean;

use super::costs::tightest;
use super::direction::{self, Direction, dot};
use super::impostors::Curve;
use super::spread::Spread;
use super::{EmbeddingSettings, LOCKERS};
use crate::locks::calibration::{OwnerTrials, careful_frr, check_search};
use crate::locks::trainee::Trainee;

const INNER_FOLDS: usize = 5;
/// So many of the widest axes are damped, each by √((next + ridge) / (own + ridge)) of their variances. The
/// ridge is this many mean variances. Both were chosen on dlib's numbers for LFW.
const DAMPED_AXES: usize = 48;
const RIDGE: f64 = 4.0;
/// A richer treatment must part owners from strangers this much better, since it fits more.
const WORTHWHILE: f64 = 1.05;
const MAX_STRANGERS: usize = 50;
/// A small budget gets fewer lockers, so that each has about so many guesses.
const LEAST_GUESSES: u32 = 256;

pub(super) type Embeddings<'a> = Trainee<'a, FeatureVector>;

/// What is done to a reading once it has unit length.
#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    None,
    Centred,
    Damped,
}

impl Treatment {
    const ALL: [Self; 3] = [Self::None, Self::Centred, Self::Damped];

    fn applied(self, parameters: &EmbeddingParameters, spread: &Spread) -> EmbeddingParameters {
        let ridge = (RIDGE * spread.total / f64::from(parameters.len)).max(f64::MIN_POSITIVE);
        let next = spread.axes.last().map_or(0.0, |own| own.1);
        let damped = spread
            .axes
            .iter()
            .filter(|own| own.1 > next)
            .map(|(axis, variance)| Damped {
                direction: axis
                    .iter()
                    .map(|weight| (127.0 * weight / axis.amax()).round() as i8)
                    .collect(),
                loss: (1.0 - ((next + ridge) / (variance + ridge)).sqrt()) as f32,
            });
        let centre = spread.mean.iter().map(|&own| own as f32);
        EmbeddingParameters {
            centre: centre.filter(|_| self != Self::None).collect(),
            damped: damped.filter(|_| self == Self::Damped).collect(),
            ..parameters.clone()
        }
    }
}

fn spread(
    parameters: &EmbeddingParameters,
    trainees: &[&Embeddings<'_>],
) -> Result<Spread, FitError> {
    let readings = trainees.iter().flat_map(|own| own.genuine());
    let all = readings
        .map(|own| direction::normalised(parameters, own))
        .collect::<Result<Vec<_>, _>>()?;
    Ok(Spread::of(&Vec::from_iter(&all), DAMPED_AXES + 1))
}

/// `parameters` with the same sizes and treatment, and the centre and axes of these `trainees`.
pub(super) fn refitted(
    parameters: &EmbeddingParameters,
    trainees: &[&Embeddings<'_>],
) -> Result<EmbeddingParameters, FitError> {
    let treatment = match (parameters.centre.is_empty(), parameters.damped.is_empty()) {
        (true, _) => return Ok(parameters.clone()),
        (_, true) => Treatment::Centred,
        _ => Treatment::Damped,
    };
    Ok(treatment.applied(parameters, &spread(parameters, trainees)?))
}

/// The cosines of held-out subjects under one treatment.
#[derive(Default)]
struct Cosines {
    /// Of each attempt's nearest search.
    owners: Vec<f64>,
    strangers: Vec<f64>,
}

impl Cosines {
    fn add(
        &mut self,
        parameters: &EmbeddingParameters,
        held_out: &[&Embeddings<'_>],
        probes: usize,
    ) -> Result<(), FitError> {
        let mut earlier: Vec<Direction> = Vec::new();
        for trainee in held_out {
            let enrolled = direction::mean(&direction::of_each(parameters, &trainee.enrolment)?);
            let mut own = direction::of_each(parameters, trainee.probes.iter().copied())?;
            let nearest = |attempt: &[Direction]| {
                attempt
                    .iter()
                    .map(|probe| dot(&enrolled, probe))
                    .fold(dot(&enrolled, &direction::mean(attempt)), f64::max)
            };
            self.owners.extend(own.chunks(probes).map(nearest));
            self.strangers.extend(
                earlier
                    .iter()
                    .rev()
                    .take(MAX_STRANGERS)
                    .map(|probe| dot(&enrolled, probe)),
            );
            earlier.push(own.swap_remove(0));
        }
        self.owners.sort_by(f64::total_cmp);
        Ok(())
    }

    /// The cosine that this share of the owners' attempts is under.
    fn least(&self, share: f64) -> f64 {
        self.owners[(share * self.owners.len() as f64) as usize]
    }

    fn separation(&self, share: f64) -> f64 {
        self.least(share) / mean(self.strangers.iter().map(|own| own * own)).sqrt()
    }
}

/// What a population shows, whatever the target.
pub(super) struct Fitting {
    treated: [(EmbeddingParameters, Cosines); 3],
    probes: usize,
}

impl Fitting {
    pub(super) fn new(
        settings: &EmbeddingSettings,
        trainees: &[Embeddings<'_>],
    ) -> Result<Self, FitError> {
        check_search(trainees, settings.probes, settings.max_budget)?;
        let example = trainees[0].probes[0];
        let base = EmbeddingParameters {
            set: example.set().into(),
            len: example.values().len() as u32,
            lockers: LOCKERS.min(settings.max_budget / LEAST_GUESSES),
            budget: settings.max_budget,
            provenance: Provenance {
                source: settings.source.clone(),
                subjects: trainees.len() as u32,
                enrolment_samples: settings.enrolment_samples as u32,
                ..Provenance::default()
            },
            ..EmbeddingParameters::default()
        };
        let whole = spread(&base, &Vec::from_iter(trainees))?;
        let mut treated =
            Treatment::ALL.map(|own| (own.applied(&base, &whole), Cosines::default()));
        for fold in 0..INNER_FOLDS {
            let part = |is_held_out| {
                let own = trainees
                    .iter()
                    .enumerate()
                    .filter(|own| (own.0 % INNER_FOLDS == fold) == is_held_out);
                Vec::from_iter(own.map(|own| own.1))
            };
            let spread = spread(&base, &part(false))?;
            for (treatment, (_, cosines)) in Treatment::ALL.iter().zip(&mut treated) {
                cosines.add(
                    &treatment.applied(&base, &spread),
                    &part(true),
                    settings.probes,
                )?;
            }
        }
        Ok(Self {
            treated,
            probes: settings.probes,
        })
    }

    pub(super) fn at(
        &self,
        target_frr: f64,
    ) -> Result<(EmbeddingParameters, OwnerTrials), FitError> {
        RejectRate::new(target_frr)?;
        let [first, others @ ..] = &self.treated;
        let (base, cosines) = others.iter().fold(first, |best, own| {
            match own.1.separation(target_frr) > WORTHWHILE * best.1.separation(target_frr) {
                true => own,
                false => best,
            }
        });
        let cosine = (cosines.least(target_frr) as f32).clamp(0.0, EmbeddingParameters::MAX_COSINE);
        let frr =
            |own: &EmbeddingParameters| {
                let curve = Curve::new(own);
                1.0 - mean(cosines.owners.iter().map(|&cosine| {
                    curve.chance(cosine, own.lockers as usize, own.stop_cost.into())
                }))
            };
        let aim = careful_frr(target_frr, cosines.owners.len());
        let mut parameters = tightest(
            &EmbeddingParameters {
                cosine,
                ..base.clone()
            },
            |own| frr(own) <= aim,
        );
        let owners = OwnerTrials {
            count: cosines.owners.len(),
            probes: self.probes,
            frr: frr(&parameters),
        };
        owners.record(&mut parameters.provenance);
        Ok((parameters, owners))
    }
}

#[cfg(feature = "calibrate")]
mod calibrating;
mod costs;
mod direction;
#[cfg(feature = "calibrate")]
mod fitting;
#[cfg(feature = "calibrate")]
mod guessing;
#[cfg(feature = "calibrate")]
mod impostors;
mod planes;
mod screening;
#[cfg(feature = "calibrate")]
mod spread;

use bkg_core::templates::{EmbeddingParameters, EmbeddingProfile, EmbeddingTemplate, Locker};
use bkg_core::{
    CryptoRng, EnrollError, FeatureVector, FitError, Provenance, ReadingError, Refusal, Template,
    TemplateError,
};
use bkg_features::{Sample, Takes};
use zeroize::Zeroizing;

use self::costs::{Costs, any_of, tightest};
use self::direction::{Direction, dot, mean, moved};
pub use self::planes::Planes;
#[cfg(feature = "calibrate")]
pub use self::{calibrating::EmbeddingSettings, guessing::SignGuessing};
use super::keyed_hash::{KeyedHash, Witness};
use super::mechanism::{DEFAULT_BUDGET, LEAST_UNCHECKED_BITS, check_none_odd, followed};
use super::tester::{Tester, Verdict, fresh_witness, locker};
use super::{Estimate, Mechanism};

/// The [sample lock](super::SampleLock) for embeddings, such as a face model's. Only a reading's direction counts.
///
/// Random [planes](Planes) turn that direction into thousands of signs, and each locker is under a subset of them. A probe
/// that lies far from a plane is sure of that sign, so key generation first tries the lockers whose signs are all
/// sure, and flips the least sure ones. How sure enrolment was is never stored.
#[derive(Clone, Debug)]
pub struct EmbeddingLock {
    profile: EmbeddingProfile,
}

/// Each doubling gains about a quarter of a bit, and these take 82 kB.
const LOCKERS: u32 = 4096;
/// A refresh moves this share of the way to the newer readings. All together move at most that share of the angle that opens.
const FOLLOWING: f64 = 0.2;
const MAX_DRIFT: f64 = 0.25;

impl EmbeddingLock {
    /// A lock that enrols with `profile`. It opens a template of any profile.
    pub fn new(profile: EmbeddingProfile) -> Self {
        Self { profile }
    }

    /// The lock for the 128 numbers of dlib and face_recognition. It was fitted on 100 people of Labeled Faces in the
    /// Wild (Huang et al.).
    ///
    /// # Errors
    ///
    /// Only if the build is damaged.
    pub fn dlib() -> Result<Self, TemplateError> {
        let fitted = EmbeddingProfile::from_bytes(include_bytes!("dlib-profile.bkg"))?;
        let set = String::new();
        EmbeddingProfile::new(EmbeddingParameters {
            set,
            ..fitted.parameters().clone()
        })
        .map(Self::new)
    }

    /// A lock for any embeddings of `len` numbers whose strangers have a cosine near 0. A probe at this `cosine` similarity to
    /// the enrolment's mean opens about half the time. It knows no population, and so states no strength.
    ///
    /// # Errors
    ///
    /// [`FitError::Settings`] if `cosine` is over 0.99, or so low that guessing would cost little more than opening.
    pub fn at_cosine(cosine: f64, len: usize) -> Result<Self, FitError> {
        let settings = |text: &str| FitError::Settings(text.into());
        if !(0.0..=0.99).contains(&cosine) {
            return Err(settings(
                "a cosine similarity is from 0 to 0.99, and higher for samples that are more alike",
            ));
        }
        let base = EmbeddingParameters {
            len: len.try_into().unwrap_or(0),
            lockers: LOCKERS,
            cosine: cosine as f32,
            budget: DEFAULT_BUDGET,
            provenance: Provenance {
                source: format!("cosine={cosine}"),
                ..Provenance::default()
            },
            ..EmbeddingParameters::default()
        };
        let costs = Costs::new(&base);
        let parameters = tightest(&base, |own| {
            any_of(
                LOCKERS.into(),
                costs.openings(own, cosine)[usize::from(own.stop_cost)],
            ) >= 0.5
        });
        if f64::from(parameters.subset - 1) < LEAST_UNCHECKED_BITS {
            return Err(settings(
                "at so low a cosine similarity, guessing the key would cost little more than opening it",
            ));
        }
        Ok(Self::new(EmbeddingProfile::new(parameters)?))
    }

    /// The profile that it enrols with.
    pub fn profile(&self) -> &EmbeddingProfile {
        &self.profile
    }

    fn is_near(&self, enrolled: &[f64], direction: &[f64]) -> bool {
        dot(enrolled, direction) >= self.profile.cosine.into()
    }

    fn estimate(&self) -> Estimate {
        Estimate::new(
            (self.profile.subset - 1).into(),
            self.profile.provenance.checked,
            false,
        )
    }
}

impl Mechanism for EmbeddingLock {
    type Reading = FeatureVector;
    type Parameters = EmbeddingParameters;
    /// The first enrolment's direction, and the one that is locked.
    type Enrolled = [Direction; 2];

    fn of_profile(profile: EmbeddingProfile) -> Self {
        Self::new(profile)
    }

    fn own_profile(&self) -> &EmbeddingProfile {
        &self.profile
    }

    fn takes(&self) -> Takes {
        Takes::Features(direction::numbers(&self.profile))
    }

    fn reading(takes: &Takes, sample: &Sample) -> Result<FeatureVector, ReadingError> {
        takes.views(sample).map(Into::into)
    }

    fn describe(&self) -> String {
        let own = self.profile.parameters();
        let centred = if own.centre.is_empty() {
            ""
        } else {
            ", once centred,"
        };
        format!(
            "A profile for {}: {} lockers, each under a subset of {} signs. A probe{centred} opens from a cosine similarity of about {:.2}.",
            self.takes(),
            own.lockers,
            own.subset,
            own.cosine,
        )
    }

    fn assess(
        &self,
        readings: &[FeatureVector],
    ) -> Result<([Direction; 2], Estimate), EnrollError> {
        if readings.is_empty() {
            return Err(EnrollError::TooFewReadings {
                needed: 1,
                found: 0,
            });
        }
        for (index, reading) in readings.iter().enumerate() {
            let own = direction::normalised(&self.profile, reading)?;
            if dot(&own, &own) == 0.0 {
                return Err(EnrollError::Refused(Refusal::Blank {
                    samples: vec![index],
                }));
            }
            screening::check(&self.profile, &own).map_err(EnrollError::Refused)?;
        }
        let directions = direction::of_each(&self.profile, readings)?;
        check_none_odd(
            screening::odd_ones(&self.profile, &directions),
            readings.len(),
            false,
        )?;
        let enrolled = mean(&directions);
        if 2 * directions
            .iter()
            .filter(|own| self.is_near(&enrolled, own))
            .count()
            <= readings.len()
        {
            return Err(EnrollError::Refused(Refusal::Inconsistent {
                handwriting: false,
            }));
        }
        Ok(([enrolled.clone(), enrolled], self.estimate()))
    }

    fn reassess(
        &self,
        memo: &[u8],
        newer: &[FeatureVector],
    ) -> Result<([Direction; 2], Estimate), EnrollError> {
        let stored = |bytes: &[u8]| {
            let floats = bytes
                .as_chunks()
                .0
                .iter()
                .map(|&own| f32::from_le_bytes(own));
            direction::unit(floats.map(f64::from))
        };
        let (first, now) = memo.split_at(memo.len() / 2);
        let (first, mut now) = (stored(first), stored(now));
        if !newer.is_empty() {
            let newer = followed(&direction::of_each(&self.profile, newer)?, |own| {
                self.is_near(&now, own)
            });
            now = moved(&now, &mean(&newer), FOLLOWING);
            let (drift, most) = (
                libm::acos(dot(&first, &now)),
                MAX_DRIFT * libm::acos(self.profile.cosine.into()),
            );
            if drift > most {
                now = moved(&first, &now, most / drift);
            }
        }
        Ok(([first, now], self.estimate()))
    }

    fn memo(enrolled: &[Direction; 2]) -> Zeroizing<Vec<u8>> {
        let mut memo = Zeroizing::new(Vec::with_capacity(2 * size_of::<f32>() * enrolled[0].len()));
        memo.extend(
            enrolled
                .iter()
                .flat_map(|own| own.iter())
                .flat_map(|&value| (value as f32).to_le_bytes()),
        );
        memo
    }

    fn hide<R: CryptoRng + ?Sized>(
        &self,
        [_, enrolled]: &[Direction; 2],
        salt: &[u8; 32],
        hash: &KeyedHash,
        rng: &mut R,
    ) -> (Witness, Vec<Locker>) {
        let (witness, planes) = (fresh_witness(rng), Planes::salted(&self.profile, salt));
        let pad =
            |words: [u64; 8]| hash.of(Zeroizing::new(words.map(u64::to_le_bytes)).as_flattened());
        let lockers = planes
            .blocks(enrolled)
            .map(|words| locker(&pad(words), &witness))
            .collect();
        (witness, lockers)
    }

    fn merge(
        parameters: &EmbeddingParameters,
        readings: &[&FeatureVector],
    ) -> Result<FeatureVector, ReadingError> {
        let all = readings
            .iter()
            .map(|own| direction::normalised(parameters, own));
        FeatureVector::new(
            &parameters.set,
            mean(&all.collect::<Result<Vec<_>, _>>()?).iter().copied(),
        )
    }

    fn search(
        template: &EmbeddingTemplate,
        probe: &FeatureVector,
        tester: &mut Tester<'_>,
    ) -> Result<Verdict, ReadingError> {
        Ok(Planes::of(template).search(&direction::of(template.profile(), probe)?, tester))
    }
}

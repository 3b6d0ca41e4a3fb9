use std::sync::LazyLock;

use bkg_core::{Basis, CryptoRng, Key, Profile, SecretKind, Template, TemplateError};
use bkg_schemes::{GridLock, KEY_LEN, Lock, SampleLock, Secret};

use crate::doubt::Distinct;
use crate::sample::{bit_strings, feature_vectors};
use crate::system_rng::with_system_rng;
use crate::{Doubt, Error, Sample, doubts, lock_key, rejection, strength};

/// Locks a fresh key under handwriting and a second secret, with the built-in profile. Give ten samples
/// of one private phrase. Three will enrol, but their owner is rejected twice as often. Copies count once.
///
/// [`EnrollOptions`] takes other kinds of sample, or a key that you already have. [`doubts`] points
/// out copies, and samples with no time.
///
/// # Errors
///
/// [`Error::Refused`] and [`Error::TooFewSamples`] are for the person to mend, and
/// [`Refusal::Odd`](crate::Refusal::Odd) says which samples to ask for again. [`Error::Secret`] if the password is
/// [unfit](Secret::check_new), [`Error::Sample`] if a sample is not handwriting or has lost its time, and
/// [`Error::System`] if the system gives no random bytes.
pub fn enroll(samples: &[Sample], secret: &Secret) -> Result<Enrolled, Error> {
    EnrollOptions::default().enroll(samples, secret)
}

/// The built-in profile, for handwriting. It was fitted on the 40 writers of SVC2004 Task 2 (Yeung et
/// al., HKUST) and 10 of MOBISIG (Antal, Szabó and Tordai, Sapientia University).
///
/// # Errors
///
/// Only if the build is damaged.
pub fn pen_profile() -> Result<Profile, Error> {
    static DECODED: LazyLock<Result<GridLock, TemplateError>> = LazyLock::new(GridLock::pen);
    Ok(Profile::Grid(DECODED.clone()?.profile().clone()))
}

/// What enrolment returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enrolled {
    /// 32 random bytes. Use them, and do not store them beside the template. To write them down, take their
    /// [`recovery_code`](crate::recovery_code).
    pub key: Key,
    /// Store this. Without it, or the recovery code, the key is lost.
    pub template: Vec<u8>,
    /// The strength of the profile's population, lowered if these samples look weaker. There is none for
    /// samples that are unusual or have no timing, or if the profile was never checked against impostors.
    pub estimate: Option<Estimate>,
    /// An estimate of the share of the owner's attempts that will be rejected, for this number of samples.
    pub expected_frr: Option<f64>,
    /// Those figures and any advice, in sentences for the person.
    pub advice: Vec<String>,
}

/// log2 of the guesses that an attacker needs, if they have the template and the second secret.
/// Under any profile but the built-in one, it is that profile's claim.
/// [`guessing_time`](crate::guessing_time) puts it as a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The lower figure. For handwriting, the attacker also knows the words.
    pub bits: u32,
    /// For handwriting, the figure while the words stay secret.
    pub secret_words_bits: Option<u32>,
    /// What the higher of the two rests on.
    pub basis: Basis,
}

/// An enrolment with another profile, or of an existing key.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct EnrollOptions {
    profile: Option<Profile>,
    key: Option<Key>,
}

impl EnrollOptions {
    /// Uses a profile from calibration, in place of the built-in one for handwriting.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.profile = Some(profile);
        self
    }

    /// Binds `key`, of 32 random bytes, in place of a fresh one. This is how to enrol again or
    /// add a device without losing what the key encrypts. An old template still
    /// opens that key.
    pub fn key(mut self, key: Key) -> Self {
        self.key = Some(key);
        self
    }

    /// Enrols with the system's generator.
    ///
    /// # Errors
    ///
    /// [`Error::KeyLength`], and those of [`enroll`].
    pub fn enroll(&self, samples: &[Sample], secret: &Secret) -> Result<Enrolled, Error> {
        with_system_rng(|rng| self.enroll_with(samples, secret, rng))
    }

    /// Enrols with a generator of your own.
    ///
    /// # Errors
    ///
    /// As [`enroll`](Self::enroll).
    pub fn enroll_with<R: CryptoRng + ?Sized>(
        &self,
        samples: &[Sample],
        secret: &Secret,
        rng: &mut R,
    ) -> Result<Enrolled, Error> {
        let key = self
            .key
            .clone()
            .unwrap_or_else(|| Key::random(KEY_LEN, rng));
        lock_key(&key)?;
        let doubts = doubts(samples);
        if let Some((index, lost)) = doubts.iter().find(|(_, doubt)| *doubt == Doubt::LostTime) {
            return Err(Error::Sample(format!("sample {} {lost}", index + 1).into()));
        }
        let profile = self.profile.clone().map_or_else(pen_profile, Ok)?;
        let sealed = match &profile {
            Profile::Grid(own) => {
                let readings = Distinct::new(feature_vectors(samples, own)?, false);
                seal(GridLock::new(own.clone()), secret, &key, &readings, rng)?
            }
            Profile::Sample(own) => {
                let readings = Distinct::new(bit_strings(samples, own)?, own.can_repeat());
                seal(SampleLock::new(own.clone()), secret, &key, &readings, rng)?
            }
        };
        let counted = sealed.counted;
        let has_timing = !samples
            .iter()
            .filter_map(Sample::pen_sample)
            .any(|pen| pen.has_nominal_time());
        let estimate = sealed.estimate.filter(|_| has_timing);
        let copies = (counted < samples.len()).then(|| {
            format!(
                "Copies and near copies count once, so these {} samples count as {counted}.",
                samples.len()
            )
        });
        let advice = copies
            .into_iter()
            .chain(rejection::sentences(&profile, counted));
        Ok(Enrolled {
            key,
            template: sealed.template,
            estimate,
            expected_frr: rejection::expected_frr(&profile, counted),
            advice: advice
                .chain(worth(&profile, estimate, has_timing, secret.kind()))
                .collect(),
        })
    }
}

struct Sealed {
    template: Vec<u8>,
    estimate: Option<Estimate>,
    counted: usize,
}

fn seal<L: Lock<Reading: PartialEq>, R: CryptoRng + ?Sized>(
    lock: L,
    secret: &Secret,
    key: &Key,
    distinct: &Distinct<L::Reading>,
    rng: &mut R,
) -> Result<Sealed, Error> {
    let bound = lock
        .with_secret(secret.clone())
        .bind(key, &distinct.readings, rng);
    let bound = bound.map_err(|error| distinct.as_given(error))?;
    Ok(Sealed {
        template: bound.template.to_bytes()?,
        estimate: bound.strength_bits.map(|bits| Estimate {
            bits,
            secret_words_bits: bound.secret_words_bits,
            basis: bound.basis,
        }),
        counted: bound.readings_counted.unwrap_or(distinct.readings.len()),
    })
}

/// What the samples are worth, in sentences.
fn worth(
    profile: &Profile,
    estimate: Option<Estimate>,
    has_timing: bool,
    secret: SecretKind,
) -> Vec<String> {
    let none = |why: &str| {
        vec![format!(
            "There is no estimate of strength, since {why}. Count on the second secret alone."
        )]
    };
    let Some(checked) = profile.provenance().checked else {
        return none(
            "this profile was never checked against impostors, as a new calibration would be",
        );
    };
    let Some(estimate) = estimate else {
        return none(match has_timing {
            true => "these samples are unlike those that the profile was measured on",
            false => "these samples have no timing, which makes handwriting far easier to guess",
        });
    };
    let mut sentences = strength::sentences(profile, &checked, &estimate, secret.cost());
    let phrase = "A name, a number or one word is soon guessed. Write a private phrase instead.";
    sentences.extend(estimate.secret_words_bits.map(|_| phrase.into()));
    sentences
}

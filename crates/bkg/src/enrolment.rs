use bkg_core::{Basis, CryptoRng, Key, LockProfile, Profile, SecretKind, Template};
use bkg_schemes::{
    GridLock, KEY_LEN, Lock, LockEnrollment, SampleLock, Secret, bits_added_to_password,
};

use crate::sample::{bit_strings, feature_vectors};
use crate::system_rng::with_system_rng;
use crate::{Doubt, Error, Sample, doubts};

/// Locks a fresh key under handwriting and a second secret, with the built-in profile. Give at least
/// three samples of one private phrase, and ten if you can.
///
/// [`EnrollOptions`] takes other kinds of sample, or a key that you already have. [`doubts`] points
/// out copies, and samples with no time.
///
/// # Errors
///
/// [`Error::Refused`] and [`Error::TooFewSamples`] are for the person to mend. [`Error::Sample`] if
/// a sample is not handwriting or has lost its time, and [`Error::System`] if the system gives no random bytes.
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
    Ok(Profile::Grid(GridLock::pen()?.profile().clone()))
}

/// What enrolment returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enrolled {
    /// 32 random bytes. Use them, and do not store them beside the template. Written down, they are
    /// the recovery code.
    pub key: Key,
    /// Store this. Without it, or the key written down, the key is lost.
    pub template: Vec<u8>,
    /// What the samples are worth, unless they are too unusual to judge or the profile was never
    /// checked against impostors.
    pub estimate: Option<Estimate>,
    /// The estimate and any advice, in sentences for the person.
    pub advice: Vec<String>,
}

/// log2 of the guesses that an attacker needs, if they have the template and the second secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure to rely on. For handwriting, the attacker also knows the words.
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
        if key.expose_secret().len() != KEY_LEN {
            return Err(Error::KeyLength(key.expose_secret().len()));
        }
        let doubts = doubts(samples);
        if let Some((index, lost)) = doubts.iter().find(|(_, doubt)| *doubt == Doubt::LostTime) {
            return Err(Error::Sample(format!("sample {} {lost}", index + 1).into()));
        }
        let copies = doubts
            .iter()
            .filter(|(_, doubt)| matches!(doubt, Doubt::CopyOf(_)));
        let distinct = samples.len() - copies.count();
        match self.profile.clone().map_or_else(pen_profile, Ok)? {
            Profile::Grid(profile) => {
                let readings = feature_vectors(samples, &profile)?;
                let lock = GridLock::new(profile).with_secret(secret.clone());
                enrolled(lock.bind(&key, &readings, rng)?, distinct)
            }
            Profile::Sample(profile) => {
                let readings = bit_strings(samples, &profile)?;
                let lock = SampleLock::new(profile).with_secret(secret.clone());
                enrolled(lock.bind(&key, &readings, rng)?, distinct)
            }
        }
    }
}

fn enrolled<P: LockProfile>(sealed: LockEnrollment<P>, samples: usize) -> Result<Enrolled, Error> {
    let expected = sealed.template.profile().provenance().enrolment_samples as usize;
    let few = (samples < expected).then(|| {
        format!(
            "The profile was fitted for {expected} samples; with {samples}, expect more rejections."
        )
    });
    let probes = sealed
        .template
        .profile()
        .provenance()
        .checked
        .map_or(1, |checked| checked.probes);
    let several = (probes > 1).then(|| format!("The profile was fitted for {probes} samples at each opening; with fewer, expect more rejections."));
    Ok(Enrolled {
        template: sealed.template.to_bytes()?,
        estimate: sealed.strength_bits.map(|bits| Estimate {
            bits,
            secret_words_bits: sealed.secret_words_bits,
            basis: sealed.basis,
        }),
        advice: few
            .into_iter()
            .chain(several)
            .chain(estimate(&sealed))
            .collect(),
        key: sealed.key,
    })
}

/// What the samples are worth, in sentences. For handwriting, the attacker who knows the words leads.
fn estimate<P: LockProfile>(sealed: &LockEnrollment<P>) -> Vec<String> {
    let Some(checked) = sealed.template.profile().provenance().checked else {
        return vec!["There is no estimate of strength: this profile was never checked against impostors. Calibrate again to get one.".into()];
    };
    let Some(bits) = sealed.strength_bits else {
        return vec!["These samples are too unusual for their strength to be estimated. Count on the second secret alone.".into()];
    };
    let gain = |bits: u32| match sealed.template.seal().secret {
        SecretKind::Password(cost) => {
            format!(
                " That adds about {:.0} bits to the password.",
                bits_added_to_password(bits.into(), cost)
            )
        }
        _ => String::new(),
    };
    let attacker = "someone who has the template and any second secret";
    let basis = match sealed.basis {
        Basis::Extrapolated => "extrapolated",
        _ => "measured on other people",
    };
    let Some(secret_bits) = sealed.secret_words_bits else {
        return vec![format!(
            "Estimate: {attacker}, but none of your samples, needs 2^{bits} guesses ({basis}).{}",
            gain(bits)
        )];
    };
    let grounds = match checked.known_words_bits {
        Some(_) => "measured on practised forgers of other people",
        None => "this profile had no forgeries to measure more with",
    };
    vec![
        format!(
            "Estimate: against {attacker}, and knows the words, count on 2^{bits} guesses ({grounds}).{}",
            gain(bits)
        ),
        format!(
            "If the words stay secret, it is 2^{secret_bits} guesses ({basis}).{}",
            gain(secret_bits)
        ),
        "A signature is a name, which an attacker knows. Write a private phrase instead.".into(),
    ]
}

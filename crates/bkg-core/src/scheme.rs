use alloc::vec::Vec;

use rand_core::CryptoRng;
use subtle::ConstantTimeEq;

use crate::{EnrollError, ExposeSecret, KeyGenError, Template};

/// The types that a biometric key generator works on.
pub trait Scheme {
    /// One noisy measurement of a subject.
    type Reading;
    /// The public data that enrolment leaves behind.
    type Template: Template;
    /// What a matching reading and the template give.
    type Key: ExposeSecret;
}

/// Turns readings of one subject into a key and a template.
pub trait Enroll: Scheme {
    /// Enrols `readings`. All randomness comes from `rng`, so one seed gives one result.
    ///
    /// # Errors
    ///
    /// If the readings are too few, of the wrong kind, or would give a weak key.
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[Self::Reading],
        rng: &mut R,
    ) -> Result<Enrollment<Self::Template, Self::Key>, EnrollError>;
}

/// Turns a fresh reading and a template back into the key.
pub trait KeyGen: Scheme {
    /// Generates the key. Every parameter comes from `template`, never from today's defaults.
    ///
    /// A scheme whose template holds no verifier returns a different key for a wrong reading.
    ///
    /// # Errors
    ///
    /// [`KeyGenError::Mismatch`] if a verifier says no; others for a reading or template of the
    /// wrong kind.
    fn key_gen(
        &self,
        reading: &Self::Reading,
        template: &Self::Template,
    ) -> Result<Self::Key, KeyGenError>;

    /// The outcome of [`key_gen`](Self::key_gen) for each of `readings`. Override this if many at once are faster.
    fn key_gen_each(
        &self,
        readings: &[&Self::Reading],
        template: &Self::Template,
    ) -> impl Iterator<Item = Result<Self::Key, KeyGenError>>
    where
        Self: Sized,
    {
        readings
            .iter()
            .map(move |reading| self.key_gen(reading, template))
    }
}

/// A scheme whose key is a function of a list of integers, such as one cell number per feature.
///
/// Implementing this opens a scheme to an audit's guessing attacks.
pub trait KeyElements: KeyGen {
    /// The elements of `reading` under `template`, before any check that would reject it.
    ///
    /// # Errors
    ///
    /// If the reading is of the wrong kind.
    fn elements(
        &self,
        reading: &Self::Reading,
        template: &Self::Template,
    ) -> Result<Vec<i64>, KeyGenError>;

    /// The [`elements`](Self::elements) of each of `readings`, where it has any. Override this if many at once are faster.
    fn elements_of_each(
        &self,
        readings: &[&Self::Reading],
        template: &Self::Template,
    ) -> Vec<Option<Vec<i64>>> {
        readings
            .iter()
            .map(|reading| self.elements(reading, template).ok())
            .collect()
    }

    /// The elements behind an enrolled key: by default, those of the first enrolment reading
    /// that gives it. Override this if none need do so, as when a scheme enrols their mean.
    ///
    /// # Errors
    ///
    /// [`KeyGenError::Mismatch`] if no reading gives the key.
    fn enrolled_elements(
        &self,
        readings: &[Self::Reading],
        enrollment: &Enrollment<Self::Template, Self::Key>,
    ) -> Result<Vec<i64>, KeyGenError> {
        let Enrollment { template, key } = enrollment;
        let gives_key = |reading: &&Self::Reading| {
            self.key_gen(reading, template)
                .is_ok_and(|found| found.ct_eq(key).into())
        };
        let reading = readings.iter().find(gives_key);
        self.elements(reading.ok_or(KeyGenError::Mismatch)?, template)
    }
}

/// What enrolment returns.
#[derive(Clone, Debug)]
pub struct Enrollment<T, K> {
    /// Store this. Losing it loses the key.
    pub template: T,
    /// Use this, and do not store it beside the template.
    pub key: K,
}

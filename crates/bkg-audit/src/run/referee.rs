//! The only code that holds both a target's secrets and an adversary's guesses.

use bkg_core::{ConstantTimeEq, EnrollError, KeyGenError, Subject};
use bkg_metrics::{GuessOrder, search};

use super::Run;
use crate::audit::Confirm;
use crate::protocol::split;
use crate::report::{Count, Found, Score};
use crate::seed::Seed;
use crate::{AuditError, Auditable, Enrolled, Guesses, Prediction, Predictor, Protocol};

/// An enrolled subject, secrets and all.
pub(super) struct Target<'a, S: Auditable> {
    pub(super) scheme: &'a S,
    pub(super) subject: &'a Subject<S::Reading>,
    pub(super) enrolment: &'a [S::Reading],
    pub(super) probes: &'a [S::Reading],
    pub(super) enrolled: Enrolled<S>,
}

impl<'a, S: Auditable> Target<'a, S> {
    pub(super) fn enrol(
        run: &Run<'_, S>,
        scheme: &'a S,
        subject: &'a Subject<S::Reading>,
        seed: Seed,
    ) -> Result<Self, EnrollError> {
        let (enrolment, probes) = split(subject, run.enrolment_size);
        if enrolment.len() < run.enrolment_size {
            return Err(EnrollError::TooFewReadings {
                needed: run.enrolment_size,
                found: enrolment.len(),
            });
        }
        Ok(Self {
            scheme,
            subject,
            enrolment,
            probes,
            enrolled: scheme.enroll(enrolment, &mut seed.rng())?,
        })
    }

    pub(super) fn referee(&self, run: &Run<'_, S>) -> Result<Referee<'_, 'a, S>, AuditError> {
        let (scheme, template) = (self.scheme, &self.enrolled.template);
        let elements = run.audit.enrolled_elements;
        let elements = elements.map(|of| of(scheme, self.enrolment, &self.enrolled));
        let predict = run.audit.predict.filter(|_| !run.protocol.exhaustive);
        Ok(Referee {
            target: self,
            elements: elements.transpose()?,
            honest_work: run
                .audit
                .honest_work
                .map(|of| of(scheme, template).max(1.0)),
            confirm: run.audit.confirm,
            predictor: predict
                .map(|of| of(scheme, self.enrolment, &self.enrolled))
                .transpose()?,
            executed: 0,
            predicted: Vec::new(),
        })
    }

    /// Whether real key generation on `reading` gives the enrolled key.
    pub(super) fn opens(&self, reading: &S::Reading) -> Result<bool, AuditError> {
        match self.scheme.key_gen(reading, &self.enrolled.template) {
            Ok(key) => Ok(key.ct_eq(&self.enrolled.key).into()),
            Err(fault @ (KeyGenError::Template(_) | KeyGenError::Cancelled)) => Err(fault.into()),
            Err(_) => Ok(false),
        }
    }
}

/// Runs trials against one target, and prices guesses at its key.
pub(super) struct Referee<'t, 'a, S: Auditable> {
    target: &'t Target<'a, S>,
    confirm: Option<Confirm<S>>,
    predictor: Option<Predictor<'t, S::Reading>>,
    pub(super) elements: Option<Vec<i64>>,
    pub(super) honest_work: Option<f64>,
    pub(super) executed: u64,
    pub(super) predicted: Vec<Prediction>,
}

impl<S: Auditable> Referee<'_, '_, S> {
    /// How many of `readings` give the key.
    pub(super) fn try_all<'r>(
        &mut self,
        readings: impl IntoIterator<Item = &'r S::Reading>,
    ) -> Result<Count, AuditError> {
        let (mut accepts, mut trials) = (0, 0);
        for reading in readings {
            let accepted = match self.predictor.as_ref().map(|predict| predict(reading)) {
                Some(prediction) => {
                    self.predicted.push(prediction);
                    prediction.accepted
                }
                None => {
                    self.executed += 1;
                    self.target.opens(reading)?
                }
            };
            accepts += u64::from(accepted);
            trials += 1;
        }
        Ok((accepts, trials))
    }

    pub(super) fn score(&mut self, guesses: Guesses<'_, S>) -> Result<Score, AuditError> {
        let key = self.target.enrolled.key.as_ref();
        Ok(match guesses {
            Guesses::Readings(readings) => match self.try_all(readings)? {
                (0, _) => Score::Miss,
                (hits, tries) => {
                    let calls = (tries + 1) as f64 / (hits + 1) as f64;
                    Score::found(
                        (calls * self.honest_work.unwrap_or(1.0)).log2(),
                        self.predictor.is_none(),
                    )
                }
            },
            Guesses::Keys(keys) => {
                let place = keys
                    .take(Protocol::SEARCH_LIMIT as usize)
                    .position(|k| k == key);
                place.map_or(Score::Miss, |p| Score::found((p as f64 + 1.0).log2(), true))
            }
            Guesses::Integers => count_up_to(key),
            Guesses::Elements(order) => {
                let (elements, template) = (self.elements()?, &self.target.enrolled.template);
                let found = price(&*order, elements)?;
                if found.executed
                    && self
                        .confirm
                        .is_some_and(|opens| !opens(self.target.scheme, template, elements))
                {
                    let fault = "a search reached the enrolled key elements, and they do not open the template";
                    return Err(AuditError::Other(fault.into()));
                }
                Score::Found(found)
            }
            Guesses::DepthFirst(order) => {
                Score::found(order.estimate(self.elements()?, 0.0)?, false).revealing()
            }
            Guesses::Estimate(bits) => Score::found(bits, false).revealing(),
            Guesses::Inapplicable(reason) => Score::Inapplicable(reason),
        })
    }

    fn elements(&self) -> Result<&[i64], AuditError> {
        let mend = "an adversary guessed key elements, so the audit needs `scoring_elements`";
        let elements = self.elements.as_deref();
        elements.ok_or_else(|| AuditError::Settings(mend.into()))
    }
}

/// The place of `key` in `order`: counted if a search reaches it, and estimated otherwise.
pub(crate) fn price(order: &dyn GuessOrder, key: &[i64]) -> Result<Found, AuditError> {
    let rank = order.estimate_rank(key)?;
    let limit_bits = (Protocol::SEARCH_LIMIT as f64).log2();
    let within_reach = rank.lower_bits <= limit_bits;
    let place = within_reach
        .then(|| search(order, key, Protocol::SEARCH_LIMIT))
        .flatten();
    Ok(Found {
        bits: place.map_or(rank.bits.max(limit_bits), |place| (place as f64).log2()),
        executed: place.is_some(),
        reveals_reading: true,
        model: Some(order.name()),
    })
}

/// The cost of counting up to `key`, if it is under 2^80 in either byte order.
fn count_up_to(key: &[u8]) -> Score {
    let push = |value: u128, &byte: &u8| value.saturating_mul(256).saturating_add(byte.into());
    let (big, little) = (key.iter().fold(0, push), key.iter().rfold(0, push));
    let guess = |place: u128| (place / 2, if place % 2 == 0 { big } else { little });
    let hit = (0..u128::from(Protocol::SEARCH_LIMIT))
        .map(guess)
        .position(|(n, key)| n == key);
    match (hit, (2.0 * big.min(little) as f64 + 1.0).log2()) {
        (Some(place), _) => Score::found((place as f64 + 1.0).log2(), true),
        (None, bits) if bits <= Protocol::WEAK_BITS => Score::found(bits, false),
        (None, _) => Score::Miss,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The guesses are 0, 0, 1, 1, 2, 2, 3, 3: big-endian first.
    #[test]
    fn counting_finds_small_keys_in_either_byte_order() {
        assert_eq!(count_up_to(&[0; 32]), Score::found(0.0, true));
        assert_eq!(count_up_to(&[0, 0, 0, 3]), Score::found(7f64.log2(), true));
        assert_eq!(count_up_to(&[3, 0, 0, 0]), Score::found(3.0, true));
        assert_eq!(count_up_to(&[0xff; 8]), Score::found(65.0, false));
        assert_eq!(count_up_to(&[0xff; 32]), Score::Miss);
    }
}

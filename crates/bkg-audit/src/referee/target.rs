//! One enrolled subject, and the pricing of guesses at their key.

use bkg_core::ExposeSecret;
use bkg_core::{Basis, ConstantTimeEq, EnrollError, KeyGenError, Subject};
use bkg_metrics::{AppendixB, GuessOrder, search};

use super::audit::{Confirm, Elements};
use super::run::Run;
use crate::protocol::split;
use crate::report::{Count, Found, Score};
use crate::{AuditError, Auditable, Enrolled, Guesses, Prediction, Predictor, Pricer, Protocol};
use bkg_corpus::Seed;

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
        Ok(Self {
            scheme,
            subject,
            enrolment,
            probes,
            enrolled: scheme.enroll(enrolment, &mut seed.rng())?,
        })
    }

    pub(super) fn referee<'t>(
        &'t self,
        run: &'t Run<'_, S>,
    ) -> Result<Referee<'t, 'a, S>, AuditError> {
        let (scheme, template) = (self.scheme, &self.enrolled.template);
        let elements = run.audit.enrolled_elements;
        let elements = elements.map(|of| of(scheme, self.enrolment, &self.enrolled));
        let predict = run
            .audit
            .predict
            .as_ref()
            .filter(|_| !run.protocol.exhaustive);
        Ok(Referee {
            target: self,
            elements: elements.transpose()?,
            honest_work: run
                .audit
                .honest_work
                .as_ref()
                .map(|of| of(scheme, template).max(1.0)),
            search_limit: run.protocol.search_limit(),
            confirm: run.audit.confirm.as_ref(),
            elements_of: run.audit.element_rates.map(|(_, of)| of),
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
    search_limit: u64,
    confirm: Option<&'t Confirm<S>>,
    elements_of: Option<Elements<S>>,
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
        let readings: Vec<_> = readings.into_iter().collect();
        let outcomes: Vec<bool> = match &self.predictor {
            Some(predict) => {
                let predictions = predict(&readings)?;
                self.predicted.extend(&predictions);
                predictions
                    .iter()
                    .map(|prediction| prediction.accepted)
                    .collect()
            }
            None => {
                self.executed += readings.len() as u64;
                readings
                    .iter()
                    .map(|reading| self.target.opens(reading))
                    .collect::<Result<_, _>>()?
            }
        };
        if outcomes.len() != readings.len() {
            return Err(AuditError::Settings(
                "a predictor must give one prediction per reading".into(),
            ));
        }
        Ok((
            outcomes.iter().filter(|&&accepted| accepted).count() as u64,
            readings.len() as u64,
        ))
    }

    /// How many of `readings` give the key's elements, if the audit rates those.
    pub(super) fn match_elements(&self, readings: &[&S::Reading]) -> Option<Count> {
        let (elements_of, target) = (self.elements_of?, self.target);
        let elements =
            |reading| elements_of(target.scheme, reading, &target.enrolled.template).ok();
        let matches = readings
            .iter()
            .filter(|reading| elements(reading) == self.elements);
        Some((matches.count() as u64, readings.len() as u64))
    }

    pub(super) fn score(&mut self, guesses: Guesses<'_, S>) -> Result<Score, AuditError> {
        let key = self.target.enrolled.key.expose_secret();
        Ok(match guesses {
            Guesses::Readings(readings) => {
                // An attacker skips any further check, such as a shape gate.
                let count = match self.match_elements(&readings) {
                    Some(count) => count,
                    None => self.try_all(readings)?,
                };
                replayed(count, self.honest_work.unwrap_or(1.0))
            }
            Guesses::MadeReadings(readings) => self.try_in_order(readings)?,
            Guesses::Keys {
                keys,
                reveal_reading,
            } => {
                let score =
                    Score::reached(keys.take(self.search_limit as usize).position(|k| k == key));
                if reveal_reading {
                    score.revealing()
                } else {
                    score
                }
            }
            Guesses::Integers => count_up_to(key, self.search_limit),
            Guesses::Elements(order) => {
                let (elements, template) = (self.elements()?, &self.target.enrolled.template);
                let found = price(&*order, elements, self.search_limit)?;
                if found.basis == Basis::Executed
                    && self
                        .confirm
                        .is_some_and(|opens| !opens(self.target.scheme, template, elements))
                {
                    let fault = "a search reached the enrolled key elements, and they do not open the template";
                    return Err(AuditError::Other(fault.into()));
                }
                Score::Found(found)
            }
            Guesses::DepthFirst(order) => depth_first(&order, self.elements()?)?,
            Guesses::Estimate(bits) => Score::found(bits, Basis::Extrapolated).revealing(),
            Guesses::Inapplicable(reason) => Score::Inapplicable(reason),
        })
    }

    fn try_in_order(
        &mut self,
        readings: impl Iterator<Item = S::Reading>,
    ) -> Result<Score, AuditError> {
        for (index, reading) in readings.take(self.search_limit as usize).enumerate() {
            if self.try_all([&reading])?.0 > 0 {
                let guesses = (index + 1) as f64 * self.honest_work.unwrap_or(1.0);
                return Ok(Score::found(guesses.log2(), Basis::Executed));
            }
        }
        Ok(Score::Miss)
    }

    /// The one place where code from outside the referee is shown the enrolment readings for a cost.
    pub(super) fn price_from_readings(&self, pricer: &Pricer<'_, S>) -> Result<Score, AuditError> {
        let bits = pricer(&self.target.enrolled.template, self.target.enrolment)?;
        Ok(Score::found(bits, Basis::Extrapolated).revealing())
    }

    fn elements(&self) -> Result<&[i64], AuditError> {
        let mend = "an adversary guessed key elements, so the audit needs `scoring_elements`";
        let elements = self.elements.as_deref();
        elements.ok_or_else(|| AuditError::Settings(mend.into()))
    }
}

/// The place of `key` in `order`: counted if a search reaches it, and estimated otherwise.
pub(crate) fn price(order: &dyn GuessOrder, key: &[i64], limit: u64) -> Result<Found, AuditError> {
    let rank = order.estimate_rank(key)?;
    let limit_bits = (limit as f64).log2();
    // A search that is estimated at over twice the limit is not started.
    let within_reach = rank.bits <= limit_bits + 1.0;
    let place = within_reach.then(|| search(order, key, limit)).flatten();
    let bits = place.map_or(rank.bits.max(limit_bits), |place| (place as f64).log2());
    Ok(Found {
        bits: order
            .exhaustive_bits(key)
            .map_or(bits, |space| bits.min(space)),
        basis: place.map_or(Basis::Extrapolated, |_| Basis::Executed),
        reveals_reading: true,
        was_told: false,
        model: Some(order.name()),
    })
}

/// If m of n readings give the key, trying them in random order takes (n + 1) / (m + 1) calls.
pub(crate) fn replayed((hits, tries): Count, work_per_call: f64) -> Score {
    let calls = (tries + 1) as f64 / (hits + 1) as f64;
    match hits {
        0 => Score::Miss,
        _ => Score::found((calls * work_per_call).log2(), Basis::Measured),
    }
}

/// Guessing Distance is told the target's values. Where that is worth more than this, as with
/// random 32-bit elements, its figure means nothing.
const MAX_UNPRICED_BITS: f64 = 16.0;

pub(crate) fn depth_first(order: &AppendixB, key: &[i64]) -> Result<Score, AuditError> {
    Ok(match order.unpriced_bits(key) <= MAX_UNPRICED_BITS {
        true => Score::Found(Found {
            bits: order.estimate(key, 0.0)?,
            basis: Basis::Extrapolated,
            reveals_reading: true,
            was_told: true,
            model: None,
        }),
        false => Score::Inapplicable(
            "the key has values far from any in the population, which it would get for free".into(),
        ),
    })
}

/// The cost of counting up to `key`, if it is under 2^80 in either byte order.
fn count_up_to(key: &[u8], limit: u64) -> Score {
    let push = |value: u128, &byte: &u8| value.saturating_mul(256).saturating_add(byte.into());
    let (big, little) = (key.iter().fold(0, push), key.iter().rfold(0, push));
    let least = big.min(little);
    let bits = (2.0 * least as f64 + f64::from(1 + u8::from(little < big))).log2();
    match bits <= Protocol::WEAK_BITS {
        // Counting is a search only in name: it is sure to reach the key at this place.
        true if least < u128::from(limit / 2) => Score::found(bits, Basis::Executed),
        true => Score::found(bits, Basis::Extrapolated),
        false => Score::Miss,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The guesses are 0, 0, 1, 1, 2, 2, 3, 3: big-endian first.
    #[test]
    fn counting_finds_small_keys_in_either_byte_order() {
        assert_eq!(
            count_up_to(&[0; 32], 1 << 20),
            Score::found(0.0, Basis::Executed)
        );
        assert_eq!(
            count_up_to(&[0, 0, 0, 3], 1 << 20),
            Score::found(7f64.log2(), Basis::Executed)
        );
        assert_eq!(
            count_up_to(&[3, 0, 0, 0], 1 << 20),
            Score::found(3.0, Basis::Executed)
        );
        assert_eq!(
            count_up_to(&[0xff; 8], 1 << 20),
            Score::found(65.0, Basis::Extrapolated)
        );
        assert_eq!(count_up_to(&[0xff; 32], 1 << 20), Score::Miss);
    }
}

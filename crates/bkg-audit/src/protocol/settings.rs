use bkg_core::{RejectRate, Subject};
use serde::Serialize;

use crate::AuditError;

/// How an audit splits a corpus, and what counts as broken.
///
/// Fields may be added, so end a literal with `..Protocol::default()`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Protocol {
    /// How many genuine samples enrol; the rest probe. By default it is the scheme's own number,
    /// or half of the median subject's samples, at most 10.
    pub enroll: Option<usize>,
    /// Which samples enrol.
    pub enroll_from: EnrollFrom,
    /// How many of a person's readings make one attempt, which succeeds if any does. The locks try
    /// their mean too. It holds for owners, impostors and forgers, and a last attempt may be short.
    pub probes: usize,
    /// Subject `i` is in fold `i mod folds`, and is scored by a scheme fitted on the other folds.
    pub folds: usize,
    /// Tunes the tolerance on the training folds towards this false reject rate.
    pub target_frr: Option<f64>,
    /// A requirement is broken when an attack wins within 2 to this power guesses.
    pub floor_bits: f64,
    /// Searches really run for up to 2 to this power guesses, at most 2^24. Dearer costs are estimates.
    pub search_bits: u8,
    /// Runs every trial, even those whose outcome the referee can predict.
    pub exhaustive: bool,
    /// One seed gives one report, on any number of threads.
    pub seed: u64,
}

/// Which of a subject's genuine samples enrol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EnrollFrom {
    /// The first ones captured, as in real use.
    #[default]
    First,
    /// Evenly from all of them, which mixes the sessions and flatters the error rates.
    Spread,
}

impl Protocol {
    /// A requirement is weak when an attack wins within 2 to this power guesses.
    pub const WEAK_BITS: f64 = 80.0;

    /// The protocol for a first look: 3 folds and searches of 2^14 guesses.
    pub fn quick() -> Self {
        Self {
            folds: 3,
            search_bits: 14,
            ..Self::default()
        }
    }

    pub(crate) fn search_limit(&self) -> u64 {
        1 << self.search_bits
    }

    pub(crate) fn check(&self) -> Result<(), AuditError> {
        let fault = if self.enroll == Some(0) {
            "at least one sample must enrol"
        } else if self.probes == 0 {
            "an attempt takes at least one probe"
        } else if self.folds < 2 {
            "there must be at least 2 folds, so that nobody is scored on their own fitting"
        } else if !(self.floor_bits >= 0.0 && self.floor_bits.is_finite()) {
            "the floor is a number of bits, 0 or more"
        } else if self.search_bits > 24 {
            "searches are limited to 2^24 guesses"
        } else {
            return self.targets(&[]).map(drop);
        };
        Err(AuditError::Settings(fault.into()))
    }

    /// The rates to aim at: `target_frrs` in their order, each once, or else the protocol's own, if any.
    pub(crate) fn targets(&self, target_frrs: &[f64]) -> Result<Vec<RejectRate>, AuditError> {
        let mut targets = Vec::new();
        for &share in target_frrs
            .iter()
            .chain(self.target_frr.iter().filter(|_| target_frrs.is_empty()))
        {
            let target =
                RejectRate::new(share).map_err(|cause| AuditError::Settings(cause.to_string()))?;
            targets.extend((!targets.contains(&target)).then_some(target));
        }
        Ok(targets)
    }

    /// How many samples enrol, given the scheme's own `preference`.
    pub fn enrolment_size<R>(&self, subjects: &[Subject<R>], preference: Option<usize>) -> usize {
        let usual = || bkg_corpus::usual_enrolment(subjects);
        self.enroll.or(preference).unwrap_or_else(usual)
    }

    /// A copy of `subject` whose first `size` genuine readings are those that enrol.
    pub fn arrange<R: Clone>(&self, subject: &Subject<R>, size: usize) -> Subject<R> {
        let mut arranged = subject.clone();
        let count = arranged.genuine.len();
        if self.enroll_from == EnrollFrom::Spread && size < count {
            for slot in 0..size {
                arranged.genuine[slot..=slot * count / size].rotate_right(1);
            }
        }
        arranged
    }
}

impl Default for Protocol {
    fn default() -> Self {
        Self {
            enroll: None,
            enroll_from: EnrollFrom::First,
            probes: 1,
            folds: 10,
            target_frr: None,
            floor_bits: 40.0,
            search_bits: 20,
            exhaustive: false,
            seed: 0,
        }
    }
}

/// An arranged subject's enrolment readings and probes.
pub(crate) fn split<R>(subject: &Subject<R>, size: usize) -> (&[R], &[R]) {
    subject.genuine.split_at(size.min(subject.genuine.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spread_enrols_evenly_and_keeps_the_probes_in_order() {
        let protocol = Protocol {
            enroll_from: EnrollFrom::Spread,
            ..Protocol::default()
        };
        let arranged = protocol.arrange(&Subject::new("a", (0..9).collect()), 3);
        assert_eq!(arranged.genuine, [0, 3, 6, 1, 2, 4, 5, 7, 8]);
    }

    #[test]
    fn half_of_the_samples_enrol_but_at_most_ten() {
        let size = |n| Protocol::default().enrolment_size(&[Subject::new("a", vec![0; n])], None);
        assert_eq!([1, 7, 20, 400].map(size), [1, 3, 10, 10]);
    }
}

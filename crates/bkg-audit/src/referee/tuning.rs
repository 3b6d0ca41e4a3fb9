//! Gives each fold its scheme, at each target false reject rate.

use std::collections::HashMap;
use std::sync::Arc;

use bkg_core::{FitError, RejectRate, Subject, Tolerance};
use bkg_corpus::Seed;

use super::Audit;
use super::audit::Fitting;
use super::run::{Fitted, Run};
use super::target::{Referee, Target};
use crate::protocol::{MAX_SAMPLED_SUBJECTS, USUAL_TARGET, least_tolerance};
use crate::{AuditError, Auditable, Within};

/// Narrows a range of five decades to under 0.3%.
const BISECTIONS: usize = 12;

type Subjects<'a, S> = [&'a Subject<<S as bkg_core::Scheme>::Reading>];

impl<S: Auditable> Audit<S> {
    /// Whether a target changes anything.
    pub(super) fn is_tunable(&self) -> bool {
        self.tunes_slack() || !matches!(self.fitting, Fitting::Tuned(Tolerance::Fixed, _))
    }

    /// The target when none is asked for, unless the tolerance has a default.
    pub(super) fn default_target(&self) -> Option<RejectRate> {
        match self.fitting {
            Fitting::ToRate(rate, _) => Some(rate),
            Fitting::Tuned(Tolerance::Whole { .. }, _) => Some(USUAL_TARGET),
            Fitting::Tuned(..) => self.tunes_slack().then_some(USUAL_TARGET),
        }
    }

    fn tunes_slack(&self) -> bool {
        matches!(self.within, Some(Within::Tuned))
    }
}

impl<S: Auditable> Run<'_, S> {
    /// One scheme for each of `targets`, or with none, the one at its default tolerance.
    pub(super) fn fit(
        &self,
        training: &Subjects<'_, S>,
        targets: &[RejectRate],
        seed: Seed,
    ) -> Result<Vec<Fitted<S>>, AuditError> {
        let unsuited = |cause: FitError| AuditError::Unsuited {
            scheme: self.audit.name.clone(),
            cause: cause.to_string(),
        };
        let slack = match self.audit.within {
            Some(Within::Elements(slack)) => slack,
            _ => 0,
        };
        let (tolerance, fit) = match &self.audit.fitting {
            Fitting::Tuned(tolerance, fit) => (*tolerance, fit),
            Fitting::ToRate(..) if self.audit.tunes_slack() => {
                let fault = "a scheme that meets its target by itself leaves no tolerance to tune";
                return Err(AuditError::Settings(fault.into()));
            }
            Fitting::ToRate(_, fit) => {
                let schemes = fit(training, targets).map_err(unsuited)?;
                let fitted = |scheme| Fitted {
                    scheme: Arc::new(scheme),
                    tolerance: None,
                    slack,
                };
                return Ok(schemes.into_iter().map(fitted).collect());
            }
        };
        let fit = |at| {
            Ok(Fitted {
                scheme: fit(training, at).map_err(unsuited)?,
                tolerance: (tolerance != Tolerance::Fixed).then_some(at),
                slack,
            })
        };
        let sample = seed.sample(training, MAX_SAMPLED_SUBJECTS);
        if self.audit.tunes_slack() {
            return self.tune_slack(&fit(tolerance.default_value())?, targets, &sample, seed);
        }
        if targets.is_empty() || tolerance == Tolerance::Fixed {
            return Ok(vec![fit(tolerance.default_value())?]);
        }
        // Every target's search starts alike, so each tolerance is tried once.
        let mut tried = HashMap::new();
        let mut frr = |at: f64| {
            if let Some(&frr) = tried.get(&at.to_bits()) {
                return Ok(frr);
            }
            let frr = self.frr(&fit(at)?, &sample, seed)?;
            tried.insert(at.to_bits(), frr);
            Ok(frr)
        };
        let tuned = |target: &RejectRate| {
            fit(least(tolerance, |at| {
                frr(at).map(|frr| frr <= target.share())
            })?)
        };
        targets.iter().map(tuned).collect()
    }

    fn tune_slack(
        &self,
        exact: &Fitted<S>,
        targets: &[RejectRate],
        sample: &Subjects<'_, S>,
        seed: Seed,
    ) -> Result<Vec<Fitted<S>>, AuditError> {
        let distances = self.with_each(exact, sample, seed, |referee, attempts| {
            let nearest = |attempt: &&[S::Reading]| {
                referee
                    .distances(&Vec::from_iter(*attempt))
                    .into_iter()
                    .flatten()
                    .min()
            };
            Ok(attempts.iter().map(nearest).collect::<Vec<_>>())
        })?;
        let distances = distances.concat();
        let fitted = |target: &RejectRate| {
            let slack = least_tolerance(&distances, target.share());
            Fitted {
                scheme: Arc::clone(&exact.scheme),
                tolerance: Some(slack as f64),
                slack,
            }
        };
        Ok(targets.iter().map(fitted).collect())
    }

    /// NaN if nobody makes an attempt, which meets no target.
    fn frr(
        &self,
        fitted: &Fitted<S>,
        sample: &Subjects<'_, S>,
        seed: Seed,
    ) -> Result<f64, AuditError> {
        let counts = self.with_each(fitted, sample, seed, |referee, attempts| {
            let singles = referee.try_each(attempts.iter().copied().flatten())?;
            referee.judge(attempts, &singles)
        })?;
        let (accepts, trials) = counts
            .iter()
            .fold((0, 0), |sum, own| (sum.0 + own.0, sum.1 + own.1));
        Ok((trials - accepts) as f64 / trials as f64)
    }

    /// What `judge` makes of the attempts of each subject who can be enrolled.
    fn with_each<T>(
        &self,
        fitted: &Fitted<S>,
        sample: &Subjects<'_, S>,
        seed: Seed,
        judge: impl Fn(&mut Referee<'_, '_, S>, &[&[S::Reading]]) -> Result<T, AuditError>,
    ) -> Result<Vec<T>, AuditError> {
        self.stage.advance(0)?;
        let targets = sample.iter().enumerate().filter_map(|(index, subject)| {
            Target::enrol(self, fitted, subject, seed.child("enrol", index)).ok()
        });
        let judged = |target: Target<'_, S>| {
            let attempts: Vec<_> = target.probes.chunks(self.protocol.probes).collect();
            judge(&mut target.referee(self)?, &attempts)
        };
        targets.map(judged).collect()
    }
}

/// The least value of `tolerance` that `meets` the target, or else the greatest.
fn least(
    tolerance: Tolerance,
    mut meets: impl FnMut(f64) -> Result<bool, AuditError>,
) -> Result<f64, AuditError> {
    match tolerance {
        Tolerance::Whole { min, max } => {
            let (mut strict, mut lenient) = (min, max);
            while strict < lenient {
                let middle = strict.midpoint(lenient);
                match meets(middle.into())? {
                    true => lenient = middle,
                    false => strict = middle + 1,
                }
            }
            Ok(lenient.into())
        }
        Tolerance::Range {
            min: mut strict,
            max: mut lenient,
            ..
        } => {
            for _ in 0..BISECTIONS {
                let middle = match strict > 0.0 {
                    true => (strict * lenient).sqrt(),
                    false => strict.midpoint(lenient),
                };
                match meets(middle)? {
                    true => lenient = middle,
                    false => strict = middle,
                }
            }
            Ok(lenient)
        }
        _ => Ok(tolerance.default_value()),
    }
}

use std::sync::Arc;

use bkg_core::{FitError, RejectRate, Subject, Tolerance};

use super::audit::Fitting;

use super::run::Run;
use super::target::Target;
use crate::protocol::MAX_SAMPLED_SUBJECTS;
use crate::{AuditError, Auditable};
use bkg_corpus::Seed;

/// Narrows a range of five decades to under 0.3%.
const BISECTIONS: usize = 12;

impl<S: Auditable> Run<'_, S> {
    /// One fold's scheme, and its tolerance if it has one.
    pub(super) fn fit(
        &self,
        training: &[&Subject<S::Reading>],
        seed: Seed,
    ) -> Result<(Arc<S>, Option<f64>), AuditError> {
        let target = self.protocol.target_frr;
        let unsuited = |cause: FitError| AuditError::Unsuited {
            scheme: self.audit.name.clone(),
            cause: cause.to_string(),
        };
        match &self.audit.fitting {
            Fitting::ToRate(default, fit) => {
                let rate = target.map_or(Ok(*default), RejectRate::new)?;
                Ok((fit(training, rate).map_err(unsuited)?, None))
            }
            Fitting::Tuned(tolerance, fit) => {
                let fit = |at| fit(training, at).map_err(unsuited);
                let value = match (target, *tolerance) {
                    (Some(target), Tolerance::Range { min, max, .. }) => {
                        self.tune(fit, (min, max), target, training, seed)?
                    }
                    _ => tolerance.default_value(),
                };
                Ok((
                    fit(value)?,
                    (*tolerance != Tolerance::Fixed).then_some(value),
                ))
            }
        }
    }

    /// The least tolerance whose FRR on `training` meets `target`.
    fn tune(
        &self,
        fit: impl Fn(f64) -> Result<Arc<S>, AuditError>,
        (mut strict, mut lenient): (f64, f64),
        target: f64,
        training: &[&Subject<S::Reading>],
        seed: Seed,
    ) -> Result<f64, AuditError> {
        let sample = seed.sample(training, MAX_SAMPLED_SUBJECTS);
        for _ in 0..BISECTIONS {
            self.stage.advance(0)?;
            let middle = match strict > 0.0 {
                true => (strict * lenient).sqrt(),
                false => strict.midpoint(lenient),
            };
            let scheme = fit(middle)?;
            let (mut rejects, mut trials) = (0, 0);
            for (index, subject) in sample.iter().enumerate() {
                let seed = seed.child("enrol", index);
                if let Ok(target) = Target::enrol(self, &scheme, subject, seed) {
                    let mut referee = target.referee(self)?;
                    let attempts: Vec<_> = target.probes.chunks(self.protocol.probes).collect();
                    let singles = referee.try_each(target.probes)?;
                    let accepts = referee.judge(&attempts, &singles)?;
                    rejects += accepts.1 - accepts.0;
                    trials += accepts.1;
                }
            }
            match trials > 0 && rejects as f64 <= target * trials as f64 {
                true => lenient = middle,
                false => strict = middle,
            }
        }
        Ok(lenient)
    }
}

use bkg_core::{Subject, Tolerance};

use super::Run;
use super::referee::Target;
use crate::population::MAX_SAMPLED_SUBJECTS;
use crate::seed::Seed;
use crate::{AuditError, Auditable};

/// Narrows a range of five decades to under 0.3%.
const BISECTIONS: usize = 12;

impl<S: Auditable> Run<'_, S> {
    /// The tolerance for one fold: the least whose FRR on `training` meets the target.
    pub(super) fn tune(
        &self,
        training: &[&Subject<S::Reading>],
        seed: Seed,
    ) -> Result<f64, AuditError> {
        let (target, mut strict, mut lenient) =
            match (self.protocol.target_frr, self.audit.tolerance) {
                (Some(target), Tolerance::Range { min, max, .. }) => (target, min, max),
                (Some(target), Tolerance::AcceptRate { .. }) => return Ok(1.0 - target),
                (_, tolerance) => return Ok(tolerance.default_value()),
            };
        let sample = seed.sample(training, MAX_SAMPLED_SUBJECTS);
        for _ in 0..BISECTIONS {
            self.stage.advance(0)?;
            let middle = match strict > 0.0 {
                true => (strict * lenient).sqrt(),
                false => strict.midpoint(lenient),
            };
            let scheme = self.fit(training, middle)?;
            let (mut rejects, mut trials) = (0, 0);
            for (index, subject) in sample.iter().enumerate() {
                let seed = seed.child("enrol", index);
                if let Ok(target) = Target::enrol(self, &scheme, subject, seed) {
                    let accepts = target.referee(self)?.try_all(target.probes)?;
                    rejects += target.probes.len() as u64 - accepts.0;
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

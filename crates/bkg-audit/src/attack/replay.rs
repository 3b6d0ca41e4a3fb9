use super::{Adversary, Attack, Guesses};
use crate::{AuditError, Auditable, Population};

/// Tries the population's samples as readings.
pub(crate) struct Replay;

impl<S: Auditable> Adversary<S> for Replay {
    fn name(&self) -> &'static str {
        "replay"
    }

    fn prepare<'a>(&self, population: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        let readings = || population.readings().iter().map(|&(_, reading)| reading);
        Ok(Box::new(move |_| {
            Ok(Guesses::Readings(readings().collect()))
        }))
    }
}

//! The two attacks that take no thought.

use super::{Attack, Guesses};
use crate::{AuditError, Auditable, Population};

/// Tries the population's samples as readings.
pub(crate) fn replay<'a, S: Auditable>(
    known: &'a Population<'a, S>,
) -> Result<Attack<'a, S>, AuditError> {
    let readings = || known.readings().iter().map(|&(_, reading)| reading);
    Ok(Box::new(move |_| {
        Ok(Guesses::Readings(readings().collect()))
    }))
}

/// Tries small integers as keys.
pub(crate) fn small_keys<'a, S: Auditable>(
    _: &'a Population<'a, S>,
) -> Result<Attack<'a, S>, AuditError> {
    Ok(Box::new(|_| Ok(Guesses::Integers)))
}

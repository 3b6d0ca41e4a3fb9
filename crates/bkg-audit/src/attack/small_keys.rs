use super::{Adversary, Attack, Guesses};
use crate::{AuditError, Auditable, Population};

/// Tries small integers as keys.
pub(crate) struct SmallKeys;

impl<S: Auditable> Adversary<S> for SmallKeys {
    fn name(&self) -> &'static str {
        "small-keys"
    }

    fn prepare<'a>(&self, _: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        Ok(Box::new(|_| Ok(Guesses::Integers)))
    }
}

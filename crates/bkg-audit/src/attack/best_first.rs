use bkg_core::KeyElements;
use bkg_metrics::best_model;

use super::{Adversary, Attack, Guesses, NO_POPULATION};
use crate::{AuditError, Auditable, Population};

/// Models the keys that the population's samples give under the target's template, and guesses
/// in order of joint probability.
pub(crate) struct BestFirst;

impl<S: Auditable + KeyElements> Adversary<S> for BestFirst {
    fn name(&self) -> &'static str {
        "best-first"
    }

    fn prepare<'a>(&self, population: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        Ok(Box::new(|clues| {
            Ok(match population.keys_under(clues.template)? {
                Some((keys, owners)) => Guesses::Elements(best_model(&keys, Some(&owners))?.into()),
                None => Guesses::Inapplicable(NO_POPULATION.into()),
            })
        }))
    }
}

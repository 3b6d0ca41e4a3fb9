use bkg_core::{KeyElements, Scheme};
use bkg_metrics::{KeyTable, best_model};

use super::{Adversary, Attack, Guesses, NO_POPULATION};
use crate::{AuditError, Auditable, Population};

/// Models the keys that the population's samples give under the target's template, and guesses
/// in order of joint probability.
pub struct BestFirst;

impl<S: Auditable + KeyElements> Adversary<S> for BestFirst {
    fn name(&self) -> &'static str {
        "best-first"
    }

    fn prepare<'a>(&self, population: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        Ok(Box::new(|clues| {
            likeliest_first(population.keys_under(clues.template)?)
        }))
    }
}

/// The guesses of someone who knows these keys under the template, and whose each is.
pub(crate) fn likeliest_first<'a, S: Scheme>(
    known: Option<(KeyTable, Vec<usize>)>,
) -> Result<Guesses<'a, S>, AuditError> {
    Ok(match known {
        Some((keys, owners)) => Guesses::Elements(best_model(&keys, Some(&owners))?.into()),
        None => Guesses::Inapplicable(NO_POPULATION.into()),
    })
}

use std::sync::Arc;

use bkg_core::{KeyElements, Scheme};
use bkg_metrics::{AppendixB, KeyTable, MetricsError};

use super::{Attack, Guesses, NO_POPULATION, inapplicable};
use crate::{AuditError, Auditable, Population};

/// GD-P: guesses from the other subjects' own keys, and ignores the template.
pub(crate) fn gd_population<'a, S: Auditable + KeyElements>(
    population: &'a Population<'a, S>,
) -> Result<Attack<'a, S>, AuditError> {
    Ok(match in_depth::<S>(population.own_keys()?)? {
        Guesses::DepthFirst(order) => Box::new(move |_| Ok(Guesses::DepthFirst(order.clone()))),
        Guesses::Inapplicable(reason) => inapplicable(reason),
        _ => inapplicable(NO_POPULATION),
    })
}

/// GD-U: guesses from the keys that the other subjects' samples give under the target's template.
pub(crate) fn gd_template<'a, S: Auditable + KeyElements>(
    population: &'a Population<'a, S>,
) -> Result<Attack<'a, S>, AuditError> {
    Ok(Box::new(|clues| {
        in_depth(population.keys_under(clues.template)?.map(|(keys, _)| keys))
    }))
}

pub(crate) fn in_depth<'a, S: Scheme>(
    keys: Option<KeyTable>,
) -> Result<Guesses<'a, S>, AuditError> {
    match keys.as_ref().map(AppendixB::fit) {
        Some(Ok(order)) => Ok(Guesses::DepthFirst(Arc::new(order))),
        Some(Err(limit @ MetricsError::TooManyFeatures { .. })) => {
            Ok(Guesses::Inapplicable(limit.to_string()))
        }
        Some(Err(error)) => Err(error.into()),
        None => Ok(Guesses::Inapplicable(NO_POPULATION.into())),
    }
}

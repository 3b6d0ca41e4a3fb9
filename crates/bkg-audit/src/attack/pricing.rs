//! Costs that only the referee can work out.

use bkg_core::Scheme;

use crate::{AuditError, Auditable, Population};

/// The referee's price for an attack whose guesses are too many to list.
///
/// **This is not an [`Adversary`](crate::Adversary): it sees the target's readings.** Its figure is
/// honest only if the order of guesses is fixed by the population and the template, and the
/// readings are used just to find their place in that order. Nothing can check that for you.
pub trait RefereePricing<S: Auditable>: Send + Sync {
    /// Names the attack in reports.
    fn name(&self) -> &'static str;

    /// Fixes the order of guesses from the population, once per fold.
    ///
    /// # Errors
    ///
    /// If it cannot go on, which ends the audit.
    fn prepare<'a>(
        &'a self,
        population: &'a Population<'a, S>,
    ) -> Result<Pricer<'a, S>, AuditError>;
}

/// Estimates log2 of the guesses that a template costs, given the readings that enrolled it.
pub type Pricer<'a, S> = Box<
    dyn Fn(&<S as Scheme>::Template, &[<S as Scheme>::Reading]) -> Result<f64, AuditError>
        + Sync
        + 'a,
>;

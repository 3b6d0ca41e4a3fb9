//! Deciding a trial without running key generation.

/// Predicts whether each of some readings opens one template. It belongs to the referee, so it may know the
/// enrolment readings and the key.
pub type Predictor<'a, R> =
    Box<dyn Fn(&[&R]) -> Result<Vec<Prediction>, crate::AuditError> + Sync + 'a>;

/// The exact outcome of a trial that was not run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// Whether key generation would give the key.
    pub accepted: bool,
    /// Larger for a closer call, in any unit. The closest calls are checked by running them.
    pub closeness: f64,
}

/// For one enrolment and its readings, the numbers in order of the screened readings that may open it. All
/// others must be certain not to.
pub type Screen<'a, S> = Box<
    dyn Fn(
            &[<S as bkg_core::Scheme>::Reading],
            &crate::Enrolled<S>,
        ) -> Result<Vec<usize>, crate::AuditError>
        + Sync
        + 'a,
>;

/// The result of a measure.
pub type Result<T, E = MetricsError> = std::result::Result<T, E>;

/// Why a measure could not be taken.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MetricsError {
    /// There was nothing to measure.
    #[error("{what}: none given, and at least one is needed")]
    Empty {
        /// The input that was empty.
        what: &'static str,
    },
    /// A number was NaN or infinite.
    #[error("{what}: entry {index} (from 0) is not a finite number")]
    NotFinite {
        /// The input that held it.
        what: &'static str,
        /// Its place in that input.
        index: usize,
    },
    /// A number lay outside its domain.
    #[error("{what} must be {expected}, found {found}")]
    OutOfRange {
        /// The number's name.
        what: &'static str,
        /// Its domain.
        expected: &'static str,
        /// Its value.
        found: f64,
    },
    /// Inputs that must line up did not.
    #[error("{what}: expected {expected} entries, found {found}")]
    LengthMismatch {
        /// The input of the wrong length.
        what: &'static str,
        /// The length that the other inputs call for.
        expected: usize,
        /// Its length.
        found: usize,
    },
    /// A table's rows differed in length.
    #[error("row {row} (from 0) has {found} elements, but the first row has {expected}")]
    RaggedRow {
        /// The first row that differs.
        row: usize,
        /// The length of row 0.
        expected: usize,
        /// The length of this row.
        found: usize,
    },
    /// A measure would take too long on this many features.
    #[error("{found} features is over the limit of {limit}: {reason}")]
    TooManyFeatures {
        /// The number of features that count towards the limit.
        found: usize,
        /// The most that the measure takes.
        limit: usize,
        /// Why there is a limit.
        reason: &'static str,
    },
    /// A matrix was not a covariance.
    #[error(
        "the covariance is not symmetric and positive definite at element {element}; \
         if it is singular, add to its diagonal"
    )]
    NotPositiveDefinite {
        /// The element at which the check failed.
        element: usize,
    },
    /// A key lay outside a model's bounds, so it has no rank.
    #[error("element {element} of the key lies outside the model's bounds")]
    KeyOutOfBounds {
        /// An element that lies outside.
        element: usize,
    },
}

pub(crate) fn require_some<T>(what: &'static str, items: &[T]) -> Result<()> {
    if items.is_empty() {
        return Err(MetricsError::Empty { what });
    }
    Ok(())
}

/// At least one number, and all of them finite.
pub(crate) fn require_finite(what: &'static str, numbers: &[f64]) -> Result<()> {
    require_some(what, numbers)?;
    match numbers.iter().position(|number| !number.is_finite()) {
        Some(index) => Err(MetricsError::NotFinite { what, index }),
        None => Ok(()),
    }
}

pub(crate) fn require_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
    if expected != found {
        return Err(MetricsError::LengthMismatch {
            what,
            expected,
            found,
        });
    }
    Ok(())
}

/// `found` is finite and `holds`.
pub(crate) fn require_range(
    what: &'static str,
    found: f64,
    expected: &'static str,
    holds: bool,
) -> Result<()> {
    if !(holds && found.is_finite()) {
        return Err(MetricsError::OutOfRange {
            what,
            expected,
            found,
        });
    }
    Ok(())
}

pub(crate) fn require_at_most(found: usize, limit: usize, reason: &'static str) -> Result<()> {
    if found > limit {
        return Err(MetricsError::TooManyFeatures {
            found,
            limit,
            reason,
        });
    }
    Ok(())
}

use bkg_core::{Cause, EnrollError, FitError, KeyGenError, ReadingError, TemplateError};
use bkg_features::ReadError;
use bkg_metrics::MetricsError;
use thiserror::Error;

/// Why there is no report.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum AuditError {
    /// A file or folder cannot be read as a corpus.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// An option is out of range, or the corpus cannot meet it.
    #[error("{0}")]
    Settings(String),
    /// The scheme does not take this kind of corpus, or cannot be fitted to it.
    #[error("{scheme} cannot be audited on this corpus: {cause}")]
    Unsuited {
        /// Its name.
        scheme: String,
        /// Why.
        cause: String,
    },
    /// Calibration would give a weak or an unusable lock.
    #[error("calibration refused for {0}")]
    Refused(String),
    /// A predicted trial came out differently when it was run, so no prediction can be trusted.
    #[error("{scheme}, subject {subject}: key generation disagrees with the predicted trial")]
    WrongPrediction {
        /// The scheme's name.
        scheme: String,
        /// Whose template it was.
        subject: String,
    },
    /// The progress callback asked to stop.
    #[error("cancelled")]
    Cancelled,
    /// A measure was given input that it does not take.
    #[error(transparent)]
    Metrics(#[from] MetricsError),
    /// A scheme or an adversary failed.
    #[error(transparent)]
    Other(Cause),
}

macro_rules! from_scheme_errors {
    ($($error:ty),*) => {$(
        impl From<$error> for AuditError {
            fn from(error: $error) -> Self {
                Self::Other(error.into())
            }
        }
    )*};
}

from_scheme_errors!(
    EnrollError,
    FitError,
    KeyGenError,
    ReadingError,
    TemplateError
);

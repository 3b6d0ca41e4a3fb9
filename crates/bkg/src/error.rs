use bkg_core::{Cause, EnrollError, KeyGenError, ReadingError, Refusal, TemplateError};
use bkg_schemes::{RefreshError, SecretError};

use crate::CodeError;

/// Why there is no key.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The samples or the second secret are wrong. It never says which, or by how much.
    #[error("no match")]
    Mismatch,
    /// The samples would give a weak or an unusable key. Show the message, and ask for others.
    #[error("enrolment refused: {0}")]
    Refused(Refusal),
    /// More samples are needed.
    #[error("this needs at least {needed} samples, and has {found}{}", if *found > 0 { "; copies count once" } else { "" })]
    TooFewSamples {
        /// The least that will do.
        needed: usize,
        /// The number given. Copies of one sample count once.
        found: usize,
    },
    /// A sample is malformed, or not of the kind that the profile or template takes.
    #[error("{0}")]
    Sample(Cause),
    /// The second secret cannot be used, or is not of the kind that the template takes.
    #[error(transparent)]
    Secret(#[from] SecretError),
    /// A recovery code is mistyped.
    #[error(transparent)]
    Code(#[from] CodeError),
    /// The template or profile is damaged, or of another kind, or from a later release.
    #[error(transparent)]
    Template(#[from] TemplateError),
    /// A template in format 1 does not hold what a refresh needs. Enrol its key again.
    #[error("{}", RefreshError::FirstFormat)]
    FirstFormat,
    /// A key does not have 32 bytes.
    #[error("a key has 32 bytes, and this has {0}")]
    KeyLength(usize),
    /// The caller stopped the search.
    #[error("cancelled")]
    Cancelled,
    /// The system gave no random bytes, or no memory for the password hash.
    #[error("{0}")]
    System(Cause),
}

impl From<ReadingError> for Error {
    fn from(cause: ReadingError) -> Self {
        Self::Sample(cause.into())
    }
}

impl From<EnrollError> for Error {
    fn from(error: EnrollError) -> Self {
        match error {
            EnrollError::TooFewReadings { needed, found } => Self::TooFewSamples { needed, found },
            EnrollError::Refused(refusal) => Self::Refused(refusal),
            EnrollError::Reading(cause) => cause.into(),
            EnrollError::Secret(cause) => cause.into(),
            EnrollError::Template(cause) => cause.into(),
            other => Self::System(other.into()),
        }
    }
}

impl From<KeyGenError> for Error {
    fn from(error: KeyGenError) -> Self {
        match error {
            KeyGenError::Mismatch => Self::Mismatch,
            KeyGenError::Cancelled => Self::Cancelled,
            KeyGenError::Reading(cause) => cause.into(),
            KeyGenError::Secret(cause) => cause.into(),
            KeyGenError::Template(cause) => cause.into(),
            other => Self::System(other.into()),
        }
    }
}

impl From<RefreshError> for Error {
    fn from(error: RefreshError) -> Self {
        match error {
            RefreshError::Open(cause) => cause.into(),
            RefreshError::Enroll(cause) => cause.into(),
            RefreshError::FirstFormat => Self::FirstFormat,
            other => Self::System(other.into()),
        }
    }
}

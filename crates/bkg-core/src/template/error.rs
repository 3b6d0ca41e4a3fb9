use alloc::string::String;

use thiserror::Error;

/// A template or profile that cannot be used.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum TemplateError {
    /// The bytes do not start with the magic number.
    #[error("not a bkg template or profile")]
    NotATemplate,
    /// The format is newer than this release.
    #[error("format version {0} is unknown to this release; a newer one may read it")]
    UnknownVersion(u16),
    /// The scheme is not one of this release's.
    #[error("scheme {0:?} is unknown to this release")]
    UnknownScheme(String),
    /// The checksum is wrong.
    #[error("damaged: the checksum does not match, so it was cut short, extended or changed")]
    Damaged,
    /// The bytes belong to another scheme.
    #[error("expected a file of kind {expected:?}, found one of kind {found:?}")]
    WrongScheme {
        /// The one asked for.
        expected: &'static str,
        /// The one named in the bytes.
        found: String,
    },
    /// The encoding is past [`MAX_TEMPLATE_BYTES`](crate::templates::MAX_TEMPLATE_BYTES).
    #[error("over 64 MiB, which is the limit for a template")]
    TooLarge,
    /// A field, which the message names, breaks a rule of the scheme.
    #[error("invalid contents: {0}")]
    Invalid(String),
}

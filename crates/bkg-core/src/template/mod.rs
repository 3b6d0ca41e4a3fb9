//! The template trait, and the envelope in which every template is stored.

pub(crate) mod checked;
pub(crate) mod encoding;
mod error;
pub(crate) mod wire;

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::error::TemplateError;

/// The public data that enrolment leaves behind.
///
/// Any serde type that does not need a self-describing format becomes a template by naming its
/// scheme. The bytes are:
///
/// | Field | Bytes |
/// |---|---|
/// | magic, `89 42 4b 47` | 4 |
/// | the scheme's own [format version](Self::VERSION), little-endian | 2 |
/// | length of the scheme's name, then the name in UTF-8 | 1 + n |
/// | parameters, then payload: the value in canonical postcard 1 | any |
/// | checksum: the start of the BLAKE3 hash of all the above | 16 |
///
/// The checksum catches accidents, not tampering. A value must serialise the same way every
/// time, so hold a `BTreeMap` where you would hold a `HashMap`.
pub trait Template: Serialize + DeserializeOwned {
    /// Names the scheme in the bytes. At most 255 bytes long.
    const SCHEME: &'static str;

    /// The version of this scheme's format. Raise it when the type's fields change: bytes of any
    /// other version are then refused, unless [`from_bytes`](Self::from_bytes) is overridden.
    const VERSION: u16 = 1;

    /// Encodes the template for storage.
    ///
    /// # Errors
    ///
    /// If it is over 64 MiB, or of a type that postcard cannot write.
    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        encoding::encode(Self::SCHEME, Self::VERSION, self)
    }

    /// Decodes a stored template.
    ///
    /// # Errors
    ///
    /// If the bytes are damaged, of another scheme or an unknown version, or break the scheme's
    /// rules. For a built-in scheme the error names the field.
    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        encoding::decode(Self::SCHEME, Self::VERSION, bytes, |body| {
            body.field("the template")
        })
    }
}

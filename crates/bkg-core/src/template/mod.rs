//! The template trait, and the templates of the built-in schemes.

mod encoding;
mod fuzzy_commitment;
mod grid_profile;
mod hao_wah;
mod interval_matrix;
mod sample_profile;
mod seal;

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::encoding::{FORMAT_VERSION, MAX_TEMPLATE_BYTES, scheme_of};
pub use self::fuzzy_commitment::{Commitment, Decoding};
pub use self::grid_profile::{Direction, GridParameters, GridProfile, GridTemplate};
pub use self::hao_wah::{HaoWahTemplate, Partition, Shape};
pub use self::interval_matrix::{Interval, IntervalMatrix};
pub use self::sample_profile::{SampleParameters, SampleProfile, SampleTemplate};
pub use self::seal::{
    LockProfile, LockTemplate, Locker, MAX_BUDGET, MeasuredStrength, PasswordCost, Provenance,
    Seal, SecretKind,
};
use crate::TemplateError;

/// The public data that enrolment leaves behind.
///
/// Any serde type that does not need a self-describing format becomes a template by naming its
/// scheme. The bytes are:
///
/// | Field | Bytes |
/// |---|---|
/// | magic, `89 42 4b 47` | 4 |
/// | [format version](FORMAT_VERSION), little-endian | 2 |
/// | length of the scheme's name, then the name in UTF-8 | 1 + n |
/// | parameters, then payload: the value in canonical postcard 1 | any |
/// | checksum: the start of the BLAKE3 hash of all the above | 16 |
///
/// The checksum catches accidents, not tampering. A value must serialise the same way every
/// time, so hold a `BTreeMap` where you would hold a `HashMap`.
pub trait Template: Serialize + DeserializeOwned {
    /// Names the scheme in the bytes. At most 255 bytes long.
    const SCHEME: &'static str;

    /// The error's words when the type's own checks refuse what was decoded. postcard drops the
    /// words of the check itself.
    const REFUSAL: &'static str = "a value is outside its limits";

    /// Encodes the template for storage.
    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        encoding::encode(Self::SCHEME, self)
    }

    /// Decodes a stored template. Trailing bytes and unknown versions are errors.
    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        encoding::decode(Self::SCHEME, Self::REFUSAL, bytes)
    }
}

/// Fails with `rule` unless it `holds`.
fn require(holds: bool, rule: &str) -> Result<(), TemplateError> {
    match holds {
        true => Ok(()),
        false => Err(encoding::invalid(rule)),
    }
}

//! The published schemes' templates. Each file has a type, its frozen bytes and its description.

mod bio_hash;
mod fuzzy_commitment;
mod fuzzy_vault;
mod hao_wah;
mod interval_matrix;
mod iron_mask;

use alloc::string::String;

pub use self::bio_hash::{BioHash, Projector};
pub use self::fuzzy_commitment::{Commitment, Decoding};
pub use self::fuzzy_vault::{Quartiles, Vault};
pub use self::hao_wah::{HaoWahTemplate, Partition, Shape};
pub use self::interval_matrix::{Interval, IntervalMatrix};
pub use self::iron_mask::Rotation;
use crate::{Template, TemplateError};

const PUBLISHED: &[Entry] = &[
    entry::<IntervalMatrix>(),
    entry::<HaoWahTemplate>(),
    entry::<Commitment>(),
    entry::<Vault>(),
    entry::<BioHash>(),
    entry::<Rotation>(),
];

/// A published scheme's template in words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What it holds.
    pub holds: String,
    /// What it gives away.
    pub gives_away: &'static str,
}

impl Description {
    /// Decodes `bytes` as a template of the published `scheme`.
    pub(super) fn of(scheme: &str, bytes: &[u8]) -> Result<Self, TemplateError> {
        let entry = PUBLISHED.iter().find(|(name, _)| *name == scheme);
        let (_, describe) = entry.ok_or_else(|| TemplateError::UnknownScheme(scheme.into()))?;
        describe(bytes)
    }
}

trait Published: Template {
    const GIVES_AWAY: &str;

    fn holds(&self) -> String;
}

type Entry = (
    &'static str,
    fn(&[u8]) -> Result<Description, TemplateError>,
);

const fn entry<T: Published>() -> Entry {
    (T::SCHEME, |bytes| {
        Ok(Description {
            holds: T::from_bytes(bytes)?.holds(),
            gives_away: T::GIVES_AWAY,
        })
    })
}

use alloc::string::String;

use crate::{Template, TemplateError};

/// A published scheme's template in words.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Description {
    /// What it holds.
    pub holds: String,
    /// What it gives away.
    pub gives_away: &'static str,
}

pub(super) trait Published: Template {
    const GIVES_AWAY: &str;

    fn holds(&self) -> String;
}

pub(super) type Entry = (
    &'static str,
    fn(&[u8]) -> Result<Description, TemplateError>,
);

pub(super) const fn entry<T: Published>() -> Entry {
    (T::SCHEME, |bytes| {
        Ok(Description {
            holds: T::from_bytes(bytes)?.holds(),
            gives_away: T::GIVES_AWAY,
        })
    })
}

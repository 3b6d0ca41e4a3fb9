//! Where stored bytes are told apart by the name of their scheme.

use alloc::vec::Vec;

use super::{
    Description, GridProfile, GridTemplate, LockProfile, Provenance, SampleProfile, SampleTemplate,
    Template, scheme_of,
};
use crate::TemplateError;

/// A template or profile of any built-in scheme, in any format.
#[derive(Clone, Debug, PartialEq)]
pub enum Stored {
    /// A template of the grid lock.
    Grid(GridTemplate),
    /// A template of the sample lock.
    Sample(SampleTemplate),
    /// A profile of either lock.
    Profile(Profile),
    /// A template of a published scheme. To use one, decode it as its own type.
    Published(Description),
}

impl Stored {
    /// Decodes whatever `bytes` hold.
    ///
    /// # Errors
    ///
    /// [`TemplateError::UnknownScheme`] for a scheme that is not built in, or whatever
    /// [`Template::from_bytes`] finds.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        Ok(match scheme_of(bytes)? {
            GridTemplate::SCHEME => Self::Grid(Template::from_bytes(bytes)?),
            SampleTemplate::SCHEME => Self::Sample(Template::from_bytes(bytes)?),
            GridProfile::SCHEME => Self::Profile(Profile::Grid(Template::from_bytes(bytes)?)),
            SampleProfile::SCHEME => Self::Profile(Profile::Sample(Template::from_bytes(bytes)?)),
            other => Self::Published(Description::of(other, bytes)?),
        })
    }
}

/// A lock's public parameters, which are fitted on a population and copied into each template.
#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// For handwriting and other feature vectors.
    Grid(GridProfile),
    /// For bit strings.
    Sample(SampleProfile),
}

impl Profile {
    /// Decodes a stored profile.
    ///
    /// # Errors
    ///
    /// As [`Stored::from_bytes`], and [`TemplateError::WrongScheme`] for a template.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        match Stored::from_bytes(bytes)? {
            Stored::Profile(profile) => Ok(profile),
            _ => Err(TemplateError::WrongScheme {
                expected: "profile",
                found: scheme_of(bytes)?.into(),
            }),
        }
    }

    /// Encodes the profile for storage.
    ///
    /// # Errors
    ///
    /// [`TemplateError::TooLarge`] past 64 MiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        match self {
            Self::Grid(profile) => profile.to_bytes(),
            Self::Sample(profile) => profile.to_bytes(),
        }
    }

    /// The name of the profile's lock.
    pub fn lock(&self) -> &'static str {
        match self {
            Self::Grid(_) => GridProfile::LOCK,
            Self::Sample(_) => SampleProfile::LOCK,
        }
    }

    /// Where the profile came from, and what was measured.
    pub fn provenance(&self) -> &Provenance {
        match self {
            Self::Grid(profile) => profile.provenance(),
            Self::Sample(profile) => profile.provenance(),
        }
    }
}

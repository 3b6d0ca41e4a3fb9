//! A toy lock's reading, its parameters and their bytes.

use super::parameters::{InFormat1, InFormat2};
use super::{LockParameters, Provenance};
use crate::TemplateError;
use crate::template::wire::{require, wire};

/// The gaps between knocks on a door, in beats.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Knocks(pub [u8; 8]);

/// How many beats a whole rhythm may be rushed by.
#[derive(Clone, Debug, PartialEq)]
pub struct Haste(pub u8, pub Provenance);

wire! {
    /// The stored form.
    #[derive(Clone, Debug, Default, PartialEq, serde::Deserialize)]
    Beats { beats: u8 }
}

impl LockParameters for Haste {
    const LOCK: &'static str = "knock-lock";
    const PROFILE: &'static str = "knock-lock-profile";

    fn check(&self) -> Result<(), TemplateError> {
        require(self.0 < 9, "beats", "there are at most 8")
    }
    fn lockers(&self) -> usize {
        1
    }
    fn memo_len(&self) -> usize {
        8
    }
    fn budget(&self) -> u32 {
        1 + u32::from(self.0)
    }
    fn provenance(&self) -> &Provenance {
        &self.1
    }
}

impl InFormat1 for Haste {
    type First = Beats;

    fn migrated(_: Beats) -> Result<Self, TemplateError> {
        Err(TemplateError::UnknownVersion(1))
    }
    fn lockers_of(_: &Beats) -> usize {
        0
    }
}

impl InFormat2 for Haste {
    type Second = Beats;

    fn to_wire(&self) -> Beats {
        Beats { beats: self.0 }
    }
    fn from_wire(wire: Beats, provenance: Provenance) -> Result<Self, TemplateError> {
        Ok(Self(wire.beats, provenance))
    }
}

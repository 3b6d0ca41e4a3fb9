use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::seal::FIRST_MAX_BUDGET;
use super::{LockProfile, LockTemplate, MAX_BUDGET, Provenance, require};
use crate::{BitString, Rings, TemplateError};

/// The template of the sample lock.
pub type SampleTemplate = LockTemplate<SampleProfile>;

/// The sample lock's checked [parameters](SampleParameters).
#[derive(Clone, Debug, PartialEq)]
pub struct SampleProfile {
    parameters: SampleParameters,
}

/// The sample lock's parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SampleParameters {
    /// The length of the readings.
    pub bits: u32,
    /// How they turn.
    pub rings: Rings,
    /// Key generation tries every rotation of up to this many steps each way, at most 32.
    pub max_rotation: u8,
    /// A subset takes one bit from each group. There are 1 to 128 groups of 1 to 256 bits, and no
    /// bit is in two.
    pub groups: Vec<Vec<u16>>,
    /// The number of subsets, each with its locker. Times the rotations, it is at most 2^22.
    pub lockers: u32,
    /// Where they came from.
    pub provenance: Provenance,
    /// The search of format 2. Format 1 tries each locker only with the bits as they were read.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "super::profile_serde::refuse")]
    pub search: Option<ErrorSearch>,
}

/// A search of each locker's likeliest errors.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ErrorSearch {
    /// The guesses that one search plans for: from the lockers times the rotations, up to 2^26.
    pub budget: u32,
    /// The chance that an owner's valid bit is wrong, between 0 and 0.5. It orders the guesses.
    pub error_rate: f32,
}

impl SampleProfile {
    /// The most groups, and so the most bits in a subset.
    pub const MAX_GROUPS: usize = 128;
    /// One random byte picks from a group.
    pub const MAX_GROUP_LEN: usize = 256;
    /// The most steps of rotation each way.
    pub const MAX_ROTATION: u8 = 32;
    /// As many as fit in a template of 64 MiB.
    pub const MAX_LOCKERS: u32 = 3_300_000;

    /// Checks the limits that [`SampleParameters`] documents.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(parameters: SampleParameters) -> Result<Self, TemplateError> {
        let SampleParameters {
            bits,
            groups,
            lockers,
            max_rotation,
            ..
        } = &parameters;
        require(
            (1..=BitString::MAX_LEN).contains(&(*bits as usize)),
            "bits",
            "a reading has 1 to 65,536 bits",
        )?;
        require(
            (1..=Self::MAX_GROUPS).contains(&groups.len()),
            "groups",
            "a subset has 1 to 128 bits",
        )?;
        require(
            groups
                .iter()
                .all(|g| (1..=Self::MAX_GROUP_LEN).contains(&g.len())),
            "groups",
            "a group has 1 to 256 bits",
        )?;
        let mut used = groups.concat();
        used.sort_unstable();
        let distinct =
            used.is_sorted_by(|a, b| a < b) && used.iter().all(|&bit| u32::from(bit) < *bits);
        require(
            distinct,
            "groups",
            "groups hold distinct bits of the reading",
        )?;
        require(
            *max_rotation <= Self::MAX_ROTATION,
            "max_rotation",
            "a rotation is at most 32 steps",
        )?;
        require(
            (1..=Self::MAX_LOCKERS).contains(lockers),
            "lockers",
            "a template has 1 to 3,300,000 lockers",
        )?;
        let tries = lockers * (1 + 2 * u32::from(*max_rotation));
        require(
            tries <= FIRST_MAX_BUDGET,
            "lockers",
            "lockers times rotations is limited to 2^22",
        )?;
        parameters
            .provenance
            .check_format(parameters.search.is_some())?;
        if let Some(ErrorSearch { budget, error_rate }) = parameters.search {
            require(
                (tries..=MAX_BUDGET).contains(&budget),
                "budget",
                "the search budget covers every locker, and is limited to 2^26",
            )?;
            require(
                0.0 < error_rate && error_rate < 0.5,
                "error_rate",
                "an error rate lies between 0 and 0.5",
            )?;
        }
        Ok(Self { parameters })
    }

    /// Whether its population is so steady that [equal readings need not be copies](BitString::can_repeat).
    pub fn can_repeat(&self) -> bool {
        let errors = |search: ErrorSearch| search.error_rate * self.parameters.bits as f32;
        self.parameters
            .search
            .is_some_and(|search| errors(search) <= BitString::STEADY_BITS as f32)
    }

    /// The parameters.
    pub fn parameters(&self) -> &SampleParameters {
        &self.parameters
    }
}

impl LockProfile for SampleProfile {
    const LOCK: &'static str = "sample-lock";

    fn lockers(&self) -> usize {
        self.parameters.lockers as usize
    }

    fn budget(&self) -> u32 {
        let tries = self.parameters.lockers * (1 + 2 * u32::from(self.parameters.max_rotation));
        self.parameters.search.map_or(tries, |search| search.budget)
    }

    fn memo_len(&self) -> usize {
        self.parameters
            .search
            .map_or(0, |_| 2 * self.parameters.bits.div_ceil(8) as usize)
    }

    fn provenance(&self) -> &Provenance {
        &self.parameters.provenance
    }
}

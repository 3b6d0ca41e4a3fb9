//! What a profile says of itself.

use alloc::string::String;
use core::fmt;

use serde::{Deserialize, Serialize};

/// Where a profile came from, and what was measured. Nothing vouches for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    /// The population that it was fitted on, with its credit.
    pub source: String,
    /// The number of subjects in it.
    pub subjects: u32,
    /// The samples per enrolment that it was fitted for.
    pub enrolment_samples: u32,
    /// The false reject rate that set the budget, on subjects held out by inner folds. It is never
    /// under one in the number of trials.
    pub frr: f32,
    /// What calibration measured. A profile from format 1 was never checked, and has none.
    pub checked: Option<CheckedStrength>,
}

/// What a profile is worth against an attacker who knows the second secret, on held-out subjects.
/// Bits are log2 of guesses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckedStrength {
    /// The weakest subject's cost.
    pub min_bits: f32,
    /// The median subject's. Enrolment tells nobody more.
    pub median_bits: f32,
    /// What the median rests on.
    pub basis: Basis,
    /// For handwriting with forgeries: what nine subjects in ten cost, at the least, to someone who
    /// knows what is written.
    pub known_words_bits: Option<f32>,
    /// For bit strings: the bits that it takes to describe each bit of the median reading.
    pub entropy_rate: Option<f32>,
    /// The owners' attempts behind [`Provenance::frr`].
    pub owner_trials: u32,
    /// The readings in each of those attempts. With fewer, more are rejected.
    pub probes: u32,
    /// The pairs of subjects who were compared. A rate under one in this many is extrapolated.
    pub pairs: u32,
    /// The share of other subjects' probes that would open a template.
    pub far_random: f32,
    /// The same for skilled forgeries, if the population had any.
    pub far_skilled: Option<f32>,
}

/// What a cost rests on, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Basis {
    /// A search reached the key.
    Executed,
    /// Impostors' trials, run or exactly predicted, get in at the rate that gives this cost.
    Measured,
    /// It lies past what any search or trial reached, and comes from a model.
    Extrapolated,
}

impl fmt::Display for Basis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Executed => "executed",
            Self::Measured => "measured",
            Self::Extrapolated => "extrapolated",
        })
    }
}

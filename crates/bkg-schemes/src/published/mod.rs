//! Schemes from the literature, built faithfully with their weaknesses.
//!
//! **Protect nothing with these.** They are here to be studied, compared and broken.

mod biometric_hash;
mod fuzzy_commitment;
mod hao_wah;

pub use biometric_hash::{
    BiometricHash, BiometricHashSettings, FeatureTolerance, HashVector, ReferenceHash,
};
pub use fuzzy_commitment::{FuzzyCommitment, IrisCoding};
pub use hao_wah::{
    HaoWah, HaoWahKey, HaoWahSettings, Outline, public_key_pem, shape_of, timed_shape_of,
};

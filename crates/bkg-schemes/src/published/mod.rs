//! Schemes from the literature, built faithfully with their weaknesses.
//!
//! **Protect nothing with these.** They are here to be studied, compared and broken.

mod biometric_hash;

pub use biometric_hash::{
    BiometricHash, BiometricHashSettings, FeatureTolerance, HashVector, ReferenceHash,
};

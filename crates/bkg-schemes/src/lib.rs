//! Biometric key generators.

pub mod published;

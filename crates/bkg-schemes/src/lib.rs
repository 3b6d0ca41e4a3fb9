//! Biometric key generators.

pub mod codes;
mod consensus;
pub mod published;

pub use consensus::consensus;

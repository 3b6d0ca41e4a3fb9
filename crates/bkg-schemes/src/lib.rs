#![cfg_attr(feature = "published", doc = include_str!("../README.md"))]
#![cfg_attr(
    not(feature = "published"),
    doc = "Two locks, which are biometric key generators."
)]

#[cfg(feature = "published")]
pub mod codes;
mod consensus;
mod locks;
#[cfg(feature = "published")]
pub mod published;

pub use bkg_core::SecretError;
pub use locks::*;

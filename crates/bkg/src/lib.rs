#![doc = include_str!("../README.md")]

mod doubt;
mod enrolment;
mod error;
mod inspection;
mod opening;
mod refresh;
mod sample;
mod system_rng;

pub use bkg_core::{
    Basis, BitString, CheckedStrength, CryptoRng, FeatureVector, Key, PasswordCost, Profile,
    Provenance, Refusal, SecretKind, TemplateError,
};
#[cfg(feature = "files")]
pub use bkg_features::{BitSpelling, Columns, Layout, TimeUnit};
pub use bkg_features::{PenSample, Point};
pub use bkg_schemes::{KEY_LEN, Opened, Secret, SecretError};
pub use doubt::{Doubt, doubts};
pub use enrolment::{EnrollOptions, Enrolled, Estimate, enroll, pen_profile};
pub use error::Error;
pub use inspection::{Inspection, inspect};
pub use opening::{key_gen, key_gen_on, key_gen_until};
pub use refresh::{RefreshOptions, Refreshed, refresh};
pub use sample::Sample;

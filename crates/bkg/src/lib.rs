#![doc = include_str!("../README.md")]

mod doubt;
mod enrolment;
mod error;
mod inspection;
mod opening;
mod recovery;
mod refresh;
mod rejection;
mod sample;
mod strength;
mod subkey;
mod system_rng;

pub use bkg_core::{
    Basis, BitString, CheckedStrength, CryptoRng, FeatureVector, Key, PasswordCost, Profile,
    Provenance, Refusal, SecretKind, TemplateError,
};
#[cfg(feature = "store")]
pub use bkg_core::{Replacing, store};
#[cfg(feature = "files")]
pub use bkg_features::{BitSpelling, Columns, Layout, TimeUnit};
pub use bkg_features::{PenSample, Point};
pub use bkg_schemes::{KEY_LEN, Opened, Secret, SecretError};
pub use doubt::{Doubt, doubts};
pub use enrolment::{EnrollOptions, Enrolled, Estimate, enroll, pen_profile};
pub use error::Error;
pub use inspection::{Inspection, inspect};
pub use opening::{key_gen, key_gen_on, key_gen_until};
pub use recovery::{CodeError, key_from, recovery_code};
pub use refresh::{RefreshOptions, Refreshed, refresh};
pub use sample::Sample;
pub use strength::guessing_time;
pub use subkey::derive;

/// The bytes of `key`, if it is as long as a lock's.
fn lock_key(key: &Key) -> Result<&[u8], Error> {
    match key.expose_secret() {
        bytes if bytes.len() == KEY_LEN => Ok(bytes),
        bytes => Err(Error::KeyLength(bytes.len())),
    }
}

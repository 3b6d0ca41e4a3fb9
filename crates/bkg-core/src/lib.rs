#![doc = include_str!("../README.md")]
#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(not(target_has_atomic = "ptr"))]
use alloc::rc::Rc as Shared;
#[cfg(target_has_atomic = "ptr")]
use alloc::sync::Arc as Shared;

mod bit_string;
mod error;
mod feature_vector;
#[cfg(feature = "store")]
mod files;
mod fit;
mod key;
mod progress;
mod quantiser;
mod refusal;
mod rings;
mod scheme;
mod secret_kind;
mod template;
pub mod templates;
#[cfg(feature = "proptest")]
pub mod testing;

pub use bit_string::BitString;
pub use error::{Cause, EnrollError, ErrorCode, FitError, KeyGenError, ReadingError, SecretError};
pub use feature_vector::FeatureVector;
#[cfg(feature = "store")]
pub use files::{Replacing, overwrite, store};
pub use fit::{Fit, FitToRate, RejectRate, Subject, Tolerance};
pub use key::{ExposeSecret, Key};
pub use progress::{Progress, Step, quiet};
pub use quantiser::{HelperData, Quantiser};
pub use rand_core::{self, CryptoRng};
pub use refusal::Refusal;
pub use rings::Rings;
pub use scheme::{Enroll, Enrollment, KeyElements, KeyGen, Scheme};
pub use secret_kind::{PasswordCost, SecretKind};
pub use serde;
pub use subtle::{self, ConstantTimeEq};
pub use template::{Template, TemplateError};
#[doc(no_inline)]
pub use templates::{
    Basis, CheckedStrength, Decoding, GridParameters, GridTemplate, LockProfile, MAX_BUDGET,
    Provenance, SampleParameters,
};

//! The vocabulary of biometric key generation: schemes, readings, templates and keys.
//!
//! A scheme [enrols](Enroll) a few noisy readings of one subject and returns a key with a public
//! [`Template`]. Later it [generates](KeyGen) the same key from the template and a fresh reading.
//!
//! ```
//! use bkg_core::{FeatureVector, Key, KeyGen, KeyGenError, Scheme, Template};
//! use serde::{Deserialize, Serialize};
//!
//! /// Shifts each feature to the middle of a cell ten units wide. A toy: shifts leak.
//! struct Rounding;
//!
//! #[derive(Serialize, Deserialize)]
//! struct Shifts(Vec<f64>);
//!
//! impl Template for Shifts {
//!     const SCHEME: &'static str = "example-rounding";
//! }
//!
//! impl Scheme for Rounding {
//!     type Reading = FeatureVector;
//!     type Template = Shifts;
//!     type Key = Key;
//! }
//!
//! impl KeyGen for Rounding {
//!     fn key_gen(&self, reading: &FeatureVector, shifts: &Shifts) -> Result<Key, KeyGenError> {
//!         let values = reading.values_of("height-weight", shifts.0.len())?;
//!         let cells = values.iter().zip(&shifts.0).map(|(v, s)| ((v + s) / 10.0).round() as u8);
//!         Ok(Key::new(cells.collect::<Vec<_>>()))
//!     }
//! }
//!
//! let stored = Shifts(vec![3.0, -2.0]).to_bytes()?;
//! let template = Shifts::from_bytes(&stored)?;
//! let monday = FeatureVector::new("height-weight", [177, 72])?;
//! let friday = FeatureVector::new("height-weight", [176.5, 74.0])?;
//! assert_eq!(Rounding.key_gen(&monday, &template)?, Rounding.key_gen(&friday, &template)?);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Quantiser`] makes such a scheme from two closures.
//!
//! # Cargo features
//!
//! - `std` (default): without it the crate needs only `alloc`.
//! - `proptest`: the `testing` module, with strategies for readings and the laws of a scheme.
//! - `store`: writes files so that no crash and no second writer can lose one.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

/// Stores a type as the tuple of its fields, and decodes it through its `new`.
macro_rules! stored_as {
    ($type:ty, $fields:ty, $($field:ident),+) => {
        impl TryFrom<$fields> for $type {
            type Error = TemplateError;

            fn try_from(($($field,)+): $fields) -> Result<Self, TemplateError> {
                Self::new($($field),+)
            }
        }

        impl From<$type> for $fields {
            fn from(value: $type) -> Self {
                ($(value.$field,)+)
            }
        }
    };
}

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
mod quantiser;
mod refusal;
mod rings;
mod scheme;
mod template;
#[cfg(feature = "proptest")]
pub mod testing;

pub use bit_string::BitString;
pub use error::{
    Cause, EnrollError, FitError, KeyGenError, ReadingError, SecretError, TemplateError,
};
pub use feature_vector::FeatureVector;
#[cfg(feature = "store")]
pub use files::{Replacing, overwrite, store};
pub use fit::{Fit, FitToRate, RejectRate, Subject, Tolerance};
pub use key::{ExposeSecret, Key};
pub use quantiser::{HelperData, Quantiser};
pub use rand_core::{self, CryptoRng};
pub use refusal::Refusal;
pub use rings::Rings;
pub use scheme::{Enroll, Enrollment, KeyElements, KeyGen, Scheme};
pub use serde;
pub use subtle::{self, ConstantTimeEq};
pub use template::*;

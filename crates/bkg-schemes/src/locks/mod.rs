//! The two locks, and the construction that they share.
//!
//! With H_s a hash keyed by s, and w what a matching reading recovers:
//!
//! ```text
//! context  = H(magic, version, scheme, parameters, kind of secret and its cost, salt)
//! s        = KDF("bkg v1 <lock>", Argon2id(password, salt) | device key | nothing, context)
//! wrapped  = key XOR H_s(1 ‖ w)
//! verifier = H_s(2 ‖ w ‖ H(wrapped, lockers))
//! ```

mod calibration;
mod encounters;
mod estimate;
mod grid;
mod guarded;
mod keyed_hash;
mod sample;
mod secret;
mod trainee;

use bkg_core::{
    CryptoRng, EnrollError, KeyGenError, LockProfile, LockTemplate, Locker, ReadingError,
};

pub use self::calibration::Calibrate;
use self::estimate::Estimate;
pub use self::grid::{Grid, GridLock, GridSettings};
pub use self::guarded::{Guarded, KEY_LEN, LockEnrollment, Opened};
use self::keyed_hash::{KeyedHash, Verifier, Witness};
pub use self::sample::{BitModel, SampleLock, SampleSettings, SubsetGuessing, Subsets};
pub use self::secret::{Secret, SecretError, bits_added_to_password};
pub use self::trainee::MIN_SUBJECTS;

/// A [`GridLock`] or a [`SampleLock`]. It enrols and generates keys only once it is told about the
/// second secret.
pub trait Lock: Mechanism {
    /// The lock behind a password or a device key.
    fn with_secret(self, secret: Secret) -> Guarded<Self> {
        Guarded::new(self, Some(secret))
    }

    /// The lock with nothing but the biometric between a stolen template and its key.
    ///
    /// For handwriting that is a search of a minute on one core, and of under a second for someone
    /// who has practised the signature. A whole template can also be replaced unnoticed.
    fn without_secret_open_to_offline_guessing(self) -> Guarded<Self> {
        Guarded::new(self, None)
    }
}

impl<L: Mechanism> Lock for L {}

pub(crate) use mechanism::Mechanism;

/// Private, so that the trait can be named in bounds but not implemented or called elsewhere.
mod mechanism {
    use super::*;

    /// How one lock hides w, and finds it again.
    pub trait Mechanism: Sized {
        type Reading;
        type Profile: LockProfile;
        /// A reading in the form that the lock works on.
        type Prepared;

        fn own_profile(&self) -> &Self::Profile;

        /// Merges the enrolment readings and estimates their strength, or refuses them. It comes
        /// before the salt is drawn: a salt that depended on the person would leak.
        fn assess(
            &self,
            readings: &[Self::Reading],
        ) -> Result<(Self::Prepared, Estimate), EnrollError>;

        fn hide<R: CryptoRng + ?Sized>(
            &self,
            enrolled: &Self::Prepared,
            salt: &[u8; 32],
            hash: &KeyedHash,
            rng: &mut R,
        ) -> (Witness, Vec<Locker>);

        fn prepare(
            profile: &Self::Profile,
            reading: &Self::Reading,
        ) -> Result<Self::Prepared, ReadingError>;

        /// The w that passes `verifier`, and the share of the budget that was used.
        fn search(
            template: &LockTemplate<Self::Profile>,
            probe: &Self::Prepared,
            verifier: &Verifier<'_>,
            is_cancelled: &dyn Fn() -> bool,
        ) -> Result<(Witness, f64), KeyGenError>;
    }
}

use bkg_core::{
    CryptoRng, EnrollError, KeyGenError, LockProfile, LockTemplate, Locker, ReadingError,
};

use super::Estimate;
use super::keyed_hash::{KeyedHash, Verifier, Witness};

/// How one lock hides w, and finds it again.
#[allow(
    unreachable_pub,
    reason = "it can be named in bounds, but not implemented elsewhere"
)]
pub trait Mechanism: Sized {
    type Reading;
    type Profile: LockProfile;
    /// A reading in the form that the lock works on.
    type Prepared;

    fn own_profile(&self) -> &Self::Profile;

    /// Merges the enrolment readings and estimates their strength, or refuses them. It comes
    /// before the salt is drawn: a salt that depended on the person would leak.
    fn assess(&self, readings: &[Self::Reading])
    -> Result<(Self::Prepared, Estimate), EnrollError>;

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

use std::mem::discriminant;

use bkg_core::{
    Basis, Cause, CryptoRng, Enroll, EnrollError, Enrollment, Key, KeyGen, KeyGenError,
    LockProfile, LockTemplate, Scheme, Seal, SecretKind,
};

use super::keyed_hash::{KeyedHash, Verifier, Witness, binding};
use super::{Lock, Secret};

/// The bytes in a lock's key.
pub const KEY_LEN: usize = 32;

/// A lock with its second secret, ready to enrol and to generate keys.
///
/// Neither lock is peer-reviewed or constant-time: the time taken shows how near a reading was.
#[derive(Clone, Debug)]
pub struct Guarded<L> {
    lock: L,
    secret: Option<Secret>,
}

/// What enrolment under a lock returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LockEnrollment<P> {
    /// Store this. Without it, or the key written down, the key is lost.
    pub template: LockTemplate<P>,
    /// The key.
    pub key: Key,
    /// An estimate of log2 of the guesses that these readings cost an attacker who has the template
    /// and the second secret. For handwriting that attacker also knows the words, as anyone does
    /// who knows the name in a signature; it is 0 if the profile had no forgeries to measure that.
    ///
    /// It is never above the profile's checked median, and more digits would identify the reading.
    /// It is `None` for readings too unusual to judge, and under a profile in format 1.
    pub strength_bits: Option<u32>,
    /// For handwriting, the same while the words stay secret.
    pub secret_words_bits: Option<u32>,
    /// What the higher of those two figures rests on.
    pub basis: Basis,
}

/// What a matching reading gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The key.
    pub key: Key,
    /// The share of the search budget that was used. When it is often over a tenth, the subject
    /// has drifted, and it is time to [bind](Guarded::bind) the key to newer readings.
    pub budget_used: f64,
}

impl<L: Lock> Guarded<L> {
    pub(super) fn new(lock: L, secret: Option<Secret>) -> Self {
        Self { lock, secret }
    }

    /// The lock.
    pub fn lock(&self) -> &L {
        &self.lock
    }

    /// Enrols `readings` under an existing `key` of 32 random bytes.
    ///
    /// This is how to enrol again, change the password or add a device without losing what the key
    /// encrypts. An old template still opens that key until the key is replaced.
    pub fn bind<R: CryptoRng + ?Sized>(
        &self,
        key: &Key,
        readings: &[L::Reading],
        rng: &mut R,
    ) -> Result<LockEnrollment<L::Profile>, EnrollError> {
        let wrong_length = |_| EnrollError::Other("a lock's key has 32 bytes".into());
        let key_bytes: &[u8; KEY_LEN] = key.expose_secret().try_into().map_err(wrong_length)?;
        let (enrolled, estimate) = self.lock.assess(readings)?;

        let (profile, secret) = (self.lock.own_profile(), self.secret_kind());
        let mut salt = [0; 32];
        rng.fill_bytes(&mut salt);
        let hash = self
            .keyed_hash(profile, secret, &salt)
            .map_err(EnrollError::Other)?;
        let (witness, lockers) = self.lock.hide(&enrolled, &salt, &hash, rng);
        let wrapped = *hash.xor_pad(&witness, key_bytes);
        let seal = Seal {
            secret,
            salt,
            wrapped,
            verifier: hash.verifier(&witness, &binding(&wrapped, &lockers)),
        };
        Ok(LockEnrollment {
            template: LockTemplate::new(profile.clone(), seal, lockers)?,
            key: key.clone(),
            strength_bits: estimate.bits,
            secret_words_bits: estimate.secret_words_bits,
            basis: estimate.basis,
        })
    }

    /// Generates the key, and tells how much of the budget that took. The search stops with
    /// [`KeyGenError::Cancelled`] soon after `is_cancelled` returns true; the password hash
    /// cannot be interrupted.
    ///
    /// A wrong reading, a wrong secret and a secret of another kind are all the same
    /// [`KeyGenError::Mismatch`].
    pub fn open(
        &self,
        reading: &L::Reading,
        template: &LockTemplate<L::Profile>,
        is_cancelled: impl Fn() -> bool,
    ) -> Result<Opened, KeyGenError> {
        let (hash, witness, budget_used) = self.search(reading, template, &is_cancelled)?;
        Ok(Opened {
            key: Key::new(hash.xor_pad(&witness, &template.seal().wrapped).as_slice()),
            budget_used,
        })
    }

    /// H_s, w, and the share of the budget that was used.
    pub(super) fn search(
        &self,
        reading: &L::Reading,
        template: &LockTemplate<L::Profile>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(KeyedHash, Witness, f64), KeyGenError> {
        let (profile, seal) = (template.profile(), template.seal());
        let probe = L::prepare(profile, reading)?;
        // The caller says which kind of secret there is: a template never switches it off.
        if discriminant(&seal.secret) != discriminant(&self.secret_kind()) {
            return Err(KeyGenError::Mismatch);
        }
        let hash = self
            .keyed_hash(profile, seal.secret, &seal.salt)
            .map_err(KeyGenError::Other)?;
        let verifier = Verifier {
            hash: &hash,
            binding: binding(&seal.wrapped, template.lockers()),
            expected: seal.verifier,
        };
        let (witness, budget_used) = L::search(template, &probe, &verifier, is_cancelled)?;
        Ok((hash, witness, budget_used))
    }

    fn secret_kind(&self) -> SecretKind {
        self.secret.as_ref().map_or(SecretKind::None, Secret::kind)
    }

    fn keyed_hash(
        &self,
        profile: &L::Profile,
        kind: SecretKind,
        salt: &[u8; 32],
    ) -> Result<KeyedHash, Cause> {
        let context = LockTemplate::context(profile, kind, salt)?;
        let stretched = self
            .secret
            .as_ref()
            .map(|secret| secret.stretch(kind, salt))
            .transpose()?;
        let secret = stretched.as_ref().map_or(&[][..], Key::expose_secret);
        Ok(KeyedHash::derive(L::Profile::LOCK, secret, &context))
    }
}

impl<L: Lock> Scheme for Guarded<L> {
    type Reading = L::Reading;
    type Template = LockTemplate<L::Profile>;
    type Key = Key;
}

/// Draws a fresh key.
impl<L: Lock> Enroll for Guarded<L> {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[L::Reading],
        rng: &mut R,
    ) -> Result<Enrollment<Self::Template, Key>, EnrollError> {
        let LockEnrollment { template, key, .. } =
            self.bind(&Key::random(KEY_LEN, rng), readings, rng)?;
        Ok(Enrollment { template, key })
    }
}

impl<L: Lock> KeyGen for Guarded<L> {
    fn key_gen(&self, reading: &L::Reading, template: &Self::Template) -> Result<Key, KeyGenError> {
        Ok(self.open(reading, template, || false)?.key)
    }
}

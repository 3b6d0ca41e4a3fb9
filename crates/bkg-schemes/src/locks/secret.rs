use std::fmt;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use bkg_core::{Cause, Key, PasswordCost, SecretKind};
use thiserror::Error;
use unicode_normalization::UnicodeNormalization;
use zeroize::{ZeroizeOnDrop, Zeroizing};

/// A lock's second secret: a password or a device key. It is wiped on drop and never printed.
#[derive(Clone)]
pub struct Secret {
    bytes: Key,
    /// The cost is for enrolment. Key generation takes it from the template.
    kind: SecretKind,
}

/// What cannot be a second secret.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum SecretError {
    /// The password is empty.
    #[error("the password is empty")]
    EmptyPassword,
}

impl Secret {
    /// A password, normalised to NFC so that it is the same from every keyboard.
    ///
    /// # Errors
    ///
    /// If it is empty.
    pub fn password(password: &str) -> Result<Self, SecretError> {
        Self::password_with_cost(password, PasswordCost::DEFAULT)
    }

    /// A password that new templates hash at `cost`.
    ///
    /// # Errors
    ///
    /// If it is empty.
    pub fn password_with_cost(password: &str, cost: PasswordCost) -> Result<Self, SecretError> {
        if password.is_empty() {
            return Err(SecretError::EmptyPassword);
        }
        // NFC at most triples UTF-8, so this buffer never moves and leaves no copy.
        let mut normal = String::with_capacity(3 * password.len());
        normal.extend(password.nfc());
        Ok(Self {
            bytes: Key::new(normal),
            kind: SecretKind::Password(cost),
        })
    }

    /// 32 random bytes that the device keeps apart from the template.
    pub fn device_key(key: &[u8; 32]) -> Self {
        Self {
            bytes: Key::new(key.as_slice()),
            kind: SecretKind::DeviceKey,
        }
    }

    /// No second secret: nothing but the biometric stands between a stolen template and its key.
    ///
    /// For handwriting that is a search of a minute on one core, and of under a second for someone
    /// who knows the words. A whole template can also be replaced unnoticed.
    pub fn none_open_to_offline_guessing() -> Self {
        Self {
            bytes: Key::new([]),
            kind: SecretKind::None,
        }
    }

    /// The kind of secret that new templates ask for.
    pub fn kind(&self) -> SecretKind {
        self.kind
    }

    /// The bytes that key a template of `kind`, which is of this secret's variant.
    pub(super) fn stretch(&self, kind: SecretKind, salt: &[u8; 32]) -> Result<Key, Cause> {
        let SecretKind::Password(cost) = kind else {
            return Ok(self.bytes.clone());
        };
        let params =
            Params::new(cost.memory_kib(), cost.passes(), 1, None).map_err(|e| e.to_string())?;
        // argon2 does not wipe memory that it allocates itself.
        let mut memory = Zeroizing::new(Vec::new());
        memory.try_reserve_exact(params.block_count())?;
        memory.resize(params.block_count(), Block::new());
        let mut stretched = Zeroizing::new([0; 32]);
        Argon2::new(Algorithm::Argon2id, Version::V0x13, params)
            .hash_password_into_with_memory(
                self.bytes.expose_secret(),
                salt,
                &mut *stretched,
                &mut **memory,
            )
            .map_err(|e| e.to_string())?;
        Ok(Key::new(stretched.as_slice()))
    }
}

impl ZeroizeOnDrop for Secret {}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Secret({:?})", self.kind)
    }
}

/// An estimate of the bits that a biometric of `strength_bits` adds to a password, on a CPU.
///
/// Plain hashes are cheaper on a GPU than Argon2 is, so against one the gain is smaller.
///
/// # Formula
///
/// An offline attack takes `passwords × (T_argon + candidates × T_hash)`, so the gain is
/// `log2(1 + candidates × T_hash / T_argon)`. Argon2 is taken to spend as long on each KiB of each
/// pass as 80 batched hashes take.
pub fn bits_added_to_password(strength_bits: f64, cost: PasswordCost) -> f64 {
    const HASHES_PER_KIB: f64 = 80.0;
    let argon_bits = libm::log2(HASHES_PER_KIB * f64::from(cost.memory_kib() * cost.passes()));
    let excess = strength_bits - argon_bits;
    excess.max(0.0) + libm::log2(1.0 + libm::exp2(-excess.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One pass over 1,024 KiB takes as long as 80 · 1,024 hashes.
    #[test]
    fn a_search_as_dear_as_the_password_hash_adds_one_bit() {
        let added = |bits| bits_added_to_password(bits, PasswordCost::new(1024, 1).unwrap());
        let even = libm::log2(80.0 * 1024.0);
        assert!(added(even) == 1.0 && (added(even + 5000.0) - 5000.0).abs() < 1e-9);
        assert!(added(0.0) < 1e-4);
    }
}

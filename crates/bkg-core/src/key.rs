use alloc::vec::Vec;
use core::fmt;

use rand_core::CryptoRng;
use subtle::{Choice, ConstantTimeEq};
use zeroize::{ZeroizeOnDrop, Zeroizing};

/// A scheme's key. Its bytes come out through this one method, so a search for its name finds every
/// place that they go.
pub trait ExposeSecret: ConstantTimeEq {
    /// The bytes. Any copy of them is the caller's to wipe.
    fn expose_secret(&self) -> &[u8];
}

/// Key bytes. They are wiped on drop, compared in constant time and never printed.
#[derive(Clone)]
pub struct Key(Zeroizing<Vec<u8>>);

impl Key {
    /// Takes ownership of `bytes`.
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(Zeroizing::new(bytes.into()))
    }

    /// Draws `len` bytes from `rng`.
    pub fn random<R: CryptoRng + ?Sized>(len: usize, rng: &mut R) -> Self {
        let mut key = Self::new(alloc::vec![0; len]);
        rng.fill_bytes(&mut key.0);
        key
    }

    /// The bytes. Any copy of them is the caller's to wipe.
    pub fn expose_secret(&self) -> &[u8] {
        &self.0
    }
}

impl ExposeSecret for Key {
    fn expose_secret(&self) -> &[u8] {
        &self.0
    }
}

impl ConstantTimeEq for Key {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.0.ct_eq(&other.0)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.ct_eq(other).into()
    }
}

impl Eq for Key {}

impl ZeroizeOnDrop for Key {}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Key({} bytes)", self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn debug_shows_only_the_length() {
        assert_eq!(std::format!("{:?}", Key::new([171, 205])), "Key(2 bytes)");
    }

    #[test]
    fn a_prefix_is_a_different_key() {
        assert_eq!(Key::new([1, 2]), Key::new([1, 2]));
        assert_ne!(Key::new([1, 2]), Key::new([1, 2, 0]));
    }
}

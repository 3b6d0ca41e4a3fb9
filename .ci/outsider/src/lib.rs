//! A scheme in a crate that depends on bkg-core alone.

use bkg_core::serde::{Deserialize, Serialize};
use bkg_core::{
    BitString, CryptoRng, Enroll, EnrollError, Enrollment, Key, KeyGen, KeyGenError, Scheme,
    Template,
};

/// Commits to one key bit per byte of the reading, by an eightfold repetition code.
pub struct Repetition;

#[derive(Serialize, Deserialize)]
#[serde(crate = "bkg_core::serde")]
pub struct Masked(Vec<u8>);

impl Template for Masked {
    const SCHEME: &'static str = "outsider-repetition";
}

impl Scheme for Repetition {
    type Reading = BitString;
    type Template = Masked;
    type Key = Key;
}

impl Enroll for Repetition {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[BitString],
        rng: &mut R,
    ) -> Result<Enrollment<Masked, Key>, EnrollError> {
        let first = readings.first().ok_or(EnrollError::TooFewReadings {
            needed: 1,
            found: 0,
        })?;
        let bits: Vec<u8> = first
            .bytes()
            .iter()
            .map(|_| rng.next_u32() as u8 & 1)
            .collect();
        let masked = first
            .bytes()
            .iter()
            .zip(&bits)
            .map(|(byte, bit)| byte ^ (0xff * bit));
        Ok(Enrollment {
            template: Masked(masked.collect()),
            key: Key::new(bits),
        })
    }
}

impl KeyGen for Repetition {
    fn key_gen(&self, reading: &BitString, Masked(masked): &Masked) -> Result<Key, KeyGenError> {
        let pairs = reading.bytes_of(8 * masked.len())?.iter().zip(masked);
        Ok(Key::new(
            pairs
                .map(|(a, b)| u8::from((a ^ b).count_ones() > 4))
                .collect::<Vec<_>>(),
        ))
    }
}

#[test]
fn obeys_the_laws() {
    use bkg_core::testing::{Laws, bits, bits_near};
    Laws::new(&Repetition, bits(64))
        .tolerating(|own| bits_near(own, 3))
        .check()
        .unwrap();
}

mod coding;

use bkg_core::templates::{Commitment, Decoding};
use bkg_core::{
    BitString, CryptoRng, Enroll, EnrollError, Enrollment, Key, KeyGen, KeyGenError, Rings, Scheme,
    TemplateError,
};
use zeroize::Zeroizing;

pub use self::coding::IrisCoding;
use crate::codes::SYMBOLS;
use crate::consensus::consensus;

/// The fuzzy commitment of Hao, Anderson and Daugman, for 2,048-bit iris codes.
///
/// **Its template gives away** the exact iris code to anyone who learns the key, and two templates
/// of one eye can often be linked. Where the code's bits are correlated, the template alone gives
/// away many keys. The soft variant rejects fewer owners and is easier to break. Applications
/// should use a lock.
///
/// A random key is [encoded](IrisCoding) and XORed with the iris code. Key generation tries seven
/// rotations, and only the key's hash decides success. The codes' sizes and the rotations are a
/// reconstruction: they were not checked against the original paper.
///
/// ```
/// use bkg_core::{BitString, Enroll, KeyGen, testing::seeded_rng};
/// use bkg_core::templates::Decoding;
/// use bkg_schemes::published::FuzzyCommitment;
///
/// let scheme = FuzzyCommitment::new(Decoding::Hard);
/// let iris = BitString::from_bytes(&[0x5a; 256])?;
/// let enrolled = scheme.enroll(&[iris.clone()], &mut seeded_rng(1))?;
///
/// let noisy = iris.flipped((0..2048).step_by(5));
/// assert_eq!(scheme.key_gen(&noisy, &enrolled.template)?, enrolled.key);
///
/// // The break: a leaked key gives back the iris.
/// assert_eq!(FuzzyCommitment::recover_code(&enrolled.template, &enrolled.key), Some(iris));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuzzyCommitment {
    decoding: Decoding,
    correctable_blocks: u8,
}

impl FuzzyCommitment {
    /// Gives keys of 140 bits.
    pub const DEFAULT_CORRECTABLE_BLOCKS: u8 = 6;
    /// Three steps each way make seven rotations.
    const MAX_ROTATION: u8 = 3;

    /// The scheme as published, or its soft variant.
    pub fn new(decoding: Decoding) -> Self {
        Self {
            decoding,
            correctable_blocks: Self::DEFAULT_CORRECTABLE_BLOCKS,
        }
    }

    /// Corrects `blocks` wrong blocks, from 1 to 15. Each one costs 14 bits of key.
    ///
    /// # Errors
    ///
    /// If `blocks` is outside that range.
    pub fn correcting(mut self, blocks: u8) -> Result<Self, TemplateError> {
        IrisCoding::new(self.decoding, blocks)?;
        self.correctable_blocks = blocks;
        Ok(self)
    }

    /// The code that enrolment commits to: the one reading, or the [`consensus`] of several.
    ///
    /// # Errors
    ///
    /// If there are no readings, or they differ in length.
    pub fn enrolled_code(readings: &[BitString]) -> Result<BitString, EnrollError> {
        consensus(readings, Rings::IRIS, Self::MAX_ROTATION)
    }

    /// Whether `key` has the template's hash.
    pub fn is_key_of(template: &Commitment, key: &Key) -> bool {
        blake3::hash(key.expose_secret()) == *template.key_hash()
    }

    /// The enrolled iris code, if `key` is the template's key.
    pub fn recover_code(template: &Commitment, key: &Key) -> Option<BitString> {
        let code = IrisCoding::of(template)
            .ok()?
            .xor_codeword(key, template.locked());
        code.filter(|_| Self::is_key_of(template, key))
    }

    /// The most words that key generation decodes for `template`.
    pub fn most_guesses(template: &Commitment) -> usize {
        Rings::steps(template.max_rotation()).count() * (1 + max_erasures(template))
    }
}

impl Scheme for FuzzyCommitment {
    type Reading = BitString;
    type Template = Commitment;
    type Key = Key;
}

impl Enroll for FuzzyCommitment {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[BitString],
        rng: &mut R,
    ) -> Result<Enrollment<Commitment, Key>, EnrollError> {
        let code = Self::enrolled_code(readings)?;
        let coding = IrisCoding::new(self.decoding, self.correctable_blocks)?;
        let mut symbols = Zeroizing::new([0; SYMBOLS]);
        rng.fill_bytes(&mut *symbols);
        let key = coding.key_of(&symbols);
        let locked = coding.xor_codeword(&key, code.bytes_of(Rings::IRIS_BITS)?);
        let template = Commitment::new(
            self.decoding,
            self.correctable_blocks,
            Self::MAX_ROTATION,
            locked
                .map(|locked| locked.bytes().to_vec())
                .unwrap_or_default(),
            blake3::hash(key.expose_secret()).into(),
        )?;
        Ok(Enrollment { template, key })
    }
}

impl KeyGen for FuzzyCommitment {
    fn key_gen(&self, reading: &BitString, template: &Commitment) -> Result<Key, KeyGenError> {
        let bytes = reading.bytes_of(Rings::IRIS_BITS)?;
        let probe = match template.decoding() {
            Decoding::Hard => BitString::from_bytes(bytes)?.signs(),
            Decoding::Soft => reading.signs(),
        };
        let coding = IrisCoding::of(template)?;
        let locked = BitString::from_bytes(template.locked())?.signs();
        let mut keys = Rings::steps(template.max_rotation()).flat_map(|steps| {
            let mut signs = probe.clone();
            Rings::IRIS.rotate(&mut signs, steps);
            signs
                .iter_mut()
                .zip(locked.iter())
                .for_each(|(sign, locked)| *sign *= locked);
            let (word, reliabilities) = coding.read_blocks(&signs);
            coding
                .candidates(word, &reliabilities, max_erasures(template))
                .map(|word| coding.key_of(&word))
        });
        keys.find(|key| Self::is_key_of(template, key))
            .ok_or(KeyGenError::Mismatch)
    }
}

fn max_erasures(template: &Commitment) -> usize {
    match template.decoding() {
        Decoding::Hard => 0,
        Decoding::Soft => 2 * usize::from(template.correctable_blocks()),
    }
}

//! From a key to 2,048 bits and back.

use std::sync::LazyLock;

use bkg_core::templates::{Commitment, Decoding};
use bkg_core::{BitString, Key, Rings, TemplateError};
use zeroize::Zeroizing;

use crate::codes::{BLOCK_BITS, ReedSolomon, SYMBOLS, Word, hadamard_decode, hadamard_row};

const BITS: usize = Rings::IRIS_BITS;
const SYMBOL_BITS: usize = 7;

/// The fuzzy commitment's two codes, and the places of their bits in the iris code.
///
/// A key is its 7-bit message symbols, packed from the most significant bit and padded with
/// zeros. Reed-Solomon makes 32 symbols of them, and each becomes a Hadamard block of 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct IrisCoding {
    decoding: Decoding,
    code: ReedSolomon,
}

impl IrisCoding {
    /// The coding that corrects `blocks` wrong blocks, from 1 to 15.
    ///
    /// # Errors
    ///
    /// If `blocks` is outside that range.
    pub fn new(decoding: Decoding, blocks: u8) -> Result<Self, TemplateError> {
        let code = ReedSolomon::correcting(blocks);
        let code =
            code.ok_or_else(|| TemplateError::Invalid("1 to 15 blocks are correctable".into()))?;
        Ok(Self { decoding, code })
    }

    /// The coding of `template`.
    ///
    /// # Errors
    ///
    /// If the template does not correct 1 to 15 blocks.
    pub fn of(template: &Commitment) -> Result<Self, TemplateError> {
        Self::new(template.decoding(), template.correctable_blocks())
    }

    /// The outer code.
    pub fn code(self) -> ReedSolomon {
        self.code
    }

    /// The bits in a key: 140 when 6 blocks are correctable.
    pub fn key_bits(self) -> usize {
        SYMBOL_BITS * self.code.message_len()
    }

    /// For each block, where its bits lie in the iris code.
    pub fn blocks(self) -> &'static [[u16; BLOCK_BITS]] {
        static IN_ORDER: LazyLock<Vec<u16>> = LazyLock::new(|| (0..BITS as u16).collect());
        // The label fixes the permutation for ever: stored templates depend on it.
        static SPREAD: LazyLock<Vec<u16>> = LazyLock::new(|| {
            let mut places = IN_ORDER.clone();
            places.sort_by_cached_key(|place| {
                blake3::derive_key(
                    "bkg v1 fuzzy-commitment-soft permutation",
                    &place.to_le_bytes(),
                )
            });
            places
        });
        match self.decoding {
            Decoding::Hard => IN_ORDER.as_chunks().0,
            Decoding::Soft => SPREAD.as_chunks().0,
        }
    }

    /// `bits` XOR the codeword of `key`, or `None` if either has the wrong length.
    pub fn xor_codeword(self, key: &Key, bits: &[u8]) -> Option<BitString> {
        let lengths = (key.expose_secret().len(), 8 * bits.len());
        let key = BitString::from_bytes(key.expose_secret()).ok()?;
        let symbol = |index| {
            (0..SYMBOL_BITS).fold(0, |symbol, bit| {
                symbol << 1 | u8::from(key.bit(SYMBOL_BITS * index + bit))
            })
        };
        let message = Zeroizing::new(
            (0..self.code.message_len())
                .map(symbol)
                .collect::<Vec<u8>>(),
        );
        let word = Zeroizing::new(self.code.encode(&message)?);
        let signs = word.iter().flat_map(|&symbol| hadamard_row(symbol));
        let ones = self
            .blocks()
            .as_flattened()
            .iter()
            .zip(signs)
            .filter(|&(_, sign)| sign < 0);
        let xored = BitString::from_bytes(bits)
            .ok()?
            .flipped(ones.map(|(&place, _)| place.into()));
        (lengths == (self.key_bits().div_ceil(8), BITS)).then_some(xored)
    }

    /// The key that the message symbols of `word` make.
    pub fn key_of(self, word: &Word) -> Key {
        let mut bytes = vec![0; self.key_bits().div_ceil(8)];
        for (index, symbol) in word[..self.code.message_len()].iter().enumerate() {
            let start = SYMBOL_BITS * index;
            let [high, low] = (u16::from(symbol & 127) << (9 - start % 8)).to_be_bytes();
            bytes[start / 8] |= high;
            if let Some(next) = bytes.get_mut(start / 8 + 1) {
                *next |= low;
            }
        }
        Key::new(bytes)
    }

    /// Each block's nearest symbol and its reliability, for a noisy codeword given as
    /// [signs](BitString::signs). Missing signs count as unknown.
    pub fn read_blocks(self, signs: &[i8]) -> (Word, [u16; SYMBOLS]) {
        let (mut word, mut reliabilities) = ([0; SYMBOLS], [0; SYMBOLS]);
        for (index, places) in self.blocks().iter().enumerate() {
            let block = places.map(|place| signs.get(usize::from(place)).copied().unwrap_or(0));
            (word[index], reliabilities[index]) = hadamard_decode(&block);
        }
        (word, reliabilities)
    }

    /// The codewords that `word` decodes to as its 0 to `max_erasures` least reliable blocks are
    /// erased in turn. Any of them may be wrong.
    pub fn candidates<T: Ord>(
        self,
        word: Word,
        reliabilities: &[T; SYMBOLS],
        max_erasures: usize,
    ) -> impl Iterator<Item = Word> + use<T> {
        let mut doubtful: [usize; SYMBOLS] = std::array::from_fn(|block| block);
        doubtful.sort_by_key(|&block| &reliabilities[block]);
        let word = Zeroizing::new(word);
        (0..=max_erasures.min(self.code.parity_len())).filter_map(move |erasures| {
            self.code.decode(
                &word,
                doubtful[..erasures].iter().map(|block| 1 << block).sum(),
            )
        })
    }
}

use alloc::vec::Vec;
use core::fmt;

use serde::{Deserialize, Serialize};
use zeroize::{ZeroizeOnDrop, Zeroizing};

use crate::{ReadingError, Rings};

/// A reading made of bits, such as an iris code, with an optional mask of the valid ones.
///
/// Bit 0 is the most significant bit of the first byte. Contents are wiped on drop and never
/// printed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct BitString {
    len: usize,
    /// The unused bits of the last byte are zero, here and in the mask.
    bytes: Zeroizing<Vec<u8>>,
    mask: Option<Zeroizing<Vec<u8>>>,
}

/// The length in bits, the bytes and the mask.
type Stored = (usize, Vec<u8>, Option<Vec<u8>>);

impl TryFrom<Stored> for BitString {
    type Error = ReadingError;

    fn try_from((len, bytes, mask): Stored) -> Result<Self, ReadingError> {
        let cut = |bytes: Vec<u8>| Self::from_bytes(&Zeroizing::new(bytes))?.truncated(len);
        mask.into_iter()
            .try_fold(cut(bytes)?, |bits, mask| bits.with_mask(&cut(mask)?))
    }
}

impl From<BitString> for Stored {
    fn from(bits: BitString) -> Self {
        (bits.len, bits.bytes().into(), bits.mask().map(Into::into))
    }
}

impl BitString {
    /// The most bits in a reading.
    pub const MAX_LEN: usize = 65_536;
    /// Readings that usually differ in no more bits [can repeat](Self::can_repeat).
    pub const STEADY_BITS: u32 = 8;

    /// A reading of eight bits for each of `bytes`.
    ///
    /// # Errors
    ///
    /// If there are no bytes, or more than [`MAX_LEN`](Self::MAX_LEN) bits.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ReadingError> {
        let len = bytes.len().saturating_mul(8);
        Self::check_len(len)?;
        Ok(Self {
            len,
            bytes: Zeroizing::new(bytes.to_vec()),
            mask: None,
        })
    }

    /// A reading of any number of bits.
    ///
    /// # Errors
    ///
    /// If there are no bits, or more than [`MAX_LEN`](Self::MAX_LEN).
    pub fn from_bits(bits: &[bool]) -> Result<Self, ReadingError> {
        Self::check_len(bits.len())?;
        Ok(Self {
            len: bits.len(),
            bytes: pack(bits.len(), |index| bits[index]),
            mask: None,
        })
    }

    /// Marks as valid only the bits that are set in `mask`.
    ///
    /// # Errors
    ///
    /// [`ReadingError::WrongLength`] if `mask` has another length.
    pub fn with_mask(mut self, mask: &Self) -> Result<Self, ReadingError> {
        self.mask = Some(Zeroizing::new(mask.bytes_of(self.len)?.to_vec()));
        Ok(self)
    }

    /// At most the first `len` bits, with no mask.
    ///
    /// # Errors
    ///
    /// If `len` is 0.
    pub fn truncated(&self, len: usize) -> Result<Self, ReadingError> {
        Self::from_bits(&Zeroizing::new(self.bits().take(len).collect::<Vec<_>>()))
    }

    /// The number of bits: at least one.
    pub fn bit_len(&self) -> usize {
        self.len
    }

    /// The bits, eight to a byte.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes, if this is a reading of `len` bits.
    ///
    /// # Errors
    ///
    /// [`ReadingError::WrongLength`] if it has another length.
    pub fn bytes_of(&self, len: usize) -> Result<&[u8], ReadingError> {
        if self.len != len {
            return Err(ReadingError::WrongLength {
                expected: len,
                found: self.len,
                unit: "bits",
            });
        }
        Ok(&self.bytes)
    }

    /// The mask, packed as the bits are, if there is one.
    pub fn mask(&self) -> Option<&[u8]> {
        self.mask.as_ref().map(|mask| mask.as_slice())
    }

    /// Bit `index`, or `false` past the end.
    pub fn bit(&self, index: usize) -> bool {
        bit(&self.bytes, index)
    }

    /// Whether bit `index` exists and is not masked.
    pub fn is_valid(&self, index: usize) -> bool {
        index < self.len && self.mask().is_none_or(|mask| bit(mask, index))
    }

    /// The bits in order, masked or not.
    pub fn bits(&self) -> impl ExactSizeIterator<Item = bool> + '_ {
        (0..self.len).map(|index| self.bit(index))
    }

    /// The same reading and mask, with the bits at `positions` flipped.
    pub fn flipped(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        let mut flipped = self.clone();
        for index in positions.into_iter().filter(|&index| index < self.len) {
            flipped.bytes[index / 8] ^= 0x80 >> (index % 8);
        }
        flipped
    }

    /// The same reading and mask, turned by `steps`.
    pub fn rotated(&self, rings: Rings, steps: i32) -> Self {
        if steps == 0 {
            return self.clone();
        }
        let turn = |bytes: &[u8]| {
            if self.len.is_multiple_of(8) && rings.ring_bits().is_multiple_of(8) {
                return rings.rotate_packed(bytes, steps);
            }
            let mut bits = Zeroizing::new((0..self.len).map(|i| bit(bytes, i)).collect::<Vec<_>>());
            rings.rotate(&mut bits, steps);
            pack(self.len, |index| bits[index])
        };
        Self {
            len: self.len,
            bytes: turn(&self.bytes),
            mask: self.mask().map(turn),
        }
    }

    /// Each bit as +1 for 0 and −1 for 1, or as 0 if it is masked.
    pub fn signs(&self) -> Zeroizing<Vec<i8>> {
        let mut signs = Zeroizing::new(alloc::vec![0; 8 * self.bytes.len()]);
        for (index, (eight, byte)) in signs.chunks_exact_mut(8).zip(self.bytes.iter()).enumerate() {
            let valid = self.mask().map_or(0xff, |mask| mask[index]);
            for (sign, shift) in eight.iter_mut().zip((0..8).rev()) {
                *sign = (valid >> shift & 1) as i8 * (1 - 2 * (byte >> shift & 1) as i8);
            }
        }
        signs.truncate(self.len);
        signs
    }

    /// Whether these subjects are read so steadily that two readings can be equal by chance, and so
    /// need not be copies: successive readings that do differ usually do so in at most 8 bits.
    pub fn can_repeat<'a>(
        subjects: impl IntoIterator<Item = impl IntoIterator<Item = &'a Self>>,
    ) -> bool {
        let differing = |a: &Self, b: &Self| -> u32 {
            let pairs = a.bytes.iter().zip(b.bytes.iter());
            pairs.map(|(a, b)| (a ^ b).count_ones()).sum()
        };
        let distances = subjects.into_iter().flat_map(|own| {
            let mut last = None;
            own.into_iter()
                .filter_map(move |next| Some(differing(last.replace(next)?, next)))
        });
        distances
            .filter(|&bits| bits > 0)
            .map(|bits| if bits <= Self::STEADY_BITS { 1 } else { -1 })
            .sum::<i64>()
            > 0
    }

    fn check_len(len: usize) -> Result<(), ReadingError> {
        match len {
            0 => Err(ReadingError::Empty),
            1..=Self::MAX_LEN => Ok(()),
            _ => Err(ReadingError::TooLong {
                limit: Self::MAX_LEN,
                unit: "bits",
            }),
        }
    }
}

impl ZeroizeOnDrop for BitString {}

impl fmt::Debug for BitString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "BitString({} bits)", self.len)
    }
}

fn bit(bytes: &[u8], index: usize) -> bool {
    bytes
        .get(index / 8)
        .is_some_and(|byte| byte & (0x80 >> (index % 8)) != 0)
}

fn pack(len: usize, bit: impl Fn(usize) -> bool) -> Zeroizing<Vec<u8>> {
    let mut bytes = Zeroizing::new(alloc::vec![0; len.div_ceil(8)]);
    for index in 0..len {
        bytes[index / 8] |= u8::from(bit(index)) << (7 - index % 8);
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bit_zero_is_the_most_significant() {
        let reading = BitString::from_bits(&[true, false, true]).unwrap();
        assert_eq!(reading.bytes(), [0b1010_0000]);
        assert_eq!(reading.flipped([1, 7]).bytes(), [0b1110_0000]);
    }

    #[test]
    fn a_mask_marks_valid_bits_and_must_be_as_long() {
        let reading = BitString::from_bytes(&[0xff]).unwrap();
        let mask = BitString::from_bytes(&[0x40]).unwrap();
        let masked = reading.clone().with_mask(&mask).unwrap();
        assert!(reading.is_valid(0) && masked.is_valid(1) && !masked.is_valid(0));
        assert_eq!(masked.signs()[..3], [0, -1, 0]);
        let short = BitString::from_bits(&[true]).unwrap();
        assert!(reading.with_mask(&short).is_err());
    }

    #[test]
    fn refuses_no_bits_and_too_many() {
        assert!(BitString::from_bytes(&[]).is_err());
        assert!(BitString::from_bytes(&[0; 8192]).is_ok());
        assert!(BitString::from_bytes(&[0; 8193]).is_err());
    }
}

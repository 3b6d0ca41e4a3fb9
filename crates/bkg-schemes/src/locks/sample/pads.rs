//! The pads of a batch of lockers, computed side by side in vector lanes.
//!
//! ```text
//! pad_i       = H_s(block_i)
//! block_i     = 3 at byte 0, i as a little-endian u32 at byte 4, subset_i at byte 16, else zeros
//! subset_i[g] = reading[group_g[member(pick_{i,g})]], kept at bit g / 16 of byte g mod 16
//! ```
//!
//! A table look-up for each bit would not vectorise. So the reading's bits in a group are held as
//! 32-bit words, a pick becomes a mask with one bit set, and
//!
//! ```text
//! subset_i[g] = OR over levels l of (word_{g,l} AND mask_{i,g,l} ≠ 0)
//! ```
//!
//! Level l holds members 32·l to 32·l + 31. Words depend on the rotation alone and masks on the
//! locker alone, so each is made once. Both are listed by *layer*: `l · planes + plane`.

use std::ops::Range;

use bkg_core::BitString;
use zeroize::Zeroizing;

use super::subsets::{Subsets, member};
use crate::locks::keyed_hash::{BATCH, Block, Digest, KeyedHash, LOCKING};
use crate::locks::tester::NUMBER_BYTES;

/// The bytes of a subset, and so the groups in a plane.
const WIDTH: usize = 16;
const SUBSET_BYTES: Range<usize> = 16..16 + WIDTH;
/// The members in a level.
const WORD_BITS: u32 = u32::BITS;
/// Lockers whose subsets stay in vector registers together.
const SPAN: usize = 8;

/// A value for each of `WIDTH` groups in a row. Plane k gives bit k of each byte of a subset.
type Plane = [u32; WIDTH];

/// The pads of one batch of lockers at a time, for each of some bit strings.
pub(super) struct Pads {
    groups: usize,
    /// The groups' lengths, padded with zeros to whole planes.
    lengths: Vec<Plane>,
    /// Per bit string, then per layer. Each is repeated for every locker of a span.
    words: Zeroizing<Vec<[Plane; SPAN]>>,
    /// Per layer, then per locker of the batch.
    masks: Vec<[Plane; BATCH]>,
    blocks: Zeroizing<[Block; BATCH]>,
    digests: Zeroizing<[Digest; BATCH]>,
}

impl Pads {
    /// Makes the words of each of `readings`.
    pub(super) fn new(subsets: &Subsets<'_>, readings: &[BitString]) -> Self {
        let groups = &subsets.parameters.groups;
        let lengths: Vec<Plane> = planes(groups, |group| group.len() as u32).collect();
        let longest = groups.iter().map(Vec::len).fold(1, usize::max);
        let levels = longest.div_ceil(WORD_BITS as usize);
        let layers = levels * lengths.len();
        let mut words = Zeroizing::new(Vec::with_capacity(readings.len() * layers));
        for reading in readings {
            for level in 0..levels {
                let planes = planes(groups, |group| word(reading, group, level));
                words.extend(planes.map(|plane| [plane; SPAN]));
            }
        }
        let mut block: Block = [0; _];
        block[0] = LOCKING;
        Self {
            groups: groups.len(),
            lengths,
            words,
            masks: vec![[[0; WIDTH]; BATCH]; layers],
            blocks: Zeroizing::new([block; BATCH]),
            digests: Zeroizing::new([[0; _]; BATCH]),
        }
    }

    /// Moves to the batch that starts at locker `first`, and returns how many lockers it has.
    pub(super) fn start_batch(&mut self, first: usize, picks: &[u8]) -> usize {
        for (block, number) in self.blocks.iter_mut().zip(first as u32..) {
            block[NUMBER_BYTES].copy_from_slice(&number.to_le_bytes());
        }
        make_masks(picks, self.groups, &self.lengths, &mut self.masks);
        picks.len() / self.groups
    }

    /// The batch's pads for the reading with this number.
    pub(super) fn of(&mut self, reading: usize, hash: &KeyedHash) -> &[Digest; BATCH] {
        self.write(reading);
        hash.batch(&self.blocks, &mut self.digests);
        &self.digests
    }

    /// The batch's subsets of the reading with this number, as their blocks hold them.
    pub(super) fn subsets_of(&mut self, reading: usize) -> [u128; BATCH] {
        self.write(reading);
        self.blocks.each_ref().map(|block| {
            u128::from_le_bytes(std::array::from_fn(|byte| block[SUBSET_BYTES.start + byte]))
        })
    }

    /// The bits of a subset that some group fills.
    pub(super) fn used_bits(&self) -> u128 {
        (0..self.groups)
            .map(|group| 1 << (8 * (group % WIDTH) + group / WIDTH))
            .sum()
    }

    fn write(&mut self, reading: usize) {
        let layers = self.masks.len();
        let words = &self.words[reading * layers..][..layers];
        write_subsets(words, &self.masks, self.lengths.len(), &mut self.blocks);
    }
}

/// The `value` of each group, padded with zeros to whole planes.
fn planes(groups: &[Vec<u16>], value: impl Fn(&[u16]) -> u32) -> impl Iterator<Item = Plane> {
    groups.chunks(WIDTH).map(move |groups| {
        std::array::from_fn(|index| groups.get(index).map_or(0, |group| value(group)))
    })
}

/// Bit m is `reading[group[32·level + m]]`, or 0 past the group's end.
fn word(reading: &BitString, group: &[u16], level: usize) -> u32 {
    let members = group.chunks(WORD_BITS as usize).nth(level).unwrap_or(&[]);
    let bits = members.iter().map(|&place| reading.bit(place.into()));
    bits.rfold(0, |word, bit| word << 1 | u32::from(bit))
}

/// `1 << (member − 32·level)` if the picked member is in `level`, and else 0. It does not branch.
#[inline(always)]
fn mask(pick: u8, group_len: u32, level: u32) -> u32 {
    // A length is at most 256, and saying so lets the product be taken in narrow lanes.
    let member = member(pick, usize::from(group_len as u16)) as u32;
    let place = member.wrapping_sub(WORD_BITS * level);
    u32::from(place < WORD_BITS) << (place % WORD_BITS)
}

/// Turns `picks`, one byte per locker and group, into `masks`.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn make_masks(picks: &[u8], groups: usize, lengths: &[Plane], masks: &mut [[Plane; BATCH]]) {
    let lockers = picks.len() / groups;
    for (layer, masks) in masks.iter_mut().enumerate() {
        let (level, plane) = ((layer / lengths.len()) as u32, layer % lengths.len());
        let lengths = [lengths[plane]; SPAN];
        // A last plane reads on into the next locker's picks. They meet words of zero: no bit.
        let mut plane_picks = [[0; WIDTH]; BATCH];
        for (locker, own) in plane_picks[..lockers].iter_mut().enumerate() {
            let rest = &picks[locker * groups + plane * WIDTH..];
            *own = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        }
        let (mask_spans, _) = masks.as_chunks_mut::<SPAN>();
        let (pick_spans, _) = plane_picks.as_chunks::<SPAN>();
        for (masks, picks) in mask_spans.iter_mut().zip(pick_spans) {
            let picks = picks.as_flattened().iter().zip(lengths.as_flattened());
            for (slot, (&pick, &len)) in masks.as_flattened_mut().iter_mut().zip(picks) {
                *slot = mask(pick, len, level);
            }
        }
    }
}

#[cold]
#[inline(never)]
fn padded(picks: &[u8]) -> [u8; WIDTH] {
    std::array::from_fn(|index| picks.get(index).copied().unwrap_or(0))
}

/// Writes into each block the subset that its `masks` pick from one rotation's `words`.
///
/// The loops run flat over a span's groups, because short nested ones are not vectorised.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn write_subsets(
    words: &[[Plane; SPAN]],
    masks: &[[Plane; BATCH]],
    planes: usize,
    blocks: &mut [Block; BATCH],
) {
    for (span, blocks) in blocks.as_chunks_mut::<SPAN>().0.iter_mut().enumerate() {
        // Each byte of a subset is built in a lane as wide as a word, and narrowed at the end.
        let (mut lanes, mut plane) = ([0u32; SPAN * WIDTH], 0);
        for (words, masks) in words.iter().zip(masks) {
            let masks = masks.as_chunks::<SPAN>().0[span].as_flattened();
            let bit = 1 << plane;
            for ((lane, word), mask) in lanes.iter_mut().zip(words.as_flattened()).zip(masks) {
                *lane |= if word & mask != 0 { bit } else { 0 };
            }
            // layer mod planes, with no division.
            plane = if plane + 1 == planes { 0 } else { plane + 1 };
        }
        let mut bytes = [0; SPAN * WIDTH];
        for (byte, &lane) in bytes.iter_mut().zip(&lanes) {
            *byte = lane as u8;
        }
        for (block, subset) in blocks.iter_mut().zip(bytes.as_chunks::<WIDTH>().0) {
            block[SUBSET_BYTES].copy_from_slice(subset);
        }
    }
}

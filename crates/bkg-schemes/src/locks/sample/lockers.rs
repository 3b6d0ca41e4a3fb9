//! Making lockers, and trying them.
//!
//! A locker's block is 3, its number as a little-endian u32 at byte 4, and its subset at bytes
//! 16 to 31, with group g's bit at bit g / 16 of byte g mod 16. The other bytes are zero.

use std::ops::ControlFlow;

use bkg_core::{BitString, KeyGenError, Locker, Rings, SampleTemplate};
use zeroize::Zeroizing;

use super::subsets::{Subsets, member};
use crate::locks::keyed_hash::{
    BATCH, Block, Digest, KeyedHash, LOCKING, Verifier, WITNESS_LEN, Witness,
};

/// The bytes of w. A locker's last four bytes show whether it has opened.
pub(super) const SECRET_LEN: usize = 16;

pub(super) fn lock(
    subsets: &Subsets<'_>,
    enrolled: &BitString,
    witness: &Witness,
    hash: &KeyedHash,
) -> Vec<Locker> {
    let mut lockers = Vec::with_capacity(subsets.parameters.lockers as usize);
    let mut pads = Pads::new(subsets, enrolled, &[0]);
    let _ = subsets.for_each_batch(BATCH, |first, picks| {
        let count = pads.gather(first, picks);
        // The padding of w supplies the four zero bytes.
        let locker = |pad: &Digest| std::array::from_fn(|byte| pad[byte] ^ witness[byte]);
        lockers.extend(pads.at_rotation(0, hash)[..count].iter().map(locker));
        ControlFlow::<()>::Continue(())
    });
    lockers
}

pub(super) fn open(
    template: &SampleTemplate,
    probe: &BitString,
    verifier: &Verifier<'_>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(Witness, f64), KeyGenError> {
    let subsets = Subsets::of(template);
    let rotations: Vec<i32> = Rings::steps(subsets.parameters.max_rotation).collect();
    let mut pads = Pads::new(&subsets, probe, &rotations);
    let end = subsets.for_each_batch(BATCH, |first, picks| {
        if is_cancelled() {
            return ControlFlow::Break(Err(KeyGenError::Cancelled));
        }
        let lockers = &template.lockers()[first..][..pads.gather(first, picks)];
        for rotation in 0..pads.rotations {
            let pairs = lockers
                .iter()
                .zip(pads.at_rotation(rotation, verifier.hash));
            // One in 2^32 shows four zero bytes by chance, and the verifier passes it over.
            for (locker, pad) in
                pairs.filter(|(locker, pad)| locker[SECRET_LEN..] == pad[SECRET_LEN..20])
            {
                let mut witness = Witness::new([0; WITNESS_LEN]);
                (0..SECRET_LEN).for_each(|byte| witness[byte] = locker[byte] ^ pad[byte]);
                if verifier.accepts(&witness) {
                    let used = (first + lockers.len()) as f64 / template.lockers().len() as f64;
                    return ControlFlow::Break(Ok((witness, used)));
                }
            }
        }
        ControlFlow::Continue(())
    });
    end.break_value().unwrap_or(Err(KeyGenError::Mismatch))
}

/// The bytes of a subset.
const WIDTH: usize = 16;

/// A value for each of `WIDTH` groups in a row. Plane k gives bit k of each byte of a subset.
type Plane = [u32; WIDTH];

/// Lockers whose subsets stay in vector registers together.
const SPAN: usize = 8;

/// H_s(3 ‖ i ‖ subset_i) for a batch of lockers, at some rotations of one reading.
///
/// A bit is picked by a mask, not from a table, so that a whole plane takes one vector test.
struct Pads {
    rotations: usize,
    groups: usize,
    /// The groups' lengths, padded with zeros to whole planes.
    lengths: Vec<Plane>,
    /// Per rotation, then per 32 members, then per plane: those members' bits of the reading,
    /// repeated for each locker of a span.
    words: Zeroizing<Vec<[Plane; SPAN]>>,
    /// Per 32 members, plane and locker of the batch: the bit of the word that it picks, if any.
    masks: Vec<[Plane; BATCH]>,
    blocks: Zeroizing<[Block; BATCH]>,
    digests: Zeroizing<[Digest; BATCH]>,
}

impl Pads {
    fn new(subsets: &Subsets<'_>, reading: &BitString, steps: &[i32]) -> Self {
        let groups = &subsets.parameters.groups;
        let plane = |groups: &[Vec<u16>], value: &dyn Fn(&[u16]) -> u32| -> Plane {
            std::array::from_fn(|index| groups.get(index).map_or(0, |group| value(group)))
        };
        let lengths = groups
            .chunks(WIDTH)
            .map(|groups| plane(groups, &|group| group.len() as u32));
        let lengths: Vec<Plane> = lengths.collect();
        let depth = groups.iter().map(Vec::len).fold(1, usize::max).div_ceil(32);
        let mut words = Zeroizing::new(Vec::with_capacity(steps.len() * depth * lengths.len()));
        for &step in steps {
            let turned = reading.rotated(subsets.parameters.rings, step);
            for level in 0..depth {
                let word = |group: &[u16]| {
                    let bits = group.iter().skip(32 * level).take(32);
                    bits.rfold(0, |word, &bit| {
                        word << 1 | u32::from(turned.bit(bit.into()))
                    })
                };
                words.extend(
                    groups
                        .chunks(WIDTH)
                        .map(|groups| [plane(groups, &word); SPAN]),
                );
            }
        }
        let mut block = [0; 64];
        block[0] = LOCKING;
        Self {
            rotations: steps.len(),
            groups: groups.len(),
            masks: vec![[[0; WIDTH]; BATCH]; depth * lengths.len()],
            lengths,
            words,
            blocks: Zeroizing::new([block; BATCH]),
            digests: Zeroizing::new([[0; 32]; BATCH]),
        }
    }

    /// Moves to the batch that starts at locker `first`, and returns how many lockers it has.
    fn gather(&mut self, first: usize, picks: &[u8]) -> usize {
        for (block, number) in self.blocks.iter_mut().zip(first as u32..) {
            block[4..8].copy_from_slice(&number.to_le_bytes());
        }
        pick_members(picks, self.groups, &self.lengths, &mut self.masks);
        picks.len() / self.groups
    }

    fn at_rotation(&mut self, rotation: usize, hash: &KeyedHash) -> &[Digest; BATCH] {
        let len = self.words.len() / self.rotations;
        pack(
            &self.words[rotation * len..][..len],
            &self.masks,
            self.lengths.len(),
            &mut self.blocks,
        );
        hash.batch(&self.blocks, &mut self.digests);
        &self.digests
    }
}

/// Picks past a locker's own meet lengths and words of zero, and so give no bit.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pick_members(picks: &[u8], groups: usize, lengths: &[Plane], masks: &mut [[Plane; BATCH]]) {
    let count = picks.len() / groups;
    for (index, masks) in masks.iter_mut().enumerate() {
        let (plane, passed) = (index % lengths.len(), 32 * (index / lengths.len()) as u32);
        let lengths = [lengths[plane]; SPAN];
        let mut own = [[0; WIDTH]; BATCH];
        for (lane, own) in own[..count].iter_mut().enumerate() {
            let picks = &picks[lane * groups + plane * WIDTH..];
            *own = picks
                .first_chunk()
                .copied()
                .unwrap_or_else(|| padded(picks));
        }
        let spans = masks
            .as_chunks_mut::<SPAN>()
            .0
            .iter_mut()
            .zip(own.as_chunks::<SPAN>().0);
        for (masks, picks) in spans {
            let picks = picks.as_flattened().iter().zip(lengths.as_flattened());
            for (mask, (&pick, &len)) in masks.as_flattened_mut().iter_mut().zip(picks) {
                let place = (member(pick, usize::from(len as u16)) as u32).wrapping_sub(passed);
                *mask = u32::from(place < 32) << (place & 31);
            }
        }
    }
}

#[cold]
#[inline(never)]
fn padded(picks: &[u8]) -> [u8; WIDTH] {
    std::array::from_fn(|index| picks.get(index).copied().unwrap_or(0))
}

/// Packs the picked bits of one rotation's `words` into each block's subset. The loops are flat
/// and long because short nested ones are not vectorised.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pack(
    words: &[[Plane; SPAN]],
    masks: &[[Plane; BATCH]],
    planes: usize,
    blocks: &mut [Block; BATCH],
) {
    for (span, blocks) in blocks.as_chunks_mut::<SPAN>().0.iter_mut().enumerate() {
        let (mut packed, mut plane) = ([0u32; SPAN * WIDTH], 0);
        for (words, masks) in words.iter().zip(masks) {
            let masks = masks.as_chunks::<SPAN>().0[span].as_flattened();
            let bit = 1 << plane;
            for ((packed, word), mask) in packed.iter_mut().zip(words.as_flattened()).zip(masks) {
                *packed |= if word & mask != 0 { bit } else { 0 };
            }
            plane = if plane + 1 == planes { 0 } else { plane + 1 };
        }
        let mut bytes = [0; SPAN * WIDTH];
        for (byte, &packed) in bytes.iter_mut().zip(&packed) {
            *byte = packed as u8;
        }
        for (block, subset) in blocks.iter_mut().zip(bytes.as_chunks::<WIDTH>().0) {
            block[16..32].copy_from_slice(subset);
        }
    }
}

#[cfg(test)]
mod tests {
    use bkg_core::{Provenance, SampleParameters, SampleProfile};

    use super::*;

    /// The plain twin: one locker at a time, straight from the documented layout.
    #[test]
    fn lockers_follow_their_definition() {
        let profile = SampleProfile::new(SampleParameters {
            bits: 256,
            rings: Rings::IRIS,
            max_rotation: 0,
            groups: (0..70)
                .map(|group| (3 * group..3 * group + 3).collect())
                .collect(),
            lockers: 130,
            provenance: Provenance::default(),
        });
        let (profile, salt) = (profile.unwrap(), [5; 32]);
        let reading = BitString::from_bytes(blake3::hash(b"reading").as_bytes()).unwrap();
        let mut witness = Witness::new([0; WITNESS_LEN]);
        witness[..SECRET_LEN].fill(0xa7);
        let hash = KeyedHash::derive("test", &[], &[0; 32]);
        let key = blake3::derive_key("bkg v1 test", &[0; 33]);

        let mut stream = blake3::Hasher::new_derive_key("bkg v1 sample-lock subsets")
            .update(&salt)
            .finalize_xof();
        let plain = (0..130u32).map(|number| {
            let (mut block, mut picks) = ([0; 64], [0; 70]);
            stream.fill(&mut picks);
            block[0] = 3;
            block[4..8].copy_from_slice(&number.to_le_bytes());
            for (group, pick) in picks.into_iter().enumerate() {
                block[16 + group % 16] |=
                    u8::from(reading.bit(3 * group + usize::from(pick) * 3 / 256)) << (group / 16);
            }
            let pad = blake3::keyed_hash(&key, &block);
            std::array::from_fn(|byte| pad.as_bytes()[byte] ^ if byte < 16 { 0xa7 } else { 0 })
        });
        assert_eq!(
            lock(&Subsets::salted(&profile, &salt), &reading, &witness, &hash),
            plain.collect::<Vec<Locker>>()
        );
    }
}

//! Making lockers, and trying them.
//!
//! A locker's block is 3, its number as a little-endian u32 at byte 4, and its subset at bytes
//! 16 to 31, with group g's bit at bit g / 16 of byte g mod 16. The other bytes are zero.

use std::ops::ControlFlow;

use bkg_core::{BitString, KeyGenError, Locker, Rings, SampleProfile, SampleTemplate};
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
    let mut eights: Vec<Pads> = rotations
        .chunks(8)
        .map(|steps| Pads::new(&subsets, probe, steps))
        .collect();
    let end = subsets.for_each_batch(BATCH, |first, picks| {
        if is_cancelled() {
            return ControlFlow::Break(Err(KeyGenError::Cancelled));
        }
        for pads in &mut eights {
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
        }
        ControlFlow::Continue(())
    });
    end.break_value().unwrap_or(Err(KeyGenError::Mismatch))
}

/// H_s(3 ‖ i ‖ subset_i) for a batch of lockers, at up to eight rotations of one reading.
struct Pads {
    rotations: usize,
    /// Per group and random byte, the picked bit of the reading; bit r is that at rotation r.
    table: Zeroizing<Vec<[u8; 256]>>,
    /// Per locker of the batch, those bytes for each group.
    gathered: Zeroizing<[[u8; SampleProfile::MAX_GROUPS]; BATCH]>,
    blocks: Zeroizing<[Block; BATCH]>,
    digests: Zeroizing<[Digest; BATCH]>,
}

impl Pads {
    fn new(subsets: &Subsets<'_>, reading: &BitString, steps: &[i32]) -> Self {
        let turned: Vec<BitString> = steps
            .iter()
            .map(|&s| reading.rotated(subsets.parameters.rings, s))
            .collect();
        let at_rotations = |bit: u16| {
            turned.iter().rfold(0, |byte, turned| {
                byte << 1 | u8::from(turned.bit(bit.into()))
            })
        };
        let of_group = |group: &Vec<u16>| {
            std::array::from_fn(|pick| at_rotations(group[member(pick as u8, group.len())]))
        };
        let mut block = [0; 64];
        block[0] = LOCKING;
        Self {
            rotations: steps.len(),
            table: Zeroizing::new(subsets.parameters.groups.iter().map(of_group).collect()),
            gathered: Zeroizing::new([[0; SampleProfile::MAX_GROUPS]; BATCH]),
            blocks: Zeroizing::new([block; BATCH]),
            digests: Zeroizing::new([[0; 32]; BATCH]),
        }
    }

    /// Moves to the batch that starts at locker `first`, and returns how many lockers it has.
    fn gather(&mut self, first: usize, picks: &[u8]) -> usize {
        let lanes = self.gathered.iter_mut().zip(self.blocks.iter_mut());
        for (((gathered, block), picks), number) in lanes
            .zip(picks.chunks_exact(self.table.len()))
            .zip(first as u32..)
        {
            block[4..8].copy_from_slice(&number.to_le_bytes());
            for ((byte, table), &pick) in gathered.iter_mut().zip(self.table.iter()).zip(picks) {
                *byte = table[usize::from(pick)];
            }
        }
        picks.len() / self.table.len()
    }

    fn at_rotation(&mut self, rotation: usize, hash: &KeyedHash) -> &[Digest; BATCH] {
        pack(&self.gathered, rotation, &mut self.blocks);
        hash.batch(&self.blocks, &mut self.digests);
        &self.digests
    }
}

/// Packs bit `rotation` of each gathered byte into the block's subset.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn pack(
    gathered: &[[u8; SampleProfile::MAX_GROUPS]; BATCH],
    rotation: usize,
    blocks: &mut [Block; BATCH],
) {
    const LOW_BITS: u64 = 0x0101_0101_0101_0101;
    for (gathered, block) in gathered.iter().zip(blocks) {
        let mut packed = [0u64; 2];
        for (index, &word) in gathered.as_chunks::<8>().0.iter().enumerate() {
            packed[index % 2] |= (u64::from_le_bytes(word) >> rotation & LOW_BITS) << (index / 2);
        }
        block[16..32].copy_from_slice(packed.map(u64::to_le_bytes).as_flattened());
    }
}

#[cfg(test)]
mod tests {
    use bkg_core::{Provenance, SampleParameters};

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

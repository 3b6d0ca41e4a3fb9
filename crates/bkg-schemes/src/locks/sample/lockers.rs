//! Making lockers, and trying them.
//!
//! ```text
//! locker_i = pad_i(enrolled reading)[..20] XOR (w ‖ four zero bytes)
//! ```
//!
//! A probe that agrees with the enrolled reading on subset i has the same [pad](Pads), so the XOR
//! of pad and locker ends in four zero bytes and starts with w.

use std::ops::ControlFlow;

use bkg_core::{BitString, KeyGenError, Locker, Rings, SampleTemplate};

use super::pads::Pads;
use super::subsets::Subsets;
use crate::locks::keyed_hash::{BATCH, Digest, KeyedHash, Verifier, WITNESS_LEN, Witness};

/// The bytes of w. A locker's last four bytes show whether it has opened.
pub(super) const SECRET_LEN: usize = 16;

/// Every locker of `witness` under `enrolled`.
pub(super) fn lock(
    subsets: &Subsets<'_>,
    enrolled: &BitString,
    witness: &Witness,
    hash: &KeyedHash,
) -> Vec<Locker> {
    let mut lockers = Vec::with_capacity(subsets.parameters.lockers as usize);
    let mut pads = Pads::new(subsets, enrolled, &[0]);
    let _ = subsets.for_each_batch(BATCH, |first, picks| {
        let count = pads.start_batch(first, picks);
        // The padding of w supplies the four zero bytes.
        let locker = |pad: &Digest| std::array::from_fn(|byte| pad[byte] ^ witness[byte]);
        lockers.extend(pads.at_rotation(0, hash)[..count].iter().map(locker));
        ControlFlow::<()>::Continue(())
    });
    lockers
}

/// Tries every locker at every rotation of `probe`. Returns w, and the share of the lockers tried.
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
        let count = pads.start_batch(first, picks);
        let lockers = &template.lockers()[first..][..count];
        for rotation in 0..rotations.len() {
            let pairs = lockers
                .iter()
                .zip(pads.at_rotation(rotation, verifier.hash));
            let mut opened = pairs.filter_map(|(locker, pad)| unlock(locker, pad));
            if let Some(witness) = opened.find(|witness| verifier.accepts(witness)) {
                let used = (first + count) as f64 / template.lockers().len() as f64;
                return ControlFlow::Break(Ok((witness, used)));
            }
        }
        ControlFlow::Continue(())
    });
    end.break_value().unwrap_or(Err(KeyGenError::Mismatch))
}

/// `locker` XOR `pad`, if it ends in four zero bytes. One wrong pad in 2^32 does so by chance.
fn unlock(locker: &Locker, pad: &Digest) -> Option<Witness> {
    (locker[SECRET_LEN..] == pad[SECRET_LEN..locker.len()]).then(|| {
        let mut witness = Witness::new([0; WITNESS_LEN]);
        (0..SECRET_LEN).for_each(|byte| witness[byte] = locker[byte] ^ pad[byte]);
        witness
    })
}

#[cfg(test)]
mod tests {
    use bkg_core::{Provenance, SampleParameters, SampleProfile};

    use super::*;

    /// The plain twin: one locker at a time, straight from the documented layout. Groups of 40
    /// take two words, 70 groups end within a plane, and 130 lockers end within a batch.
    #[test]
    fn lockers_follow_their_definition() {
        let profile = SampleProfile::new(SampleParameters {
            bits: 2816,
            rings: Rings::IRIS,
            max_rotation: 0,
            groups: (0..70)
                .map(|group| (40 * group..40 * group + 40).collect())
                .collect(),
            lockers: 130,
            provenance: Provenance::default(),
        });
        let (profile, salt) = (profile.unwrap(), [5; 32]);
        let reading =
            BitString::from_bytes(&blake3::hash(b"reading").as_bytes().repeat(11)).unwrap();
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
                    u8::from(reading.bit(40 * group + usize::from(pick) * 40 / 256))
                        << (group / 16);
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

use super::Inference;
use crate::protocol::packed;
use crate::{Auditable, Population};
use bkg_core::ExposeSecret;

/// Only this many bytes at each end of a long template are tried, at this many alignments.
const MAX_BYTES: usize = 2048;
const MAX_ALIGNMENTS: usize = 64;

/// XORs the repeated key into the template's bytes at every alignment, and looks for the reading:
/// the plainest way for a key to give a reading back.
pub(crate) fn key_unmasking<'a, S: Auditable>(_: &'a Population<'a, S>) -> Inference<'a, S> {
    Inference::Bytes(Box::new(|exposed| {
        let key = exposed.key.map_or(&[][..], ExposeSecret::expose_secret);
        // A key of bits has a byte for each, or else an integer of eight bytes.
        let bits = |width| {
            packed(
                &key.iter()
                    .step_by(width)
                    .copied()
                    .map(f64::from)
                    .collect::<Vec<_>>(),
            )
        };
        let packed_key = bits(8)
            .filter(|_| {
                key.chunks(8)
                    .all(|integer| integer[1..].iter().all(|&byte| byte == 0))
            })
            .or_else(|| bits(1));
        let keys = [key].into_iter().chain(packed_key.as_deref());
        keys.flat_map(|key| {
            [exposed.bytes, &exposed.contents.packed].map(|bytes| unmasked(bytes, key))
        })
        .flatten()
        .collect()
    }))
}

fn unmasked(bytes: &[u8], key: &[u8]) -> Vec<u8> {
    let (head, tail) = super::ends(bytes, MAX_BYTES);
    let at = |alignment| {
        let stream = key.iter().cycle().skip(alignment);
        head.iter()
            .chain(tail)
            .zip(stream)
            .map(|(byte, key)| byte ^ key)
    };
    (0..key.len().min(MAX_ALIGNMENTS)).flat_map(at).collect()
}

//! A `.bin` file: one sample's bytes with no header. Stored keys depend on these rules.

use std::io::{self, Read};

use bkg_core::FeatureVector;
use zeroize::Zeroizing;

use super::npy::{Array, Values};
use crate::BitSpelling;

const MAX_BYTES: usize = 8 * FeatureVector::MAX_LEN;
/// One in eight random floats has an ordinary size, so this many are floats beyond doubt.
const MIN_FLOATS: usize = 10;

/// The bytes, or the little-endian floats that they plainly are, as `numpy.tofile` writes an embedding.
pub(super) fn read(file: impl Read, stated: Option<BitSpelling>) -> io::Result<Array> {
    let mut bytes = Zeroizing::new(Vec::with_capacity(MAX_BYTES + 1));
    match file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)? {
        0 => return Err(io::Error::other("the file is empty")),
        1..=MAX_BYTES => {}
        _ => {
            return Err(io::Error::other(
                "the file is over the limit of 65,536 bits or 4,096 floats for one sample",
            ));
        }
    }
    let singles = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&own| f64::from(f32::from_le_bytes(own)));
    let doubles = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&own| f64::from_le_bytes(own));
    let kinds = [
        (4, Zeroizing::new(Vec::from_iter(singles))),
        (8, Zeroizing::new(Vec::from_iter(doubles))),
    ];
    // Read as singles, every other half of a double is wild, or else is nearly all zero bits.
    let has_fine_halves = bytes
        .chunks(8)
        .any(|own| own.iter().take(3).any(|&byte| byte != 0));
    let are_floats = |(size, values): &(usize, Zeroizing<Vec<f64>>)| {
        let ordinary = values
            .iter()
            .filter(|value| (1e-6..1e4).contains(&value.abs()))
            .count();
        size * values.len() == bytes.len()
            && (*size == 8 || has_fine_halves)
            && values.iter().all(|value| value.abs() < 1e4)
            && ordinary >= MIN_FLOATS.max(values.len() / 4)
    };
    let may_be_floats = matches!(stated, None | Some(BitSpelling::None));
    Ok(
        match kinds.into_iter().find(are_floats).filter(|_| may_be_floats) {
            Some((_, values)) => Array {
                shape: vec![values.len()],
                values: Values::Floats(values),
            },
            None => Array {
                shape: vec![bytes.len()],
                values: Values::Bytes(bytes),
            },
        },
    )
}

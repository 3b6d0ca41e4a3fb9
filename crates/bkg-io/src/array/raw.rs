//! A `.bin` file: one sample's bytes with no header. Stored keys depend on these rules.

use std::io::{self, Read};

use bkg_core::FeatureVector;
use npyz::half::f16;
use zeroize::Zeroizing;

use super::npy::{Array, Values};
use crate::BitSpelling;

const MAX_BYTES: usize = 8 * FeatureVector::MAX_LEN;
/// One in eight random floats has an ordinary size, so this many are floats beyond doubt.
const MIN_FLOATS: usize = 10;
/// Fewer bytes show no pattern.
const MIN_BYTES: usize = 32;

/// The bytes, or the numbers that they plainly are, as `numpy.tofile` writes an embedding.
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
    let array = |len, values| {
        Ok(Array {
            shape: vec![len],
            values,
        })
    };
    let (len, may_be_features) = (
        bytes.len(),
        matches!(stated, None | Some(BitSpelling::None)),
    );
    if let Some(floats) = floats(&bytes).filter(|_| may_be_features) {
        return array(floats.len(), Values::Floats(floats));
    }
    let small = bytes
        .iter()
        .filter(|byte| byte.cast_signed().unsigned_abs() < 64)
        .count();
    match stated {
        Some(BitSpelling::Bytes) => {}
        // A float's zero may have a sign.
        _ if bytes.iter().all(|byte| byte << 1 == 0) && len >= MIN_BYTES => bytes.fill(0),
        _ if len < MIN_BYTES || bytes.iter().all(|&byte| byte == bytes[0]) => {}
        _ if bytes.iter().all(|&byte| byte < 2) => {
            return array(
                len,
                Values::Flags(Vec::from_iter(bytes.iter().map(|&byte| byte == 1)).into()),
            );
        }
        _ if bytes
            .iter()
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()) =>
        {
            return Err(io::Error::other(
                "this is text, and no raw dump; put such codes in a table, with the columns subject and code",
            ));
        }
        Some(BitSpelling::None) if 4 * small > 3 * len => {
            return array(
                len,
                Values::Integers(
                    Vec::from_iter(bytes.iter().map(|byte| byte.cast_signed().into())).into(),
                ),
            );
        }
        None if 8 * small > 7 * len => {
            return Err(io::Error::other(
                "the bytes are nearly all small, as those of an 8-bit embedding are; pass `Layout::bits = none` if it is one, or `Layout::bits = bytes`",
            ));
        }
        _ => {}
    }
    array(len, Values::Bytes(bytes))
}

/// The floats of any size and either byte order that `bytes` plainly are.
fn floats(bytes: &[u8]) -> Option<Zeroizing<Vec<f64>>> {
    fn each<const N: usize>(bytes: &[u8], value: fn([u8; N]) -> f64) -> Zeroizing<Vec<f64>> {
        let (chunks, rest) = bytes.as_chunks();
        Zeroizing::new(
            chunks
                .iter()
                .copied()
                .map(value)
                .filter(|_| rest.is_empty())
                .collect(),
        )
    }
    // Most pairs of random bytes are ordinary as halves, so these must be far more alike.
    let halves = each(bytes, |own| f16::from_le_bytes(own).to_f64());
    let usual = halves
        .iter()
        .filter(|own| (1e-3..64.0).contains(&own.abs()));
    if halves.len() >= MIN_BYTES
        && 10 * usual.count() > 9 * halves.len()
        && halves.iter().all(|own| own.abs() < 64.0)
        && !bytes.is_ascii()
    {
        return Some(halves);
    }
    let kinds = [
        each(bytes, |own| f32::from_le_bytes(own).into()),
        each(bytes, |own| f32::from_be_bytes(own).into()),
        each(bytes, f64::from_le_bytes),
        each(bytes, f64::from_be_bytes),
    ];
    // Read as singles, every other half of a double is wild or zero.
    kinds.into_iter().find(|values| {
        let ordinary = |half: usize| {
            values
                .iter()
                .skip(half)
                .step_by(2)
                .filter(|value| (1e-6..1e4).contains(&value.abs()))
                .count()
        };
        values.iter().all(|value| value.abs() < 1e4)
            && ordinary(0).min(ordinary(1)) >= (MIN_FLOATS / 2).max(values.len() / 8)
    })
}

use std::cmp::Reverse;

use bkg_core::{BitString, EnrollError, ReadingError, Rings};
use zeroize::Zeroizing;

/// The bitwise majority of `readings`, after turning each by up to `max_rotation` steps to agree
/// best with the first.
///
/// Valid bits outvote masked ones, and the first reading breaks ties. A bit is valid in the result
/// if it is valid in any reading.
///
/// # Errors
///
/// If there are no readings, or their lengths differ.
pub fn consensus(
    readings: &[BitString],
    rings: Rings,
    max_rotation: u8,
) -> Result<BitString, EnrollError> {
    EnrollError::require(1, readings.len())?;
    Ok(vote(
        &readings.iter().collect::<Vec<_>>(),
        rings,
        max_rotation,
        Ties::Valid,
    )?)
}

/// What becomes of a bit on which the valid votes are even.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ties {
    Valid,
    Masked,
}

pub(crate) fn vote(
    readings: &[&BitString],
    rings: Rings,
    max_rotation: u8,
    ties: Ties,
) -> Result<BitString, ReadingError> {
    let first = readings.first().ok_or(ReadingError::Empty)?;
    let reference = first.signs();
    // Per bit: the sum of valid signs, the sum of all signs, and whether any was valid.
    let mut votes = Zeroizing::new(vec![(0i64, 0i64, false); first.bit_len()]);
    for reading in readings {
        reading.bytes_of(first.bit_len())?;
        let agreement = |turned: &BitString| -> i64 {
            turned
                .signs()
                .iter()
                .zip(reference.iter())
                .map(|(a, b)| i64::from(a * b))
                .sum()
        };
        let turns = Rings::steps(max_rotation).map(|steps| reading.rotated(rings, steps));
        let aligned = turns.min_by_key(|turned| Reverse(agreement(turned)));
        let aligned = aligned.as_ref().unwrap_or(reading);
        for ((vote, bit), &sign) in votes
            .iter_mut()
            .zip(aligned.bits())
            .zip(aligned.signs().iter())
        {
            *vote = (
                vote.0 + i64::from(sign),
                vote.1 + 1 - 2 * i64::from(bit),
                vote.2 || sign != 0,
            );
        }
    }
    let decide = |(vote, first): (&(i64, i64, bool), bool)| match *vote {
        (0, 0, _) => first,
        (0, all, _) => all < 0,
        (valid, ..) => valid < 0,
    };
    let bits = Zeroizing::new(
        votes
            .iter()
            .zip(first.bits())
            .map(decide)
            .collect::<Vec<_>>(),
    );
    let valid = Zeroizing::new(
        votes
            .iter()
            .map(|vote| vote.0 != 0 || vote.2 && ties == Ties::Valid)
            .collect::<Vec<_>>(),
    );
    BitString::from_bits(&bits)?.with_mask(&BitString::from_bits(&valid)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turned_readings_are_aligned_before_they_vote() {
        let truth = BitString::from_bytes(&[0b1110_0100, 0b0001_1010]).unwrap();
        let rings = Rings::new(16, 1).unwrap();
        let readings = [(0, 0), (5, 1), (9, -2)]
            .map(|(bit, steps)| truth.flipped([bit]).rotated(rings, steps));
        assert_eq!(
            consensus(&readings, rings, 2).unwrap().bytes(),
            truth.bytes()
        );
        assert_ne!(
            consensus(&readings, rings, 0).unwrap().bytes(),
            truth.bytes()
        );
    }

    #[test]
    fn one_valid_bit_outvotes_two_masked_ones() {
        let byte = |byte| BitString::from_bytes(&[byte]).unwrap();
        let masked = byte(0xff).with_mask(&byte(0x0f)).unwrap();
        let readings = [masked.clone(), masked, byte(0x00)];
        assert_eq!(
            consensus(&readings, Rings::IRIS, 0).unwrap().bytes(),
            [0x0f]
        );
    }
}

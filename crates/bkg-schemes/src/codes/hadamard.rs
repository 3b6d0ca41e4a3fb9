//! The (64, 7) Hadamard code. A bit is a sign: +1 for 0, −1 for 1, and 0 for unknown.

use std::ops::{Add, Sub};

/// The bits in one codeword.
pub const BLOCK_BITS: usize = 64;

/// The codeword of a 7-bit `symbol`: row `symbol mod 64` of the Sylvester matrix, complemented
/// if `symbol >= 64`.
pub fn hadamard_row(symbol: u8) -> [i8; BLOCK_BITS] {
    std::array::from_fn(|column| 1 - 2 * ((symbol & (64 | column as u8)).count_ones() % 2) as i8)
}

/// Replaces `values` by their correlations with rows 0 to 63, by the fast transform.
#[inline]
pub fn hadamard_transform<T>(values: &mut [T; BLOCK_BITS])
where
    T: Copy + Add<Output = T> + Sub<Output = T>,
{
    for half in [32, 16, 8, 4, 2, 1] {
        for pair in values.chunks_exact_mut(2 * half) {
            let (left, right) = pair.split_at_mut(half);
            for (a, b) in left.iter_mut().zip(right) {
                (*a, *b) = (*a + *b, *a - *b);
            }
        }
    }
}

/// The nearest symbol to `signs`, and its reliability: the best absolute correlation minus the
/// second best. Of rows that tie, the first wins.
pub fn hadamard_decode(signs: &[i8; BLOCK_BITS]) -> (u8, u16) {
    let mut correlations = signs.map(i16::from);
    hadamard_transform(&mut correlations);
    let mut sizes = correlations.map(i16::abs);
    let best = sizes.into_iter().fold(0, i16::max);
    let row = sizes.iter().position(|&size| size == best).unwrap_or(0);
    sizes[row] = 0;
    let second = sizes.into_iter().fold(0, i16::max);
    (
        row as u8 | u8::from(correlations[row] < 0) << 6,
        best.abs_diff(second),
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn rows_follow_sylvester_and_the_top_bit_complements() {
        assert_eq!(hadamard_row(3)[..4], [1, -1, -1, 1]);
        assert_eq!(hadamard_row(67), hadamard_row(3).map(|sign| -sign));
        assert_eq!(hadamard_decode(&hadamard_row(67)), (67, 64));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_fast_transform_equals_the_dot_products(values in prop::collection::vec(-9..9i32, 64)) {
            let mut fast: [i32; 64] = values.clone().try_into().unwrap();
            hadamard_transform(&mut fast);
            let dot = |row| hadamard_row(row).iter().zip(&values).map(|(&s, v)| i32::from(s) * v).sum();
            prop_assert_eq!(fast.to_vec(), (0..64).map(dot).collect::<Vec<i32>>());
        }

        /// The code's distance is 32.
        #[test]
        fn fifteen_errors_are_corrected(
            symbol in 0..128u8,
            errors in prop::sample::subsequence((0..64usize).collect::<Vec<_>>(), 0..=15),
        ) {
            let mut signs = hadamard_row(symbol);
            errors.into_iter().for_each(|bit| signs[bit] = -signs[bit]);
            prop_assert_eq!(hadamard_decode(&signs).0, symbol);
        }
    }
}

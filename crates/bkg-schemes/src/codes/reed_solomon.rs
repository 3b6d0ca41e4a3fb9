//! Reed-Solomon over GF(2^7), correcting errors and erasures.
//!
//! reed-solomon-erasure encodes. Its codewords are the values of a polynomial at a_i = α^i, so
//! with v_i = 1 / Π_{j ≠ i}(a_i − a_j) the syndromes are S_j = Σ r_i·v_i·a_i^j. Its own decoder
//! only fills erasures, and caches their positions, which here depend on the biometric.

use std::sync::LazyLock;

use super::field::{Gf128, alpha, inverse, mul};

/// The symbols in one codeword.
pub const SYMBOLS: usize = 32;

/// 32 symbols of 7 bits, the message first.
pub type Word = [u8; SYMBOLS];

/// The systematic (32, 32 − 2t) code. It decodes whenever 2·errors + erasures ≤ 2t.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReedSolomon {
    parity: usize,
}

impl ReedSolomon {
    /// The code that corrects `errors` symbols, from 1 to 15.
    pub fn correcting(errors: u8) -> Option<Self> {
        let parity = 2 * usize::from(errors);
        (2..SYMBOLS).contains(&parity).then_some(Self { parity })
    }

    /// The number of message symbols.
    pub fn message_len(self) -> usize {
        SYMBOLS - self.parity
    }

    /// The most erasures that it can fill.
    pub fn parity_len(self) -> usize {
        self.parity
    }

    /// The codeword of `message`, or `None` unless that is [`message_len`](Self::message_len)
    /// symbols of 7 bits.
    pub fn encode(self, message: &[u8]) -> Option<Word> {
        if message.len() != self.message_len() || message.iter().any(|&symbol| symbol > 127) {
            return None;
        }
        let mut word = [0; SYMBOLS];
        word[..message.len()].copy_from_slice(message);
        let encoder =
            reed_solomon_erasure::ReedSolomon::<Gf128>::new(message.len(), self.parity).ok()?;
        encoder.encode(word.as_chunks_mut::<1>().0).ok()?;
        Some(word)
    }

    /// The codeword within the code's reach of `received`, if there is one. Bit i of `erased`
    /// marks symbol i as unknown. Only the low 7 bits of a symbol count.
    ///
    /// Past its reach this may return another codeword, so check the result some other way.
    /// It takes variable time.
    pub fn decode(self, received: &Word, erased: u32) -> Option<Word> {
        let tables = &*TABLES;
        let erasures = erased.count_ones() as usize;
        if erasures > self.parity {
            return None;
        }
        let syndromes = tables.syndromes.apply(received);
        let (locator, degree) = self.locate(&syndromes, erased);
        if 2 * degree > self.parity + erasures {
            return None;
        }
        let locator = &locator[..=degree];
        let at_points = tables.evaluation.apply(locator);
        if at_points.iter().filter(|&&value| value == 0).count() != degree {
            return None;
        }

        // Forney: e_i·v_i = a_i·Ω(1/a_i) / Λ'(1/a_i), with Ω = S·Λ mod x^degree.
        let (mut evaluator, mut derivative) = ([0; SYMBOLS], [0; SYMBOLS]);
        for power in 0..degree {
            evaluator[power] = convolve(&locator[..=power], &syndromes[..=power]);
            derivative[power] = if power % 2 == 0 {
                locator[power + 1]
            } else {
                0
            };
        }
        let numerators = tables.evaluation.apply(&evaluator[..degree]);
        let denominators = tables.evaluation.apply(&derivative[..degree]);
        let mut word = received.map(|symbol| symbol & 127);
        for place in (0..SYMBOLS).filter(|&place| at_points[place] == 0) {
            let ratio = mul(numerators[place], inverse(denominators[place]));
            word[place] ^= mul(ratio, tables.point_over_weight[place]);
        }
        Some(word)
    }

    /// Berlekamp-Massey, seeded with the erasures: Λ = Π(1 − a_i·x) over all wrong places, and
    /// the number of those places.
    fn locate(self, syndromes: &Word, erased: u32) -> (Word, usize) {
        let mut locator: Word = [0; SYMBOLS];
        locator[0] = 1;
        let erasures = erased.count_ones() as usize;
        for (count, place) in (0..SYMBOLS)
            .filter(|place| erased >> place & 1 == 1)
            .enumerate()
        {
            for power in (1..=count + 1).rev() {
                locator[power] ^= mul(locator[power - 1], alpha(place));
            }
        }
        // `previous` is the locator before its length last grew, `gap` steps ago.
        let (mut length, mut gap) = (erasures, 1);
        let (mut previous, mut previous_length, mut previous_inverse) = (locator, erasures, 1);
        for step in erasures..self.parity {
            let discrepancy = convolve(&locator[..=length], &syndromes[step - length..=step]);
            if discrepancy == 0 {
                gap += 1;
                continue;
            }
            let (before, scale) = (locator, mul(discrepancy, previous_inverse));
            for (term, &old) in locator[gap..].iter_mut().zip(&previous[..=previous_length]) {
                *term ^= mul(scale, old);
            }
            gap += 1;
            if 2 * length <= step + erasures {
                (previous, previous_length, previous_inverse) =
                    (before, length, inverse(discrepancy));
                (length, gap) = (step + 1 + erasures - length, 1);
            }
        }
        (locator, length)
    }
}

/// Σ a[i]·b[n − i], for slices of one length.
fn convolve(a: &[u8], b: &[u8]) -> u8 {
    a.iter()
        .zip(b.iter().rev())
        .fold(0, |sum, (&a, &b)| sum ^ mul(a, b))
}

struct Tables {
    /// From a word to S_0 … S_31.
    syndromes: Matrix,
    /// From a polynomial's coefficients to its values at each 1/a_i.
    evaluation: Matrix,
    /// a_i / v_i.
    point_over_weight: Word,
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let inverse_weights: Word = std::array::from_fn(|i| {
        let others = (0..SYMBOLS).filter(|&j| j != i);
        others.fold(1, |product, j| mul(product, alpha(i) ^ alpha(j)))
    });
    Tables {
        syndromes: Matrix::new(|i, j| mul(inverse(inverse_weights[i]), alpha(i * j))),
        evaluation: Matrix::new(|power, i| inverse(alpha(i * power))),
        point_over_weight: std::array::from_fn(|i| mul(alpha(i), inverse_weights[i])),
    }
});

/// A 32 × 32 matrix, as each row's multiples by a symbol's low four bits and by its high three.
/// A product then takes two vector XORs per symbol.
struct Matrix(Vec<([Word; 16], [Word; 8])>);

impl Matrix {
    fn new(entry: impl Fn(usize, usize) -> u8) -> Self {
        let multiple =
            |row, by: usize| std::array::from_fn(|column| mul(by as u8, entry(row, column)));
        let multiples = |row| {
            let low = std::array::from_fn(|by| multiple(row, by));
            (low, std::array::from_fn(|by| multiple(row, by << 4)))
        };
        Self((0..SYMBOLS).map(multiples).collect())
    }

    #[inline]
    fn apply(&self, vector: &[u8]) -> Word {
        let mut sum = [0; SYMBOLS];
        for ((low, high), &symbol) in self.0.iter().zip(vector) {
            let low = &low[usize::from(symbol & 15)];
            let high = &high[usize::from(symbol >> 4 & 7)];
            sum = std::array::from_fn(|column| sum[column] ^ low[column] ^ high[column]);
        }
        sum
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn code() -> ReedSolomon {
        ReedSolomon::correcting(6).unwrap()
    }

    fn places() -> impl Strategy<Value = Vec<usize>> {
        Just((0..SYMBOLS).collect::<Vec<_>>()).prop_shuffle()
    }

    fn mask(places: &[usize]) -> u32 {
        places.iter().map(|place| 1 << place).sum()
    }

    #[test]
    fn errors_at_both_ends_and_in_the_parity_are_corrected() {
        let sent = code().encode(&(1..=20).collect::<Vec<_>>()).unwrap();
        for places in [
            [0, 1, 2, 29, 30, 31],
            [20, 22, 24, 26, 28, 31],
            [0, 1, 2, 3, 4, 5],
        ] {
            let mut received = sent;
            places.into_iter().for_each(|place| received[place] ^= 127);
            assert_eq!(code().decode(&received, 0), Some(sent));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_pattern_within_reach_decodes(
            correcting in prop_oneof![Just(6u8), 1..=15u8],
            message in vec(0..128u8, 30),
            noise in vec(1..128u8, 32),
            places in places(),
            shares in (0.0..1.0f64, 0.0..2.0f64),
        ) {
            let code = ReedSolomon::correcting(correcting).unwrap();
            let errors = (shares.0 * f64::from(correcting + 1)) as usize;
            let erasures = (shares.1.min(1.0) * (code.parity - 2 * errors) as f64) as usize;
            let sent = code.encode(&message[..code.message_len()]).unwrap();
            let mut received = sent;
            // Every other erased symbol is left right.
            let wrong = places[..errors].iter().chain(places[errors..][..erasures].iter().step_by(2));
            wrong.for_each(|&place| received[place] ^= noise[place]);
            prop_assert_eq!(code.decode(&received, mask(&places[errors..][..erasures])), Some(sent));
        }

        #[test]
        fn twelve_erasures_are_filled_as_the_encoders_crate_fills_them(
            received in prop::array::uniform32(0..128u8),
            places in places(),
        ) {
            let mut shards = received.map(|symbol| Some(vec![symbol]));
            places[..12].iter().for_each(|&place| shards[place] = None);
            let oracle = reed_solomon_erasure::ReedSolomon::<Gf128>::new(20, 12).unwrap();
            oracle.reconstruct(&mut shards).unwrap();
            let expected = shards.map(|shard| shard.unwrap()[0]);
            prop_assert_eq!(code().decode(&received, mask(&places[..12])), Some(expected));
        }

        #[test]
        fn whatever_decodes_is_a_codeword_within_reach(
            received in prop::array::uniform32(0..128u8),
            places in places(),
            erasures in 0..=32usize,
        ) {
            if let Some(word) = code().decode(&received, mask(&places[..erasures])) {
                prop_assert_eq!(code().encode(&word[..20]), Some(word));
                let errors = places[erasures..].iter().filter(|&&i| word[i] != received[i]).count();
                prop_assert!(2 * errors + erasures <= 12);
            }
        }
    }
}

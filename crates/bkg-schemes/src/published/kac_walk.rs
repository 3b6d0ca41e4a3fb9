//! A random rotation, as a product of turns in the planes of two features (Kac's walk). It takes
//! n log n steps to apply, where orthogonalising a random matrix takes n³.

/// Each feature is turned this many times for each bit of the number of features.
const ROUNDS_PER_BIT: usize = 2;

/// Two features, and the cosine and sine of the turn.
pub(super) type Turn = ([usize; 2], f64, f64);

/// The turns that `seed` gives for `len` features.
pub(super) fn turns(seed: &[u8; 32], len: usize) -> Vec<Turn> {
    let count = ROUNDS_PER_BIT * len * len.ilog2() as usize;
    let mut bytes = vec![0; 6 * count];
    blake3::Hasher::new_keyed(seed)
        .finalize_xof()
        .fill(&mut bytes);
    let turn = |(number, &[a, b, c, d, e, f]): (usize, &[u8; 6])| {
        let first = number % len;
        let second = (first + 1 + usize::from(u16::from_le_bytes([a, b])) % (len - 1)) % len;
        let [x, y] = [[c, d], [e, f]].map(|pair| f64::from(i16::from_le_bytes(pair)) + 0.5);
        let length = libm::sqrt(x * x + y * y);
        ([first, second], x / length, y / length)
    };
    bytes.as_chunks().0.iter().enumerate().map(turn).collect()
}

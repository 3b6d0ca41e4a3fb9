//! GF(2^7), modulo x^7 + x + 1, with α = x.

use reed_solomon_erasure::Field;

pub(super) struct Gf128;

/// The order of α.
const UNITS: usize = 127;

/// α^i, twice over, so that a sum of two logarithms needs no reduction.
static POWERS: [u8; 256] = {
    let mut powers = [1; 256];
    let mut index = 1;
    while index < powers.len() {
        let doubled = powers[index - 1] << 1;
        powers[index] = if doubled < 128 {
            doubled
        } else {
            doubled ^ 0b1000_0011
        };
        index += 1;
    }
    powers
};

static LOGARITHMS: [u8; 128] = {
    let mut logarithms = [0; 128];
    let mut index = 0;
    while index < UNITS {
        logarithms[POWERS[index] as usize] = index as u8;
        index += 1;
    }
    logarithms
};

static PRODUCTS: [[u8; 128]; 128] = {
    let mut products = [[0; 128]; 128];
    let mut index = 0;
    while index < UNITS * UNITS {
        let (a, b) = (index / UNITS, index % UNITS);
        products[POWERS[a] as usize][POWERS[b] as usize] = POWERS[a + b];
        index += 1;
    }
    products
};

#[inline]
pub(super) fn mul(a: u8, b: u8) -> u8 {
    PRODUCTS[usize::from(a & 127)][usize::from(b & 127)]
}

/// Zero has no inverse; callers rule it out.
#[inline]
pub(super) fn inverse(a: u8) -> u8 {
    POWERS[UNITS - usize::from(LOGARITHMS[usize::from(a & 127)])]
}

/// α^exponent.
pub(super) fn alpha(exponent: usize) -> u8 {
    POWERS[exponent % UNITS]
}

impl Field for Gf128 {
    const ORDER: usize = 128;
    type Elem = u8;

    fn add(a: u8, b: u8) -> u8 {
        a ^ b
    }

    fn mul(a: u8, b: u8) -> u8 {
        mul(a, b)
    }

    fn div(a: u8, b: u8) -> u8 {
        mul(a, inverse(b))
    }

    fn exp(a: u8, n: usize) -> u8 {
        (0..n).fold(1, |power, _| mul(power, a))
    }

    fn zero() -> u8 {
        0
    }

    fn one() -> u8 {
        1
    }

    /// The encoder evaluates at these points, and the decoder relies on their being α^n.
    fn nth_internal(n: usize) -> u8 {
        alpha(n)
    }
}

//! A Gaussian model of an iris code's signs that does not depend on the angle.

use std::f64::consts::TAU;

use bkg_core::{BitString, Rings};
use nalgebra::{Complex, DMatrix};

const BITS: usize = Rings::IRIS_BITS;
const RING: usize = 256;
const ANGLES: usize = 128;
/// One per ring and kind of bit.
const CHANNELS: usize = BITS / ANGLES;
/// Added to the unit variances before inverting.
const RIDGE: f64 = 0.2;
/// More codes than this barely change 32,768 pooled correlations.
const MAX_CODES: usize = 1000;

/// The inverse covariance J. The row of the bit at angle θ is that of angle 0, turned by θ.
pub(super) struct Couplings {
    /// Per channel, the row at angle 0 with each ring stored twice, so that a turn is a slice.
    rows: Vec<Vec<f32>>,
}

impl Couplings {
    /// The covariance is block-circulant, so it is inverted one frequency at a time.
    pub(super) fn fit<'a>(codes: impl ExactSizeIterator<Item = &'a BitString>) -> Option<Self> {
        let stride = codes.len().div_ceil(MAX_CODES).max(1);
        let codes: Vec<[u128; CHANNELS]> = codes.step_by(stride).map(channels).collect();
        let covariance = |a: usize, b: usize, lag: usize| {
            let differing = codes
                .iter()
                .map(|code| (code[a] ^ code[b].rotate_right(lag as u32)).count_ones());
            1.0 - 2.0 * f64::from(differing.sum::<u32>()) / (ANGLES * codes.len().max(1)) as f64
        };
        let lags: Vec<DMatrix<f64>> = (0..ANGLES)
            .map(|lag| DMatrix::from_fn(CHANNELS, CHANNELS, |a, b| covariance(a, b, lag)))
            .collect();
        let wave =
            |turns: usize| Complex::from_polar(1.0, TAU * (turns % ANGLES) as f64 / ANGLES as f64);
        let waves: Vec<Complex<f64>> = (0..ANGLES).map(wave).collect();
        let inverse_at = |frequency: usize| {
            let spectrum = DMatrix::from_fn(CHANNELS, CHANNELS, |a, b| {
                let terms = lags
                    .iter()
                    .enumerate()
                    .map(|(lag, c)| waves[frequency * lag % ANGLES].conj() * c[(a, b)]);
                terms.sum::<Complex<f64>>() + if a == b { RIDGE } else { 0.0 }
            });
            spectrum.try_inverse()
        };
        let inverses = (0..ANGLES).map(inverse_at).collect::<Option<Vec<_>>>()?;
        let row = |own: usize| {
            let coupling = |place: usize| {
                let (channel, lag) = (2 * (place / (2 * RING)) + place % 2, place / 2 % ANGLES);
                let terms = inverses
                    .iter()
                    .enumerate()
                    .map(|(f, inverse)| (waves[f * lag % ANGLES] * inverse[(own, channel)]).re);
                (terms.sum::<f64>() / ANGLES as f64) as f32
            };
            (0..2 * BITS).map(coupling).collect()
        };
        Some(Self {
            rows: (0..CHANNELS).map(row).collect(),
        })
    }

    /// J between bits `a` and `b`.
    pub(super) fn between(&self, a: usize, b: usize) -> f32 {
        self.ring_of_row(a, b / RING)[b % RING]
    }

    /// Adds `amount` times the row of `bit` to `field`.
    #[inline(always)]
    pub(super) fn add_row(&self, bit: usize, amount: f32, field: &mut [f32; BITS]) {
        for (ring, field) in field.as_chunks_mut::<RING>().0.iter_mut().enumerate() {
            for (value, coupling) in field.iter_mut().zip(self.ring_of_row(bit, ring)) {
                *value += amount * coupling;
            }
        }
    }

    #[inline(always)]
    fn ring_of_row(&self, bit: usize, ring: usize) -> &[f32] {
        let start = 2 * RING * ring + RING - bit % RING / 2 * 2;
        &self.rows[2 * (bit / RING) + bit % 2][start..start + RING]
    }
}

/// Each channel's bits, with angle θ at bit θ.
fn channels(code: &BitString) -> [u128; CHANNELS] {
    std::array::from_fn(|channel| {
        let bit = |angle: usize| {
            u128::from(code.bit(RING * (channel / 2) + 2 * angle + channel % 2)) << angle
        };
        (0..ANGLES).map(bit).sum()
    })
}

use alloc::vec::Vec;

use crate::template::wire::require;
use crate::{BitString, Rings, TemplateError};

/// Keeps the steady part of a code that turns, as a short embedding that turns with it.
///
/// A channel is one bit of a step, all round one ring. Each valid bit is taken as +1 for 0 and −1 for 1, less its mean and times
/// its weight. Each mixture then gives a complex number, from the channels' Fourier coefficients at its frequency.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    /// How the codes turn. They have up to 128 channels.
    pub rings: Rings,
    /// Key generation tries rotations of up to this many steps each way, at most 32.
    pub max_rotation: u8,
    /// The steps from one of those to the next.
    pub stride: u8,
    /// For each bit of a code, its weight, and its mean in 127ths.
    pub places: Vec<(u8, i8)>,
    /// There are 1 to 256.
    pub mixtures: Vec<Mixture>,
}

/// One complex number of a [`Filter`]'s output.
#[derive(Clone, Debug, PartialEq)]
pub struct Mixture {
    /// The cycles in one ring, up to 64.
    pub frequency: u8,
    /// Each channel's coefficient is multiplied by the conjugate of its weight.
    pub weights: Vec<[i8; 2]>,
    /// What the sum is multiplied by, from 0 to 1.
    pub scale: f32,
}

impl Filter {
    /// The highest frequency.
    pub const MAX_FREQUENCY: u8 = 64;

    /// Whether codes of so many `bits` are whole `rings`, with enough steps and few enough channels to be filtered.
    pub fn suits(rings: Rings, bits: usize) -> bool {
        let (ring, step) = (rings.ring_bits(), rings.step_bits());
        bits.is_multiple_of(ring)
            && ring.is_multiple_of(step)
            && ring / step >= 32
            && (4..=128).contains(&(bits / ring * step))
    }

    /// The steps in a whole turn.
    pub fn angles(&self) -> usize {
        self.rings.ring_bits() / self.rings.step_bits()
    }

    /// The number of channels.
    pub fn channels(&self) -> usize {
        self.places.len() / self.angles()
    }

    pub(super) fn check(&self) -> Result<(), TemplateError> {
        let fits =
            self.places.len() <= BitString::MAX_LEN && Self::suits(self.rings, self.places.len());
        require(
            fits,
            "places",
            "they are whole rings of at least 32 steps, with 4 to 128 channels",
        )?;
        require(
            self.max_rotation <= 32 && self.stride > 0,
            "max_rotation",
            "it is at most 32, in strides of a step or more",
        )?;
        let fits = |own: &Mixture| {
            own.frequency <= Self::MAX_FREQUENCY
                && own.weights.len() == self.channels()
                && (0.0..=1.0).contains(&own.scale)
        };
        let fit = self.mixtures.len() <= 256 && self.mixtures.iter().all(fits);
        require(
            fit,
            "mixtures",
            "there are up to 256, each with a frequency up to 64, a weight for each channel and a scale up to 1",
        )
    }
}

use alloc::vec::Vec;

use zeroize::Zeroizing;

use crate::TemplateError;
use crate::template::checked::checked;

checked! {
    /// How a bit string turns: it is a row of rings, and one step shifts each ring cyclically.
    ///
    /// Invariant: `0 < step_bits <= ring_bits <= 65,536`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Rings {
        ring_bits: u32;
        step_bits: u32;
    }
}

impl Rings {
    /// The usual iris code: 8 rings of 128 angles, with 2 bits at each angle.
    pub const IRIS: Self = Self {
        ring_bits: 256,
        step_bits: 2,
    };
    /// Bits that do not turn.
    pub const NONE: Self = Self {
        ring_bits: 1,
        step_bits: 1,
    };
    /// The length of an iris code.
    pub const IRIS_BITS: usize = 2048;

    /// Checks the invariant.
    ///
    /// # Errors
    ///
    /// Unless `0 < step_bits <= ring_bits <= 65,536`.
    pub fn new(ring_bits: u32, step_bits: u32) -> Result<Self, TemplateError> {
        match 0 < step_bits && step_bits <= ring_bits && ring_bits <= 1 << 16 {
            true => Ok(Self {
                ring_bits,
                step_bits,
            }),
            false => Err(TemplateError::Invalid(
                "ring_bits, step_bits: rings need 0 < step <= ring <= 65,536 bits".into(),
            )),
        }
    }

    /// The bits in one ring.
    pub fn ring_bits(self) -> usize {
        self.ring_bits as usize
    }

    /// The bits by which one step shifts a ring.
    pub fn step_bits(self) -> usize {
        self.step_bits as usize
    }

    /// Turns `bits`, one element to a bit, by `steps` towards higher indices. A last ring that is
    /// short turns within its own length.
    pub fn rotate<T>(self, bits: &mut [T], steps: i32) {
        let shift = i64::from(steps) * i64::from(self.step_bits);
        for ring in bits.chunks_mut(self.ring_bits()) {
            ring.rotate_right(shift.rem_euclid(ring.len() as i64) as usize);
        }
    }

    /// The same for bits that are packed, in rings of whole bytes.
    pub(crate) fn rotate_packed(self, bytes: &[u8], steps: i32) -> Zeroizing<Vec<u8>> {
        let mut turned = Zeroizing::new(bytes.to_vec());
        for ring in turned.chunks_mut(self.ring_bits() / 8) {
            let shift =
                (i64::from(steps) * i64::from(self.step_bits)).rem_euclid(8 * ring.len() as i64);
            ring.rotate_right(shift as usize / 8);
            let mut before = ring[ring.len() - 1];
            for byte in ring {
                (*byte, before) = (
                    (u16::from_be_bytes([before, *byte]) >> (shift % 8)) as u8,
                    *byte,
                );
            }
        }
        turned
    }

    /// The steps from `-most` to `most`, smallest first: 0, 1, −1, 2, −2 and so on.
    pub fn steps(most: u8) -> impl Iterator<Item = i32> + Clone {
        let turned = (1..=i32::from(most)).flat_map(|steps| [steps, -steps]);
        [0].into_iter().chain(turned)
    }
}

impl Default for Rings {
    fn default() -> Self {
        Self::NONE
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::BitString;

    #[test]
    fn each_ring_turns_on_its_own_and_takes_its_mask_along() {
        let (bits, mask) = ([0b1000_0001, 0b0000_0011], [0b1100_0000, 0xff]);
        let mask = BitString::from_bytes(&mask).unwrap();
        let reading = BitString::from_bytes(&bits)
            .unwrap()
            .with_mask(&mask)
            .unwrap();
        let rings = Rings::new(8, 2).unwrap();
        let turned = reading.rotated(rings, 1);
        assert_eq!(turned.bytes(), [0b0110_0000, 0b1100_0000]);
        assert_eq!(turned.mask().unwrap(), [0b0011_0000, 0xff]);
        assert_eq!(turned.rotated(rings, -1), reading);
        assert_eq!(reading.rotated(rings, i32::MIN), reading);
    }

    /// Stored keys depend on this. The last ring is short.
    #[test]
    fn packed_bits_turn_as_single_ones_do() {
        let reading =
            BitString::from_bytes(&[0x9d, 0x03, 0xf4, 0x61, 0x2b, 0xc8, 0x57, 0x1e]).unwrap();
        for (ring, steps) in [8, 24, 64, 128]
            .into_iter()
            .flat_map(|ring| (-30..=30).map(move |steps| (ring, steps)))
        {
            let rings = Rings::new(ring, 3).unwrap();
            let mut bits = reading.bits().collect::<Vec<_>>();
            rings.rotate(&mut bits, steps);
            assert!(
                reading.rotated(rings, steps).bits().eq(bits),
                "{ring}, {steps}"
            );
        }
    }
}

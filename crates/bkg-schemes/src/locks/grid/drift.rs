//! How a refresh moves the enrolled position, and keeps it near where it was first enrolled.
//!
//! A memo has an f32 for each coordinate. After a move, the lowest byte of each says how far that
//! coordinate is from the first enrolment, as an i8 of [`STEP`]s. Those bytes are worth a few
//! ten-thousandths of a cell, and stored templates depend on this reading of them.

use zeroize::Zeroizing;

use super::position::Position;

/// The share of the way to newer readings that one refresh goes.
const FOLLOWING: f64 = 0.25;
/// The most drift, as a share of a search's radius. Chosen on SVC2004 and MOBISIG: with less, owners' later
/// sessions gain less, and with more, a forger draws the template out of its owner's reach.
const LEASH: f64 = 0.4;
/// In cell widths.
const STEP: f64 = 1.0 / 128.0;
/// No move leaves an RMS drift of more steps. The low bytes of a position that never moved are as good
/// as random, with an RMS of 74, and so are read as no drift.
const MAX_STEPS: f64 = 32.0;

/// `enrolled` after one refresh `towards` newer readings, under a search of this `radius`.
pub(super) fn moved(enrolled: &[f64], towards: &[f64], radius: f64) -> Position {
    let low_byte = |&z: &f64| f64::from((z as f32).to_bits() as i8);
    let mut before = Zeroizing::new(enrolled.iter().map(low_byte).collect::<Vec<_>>());
    if rms(&before) > MAX_STEPS {
        before.fill(0.0);
    }
    let axes = || enrolled.iter().zip(before.iter());
    let wanted = axes()
        .zip(towards)
        .map(|((z, steps), newer)| steps + FOLLOWING * (newer - z) / STEP);
    let wanted = Zeroizing::new(wanted.collect::<Vec<_>>());
    // Rounding adds at most half a step.
    let shortening = ((LEASH * radius / STEP).min(MAX_STEPS - 0.5) / rms(&wanted)).min(1.0);
    let coordinate = |((z, before), wanted): ((&f64, &f64), &f64)| {
        let steps = libm::round(shortening * wanted) as i8;
        let bits = ((z + (f64::from(steps) - before) * STEP) as f32).to_bits();
        f64::from(f32::from_bits(bits & !0xff | u32::from(steps as u8)))
    };
    Zeroizing::new(axes().zip(wanted.iter()).map(coordinate).collect())
}

fn rms(values: &[f64]) -> f64 {
    libm::sqrt(values.iter().map(|value| value * value).sum::<f64>() / values.len() as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(phase: f64) -> Vec<f64> {
        (0..40)
            .map(|n| f64::from((2.0 * libm::sin(phase + 1.7 * f64::from(n))) as f32))
            .collect()
    }

    fn distance(a: &[f64], b: &[f64]) -> f64 {
        rms(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())
    }

    #[test]
    fn a_first_move_goes_a_quarter_of_the_way() {
        let (first, newer) = (position(0.0), position(0.2));
        let share = distance(&moved(&first, &newer, 0.35), &newer) / distance(&first, &newer);
        assert!((share - 0.75).abs() < 0.01, "{share}");
    }

    #[test]
    fn ten_thousand_moves_stay_on_the_leash() {
        let mut now = position(0.0);
        for day in 0..10_000 {
            now = moved(&now, &position(1.0 + f64::from(day / 50)), 0.35).to_vec();
            assert!(
                distance(&now, &position(0.0)) < 0.4 * 0.35 + 0.02,
                "day {day}"
            );
        }
        assert!(distance(&now, &position(0.0)) > 0.1);
    }
}

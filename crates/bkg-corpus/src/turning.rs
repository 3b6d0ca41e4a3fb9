//! Whether bit strings turn between captures, as iris codes do with the eye.

use bkg_core::{BitString, Rings, Subject};

/// The widest shift that is looked for, in bits.
const MAX_SHIFT: i32 = 64;
/// Bounds the work: so many bits are compared at each shift.
const MAX_BITS: usize = 400_000;

/// Two readings of one subject that are far nearer once the first is shifted.
struct Turned {
    bits: [Vec<bool>; 2],
    shift: i32,
}

/// [`Rings::NONE`] if no shift brings a subject's readings nearer, and [`Rings::IRIS`] if they turn as
/// the usual iris code does. Any other way of turning must be stated, and the error says what it
/// seems to be.
pub(crate) fn measure(subjects: &[Subject<BitString>]) -> Result<Rings, String> {
    let Some(len) = subjects
        .iter()
        .flat_map(|s| &s.genuine)
        .map(BitString::bit_len)
        .next()
    else {
        return Ok(Rings::NONE);
    };
    let most = (MAX_BITS / len).clamp(20, 200);
    let each = most.div_ceil(subjects.len());
    let pairs = subjects
        .iter()
        .flat_map(|s| s.genuine.windows(2).take(each));
    let pairs: Vec<_> = pairs.take(most).collect();
    let turned: Vec<Turned> = pairs.iter().filter_map(|pair| Turned::find(pair)).collect();
    if turned.len() < (pairs.len() / 20).max(2) {
        return Ok(Rings::NONE);
    }
    // Bits that cross a ring's end agree only if the ring has its true length.
    let misfit = |&ring: &usize| {
        let differing = turned
            .iter()
            .map(|pair| distance(&pair.bits, ring, pair.shift));
        (differing.sum::<usize>(), ring != Rings::IRIS.ring_bits())
    };
    let ring = (16..=len)
        .filter(|&ring| len.is_multiple_of(ring))
        .min_by_key(misfit)
        .unwrap_or(len);
    let is_usual = |&step: &i32| {
        5 * turned.iter().filter(|pair| pair.shift % step == 0).count() >= 4 * turned.len()
    };
    let step = (1..=MAX_SHIFT).rfind(is_usual).unwrap_or(1);
    match (len, ring, step) {
        (Rings::IRIS_BITS, 256, 2) => Ok(Rings::IRIS),
        _ => Err(format!(
            "the codes seem to turn between captures, in rings of {ring} bits and steps of {step}; state \
             how with `Layout::rings = BITS,STEP`, as in `Layout::rings = {ring},{step}`, or pass `Layout::rings = none`"
        )),
    }
}

impl Turned {
    fn find(pair: &[BitString]) -> Option<Self> {
        let len = pair[0].bit_len();
        let bits = [0, 1].map(|which| (0..len).map(|index| pair[which].bit(index)).collect());
        let distances =
            (-MAX_SHIFT..=MAX_SHIFT).map(|shift| (distance(&bits, len, shift), shift.abs(), shift));
        let (least, _, shift) = distances.min()?;
        // Four standard deviations of a distance between fair bits, which is sqrt(len) / 2.
        let margin = 2 * len.isqrt();
        let is_clear = least + margin < distance(&bits, len, 0) && 5 * least < 2 * len;
        is_clear.then_some(Self { bits, shift })
    }
}

/// How many bits differ once each ring of the first string is turned by `shift` bits.
fn distance([a, b]: &[Vec<bool>; 2], ring: usize, shift: i32) -> usize {
    let cut = shift.rem_euclid(ring as i32) as usize;
    let differing = |a: &[bool], b: &[bool]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let rings = a.chunks(ring).zip(b.chunks(ring));
    rings
        .map(|(a, b)| differing(a, &b[cut..]) + differing(&a[ring - cut..], b))
        .sum()
}

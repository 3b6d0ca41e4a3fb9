//! Whether an enrolment's readings are of one eye or chip.

use bkg_core::templates::SampleParameters;
use bkg_core::{BitString, Rings};

/// Each reading is compared with at most so many others, so the work grows only as the readings do.
const MAX_OTHERS: usize = 15;

/// The indices of the readings that agree with under half of the others, in order. All are of one length.
///
/// # Formula
///
/// With bits as ±1, two readings agree if, at some rotation, the mean product of their valid bits is nearer
/// to the least that opens a locker, `2 lockers^(−1 / subset bits) − 1`, than to what their biases give by chance.
pub(super) fn odd_ones(parameters: &SampleParameters, readings: &[BitString]) -> Vec<usize> {
    let opening =
        2.0 * libm::pow(
            parameters.lockers.into(),
            -1.0 / parameters.groups.len() as f64,
        ) - 1.0;
    let others: Vec<_> = readings
        .iter()
        .take(MAX_OTHERS + 1)
        .map(BitString::signs)
        .collect();
    let agree = |a: &[i8], b: &[i8]| {
        let chance = mean_of_valid(a.iter().copied()) * mean_of_valid(b.iter().copied());
        let products = mean_of_valid(a.iter().zip(b).map(|(a, b)| a * b));
        // With no valid bit in common, there is nothing against them.
        products.is_nan() || 2.0 * products >= chance + opening
    };
    let is_odd = |&index: &usize| {
        let turn = |steps| readings[index].rotated(parameters.rings, steps).signs();
        let mut apart: Vec<_> = (0..others.len()).filter(|&other| other != index).collect();
        let count = apart.len();
        // Two readings may be turned opposite ways.
        let mut turns = Rings::steps(2 * parameters.max_rotation).map(turn);
        while 2 * apart.len() > count {
            let Some(turned) = turns.next() else {
                return true;
            };
            apart.retain(|&other| !agree(&turned, &others[other]));
        }
        false
    };
    (0..readings.len()).filter(is_odd).collect()
}

fn mean_of_valid(signs: impl Iterator<Item = i8>) -> f64 {
    let (sum, valid) = signs.fold((0, 0), |(sum, valid), sign| {
        (sum + i32::from(sign), valid + i32::from(sign != 0))
    });
    f64::from(sum) / f64::from(valid)
}

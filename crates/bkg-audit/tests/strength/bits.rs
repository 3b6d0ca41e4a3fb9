//! The sample lock.

use bkg::{EnrollOptions, Sample, Secret};
use bkg_core::{BitString, Subject};
use bkg_schemes::{Calibrate, SampleSettings};

use crate::populations::{BUDGET, TEMPLATE_BYTES, audit, bit_table, codes};

fn settings() -> SampleSettings {
    SampleSettings {
        max_budget: BUDGET,
        max_template_bytes: TEMPLATE_BYTES,
        ..SampleSettings::default()
    }
}

/// The median strength by the audit, which must be about the same as by calibration.
fn median(subjects: &[Subject<BitString>]) -> f64 {
    let report = audit(&bit_table(subjects), &["sample-lock"]);
    let audited = report.schemes[0].strength.median_bits.unwrap();
    let lock = settings().calibrate(&subjects.iter().collect::<Vec<_>>(), 0.02);
    let calibrated = lock
        .unwrap()
        .profile()
        .provenance
        .checked
        .unwrap()
        .median_bits;
    assert!(
        (audited - f64::from(calibrated)).abs() < 5.0,
        "{audited} and {calibrated}"
    );
    audited
}

/// With 72% ones, the luckiest of 2^12 lockers has about 19 zeros in 128 bits, and trying every
/// locker up to that many takes about 2^86 guesses.
#[test]
fn a_bias_that_all_bits_share_is_seen_and_fair_bits_keep_their_worth() {
    let [fair, leaning] = [0.5, 0.72].map(|ones| median(&codes(ones, |bit| bit, 1)));
    assert!(fair >= 100.0, "{fair}");
    assert!((75.0..=0.8 * fair).contains(&leaning), "{leaning}");
}

#[test]
fn copies_of_seventy_bits_are_worth_about_seventy_wherever_they_lie() {
    let scattered = |bit: usize| usize::from(blake3::hash(&bit.to_le_bytes()).as_bytes()[0]) % 70;
    for source in [|bit| bit % 70, |bit| bit * 70 / 512, scattered] {
        let median = median(&codes(0.5, source, 2));
        assert!((50.0..=70.0).contains(&median), "{median}");
    }
}

#[test]
fn a_patterned_reading_is_told_less_than_a_fair_one() {
    let fair = codes(0.5, |bit| bit, 3);
    let lock = settings()
        .calibrate(&fair[1..].iter().collect::<Vec<_>>(), 0.02)
        .unwrap();
    let options = EnrollOptions::default().profile(lock.clone().into());
    let told = |subject: &Subject<BitString>| {
        let samples: Vec<Sample> = subject.genuine[..3]
            .iter()
            .cloned()
            .map(Sample::from)
            .collect();
        options
            .enroll(&samples, &Secret::device_key(&[0; 32]))
            .unwrap()
            .estimate
            .unwrap()
            .bits
    };
    assert!(told(&fair[0]) >= 100 && told(&codes(0.5, |bit| bit / 8, 4)[0]) <= 64);
}

#[test]
fn equal_readings_of_a_steady_chip_are_not_copies() {
    let mut chips = codes(0.5, |bit| bit, 5);
    let genuine = |chips: &[Subject<BitString>]| bit_table(chips).summary(None).unwrap().genuine;
    chips
        .iter_mut()
        .for_each(|chip| chip.genuine[7] = chip.genuine[0].clone());
    assert_eq!(genuine(&chips), 24 * 7);
    for chip in &mut chips {
        chip.genuine = (0..8)
            .map(|n| chip.genuine[0].flipped((n == 5).then_some(9)))
            .collect();
    }
    assert_eq!(genuine(&chips), 24 * 8);
    assert_eq!(audit(&bit_table(&chips), &[]).schemes[0].enrolled, 24);
}

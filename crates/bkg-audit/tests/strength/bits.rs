//! The sample lock.

use bkg_core::{BitString, LockProfile, Subject};
use bkg_schemes::{Calibrate, SampleSettings};

use crate::populations::{audit, bit_table, codes};

/// The median strength by the audit, which must be about the same as by calibration.
fn median(subjects: &[Subject<BitString>]) -> f64 {
    let report = audit(&bit_table(subjects), &["sample-lock"]);
    let audited = report.schemes[0].strength.median_bits.unwrap();
    let lock = SampleSettings::default().calibrate(&subjects.iter().collect::<Vec<_>>(), 0.02);
    let calibrated = lock
        .unwrap()
        .profile()
        .provenance()
        .checked
        .unwrap()
        .median_bits;
    assert!(
        (audited - f64::from(calibrated)).abs() < 5.0,
        "{audited} and {calibrated}"
    );
    audited
}

/// With 72% ones, the luckiest of 2^14 lockers has about 18 zeros in 128 bits, and trying every
/// locker up to that many takes about 2^86 guesses.
#[test]
fn a_bias_that_all_bits_share_is_seen_and_fair_bits_keep_their_worth() {
    let [fair, leaning] = [0.5, 0.72].map(|ones| median(&codes(ones, |bit| bit, 1)));
    assert!(fair >= 100.0, "{fair}");
    assert!((75.0..=0.8 * fair).contains(&leaning), "{leaning}");
}

/// Errors that outvote the truth at enrolment add about a bit.
#[test]
fn copies_of_seventy_bits_are_worth_about_seventy_wherever_they_lie() {
    let scattered = |bit: usize| usize::from(blake3::hash(&bit.to_le_bytes()).as_bytes()[0]) % 70;
    for source in [|bit| bit % 70, |bit| bit * 70 / 512, scattered] {
        let median = median(&codes(0.5, source, 2));
        assert!((50.0..=71.5).contains(&median), "{median}");
    }
}

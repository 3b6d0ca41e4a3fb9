//! A profile that decodes is safe to enrol with.
#![no_main]

use bkg_audit::Profile;
use bkg_core::testing::seeded_rng;
use bkg_core::{BitString, Enroll, FeatureVector, LockProfile};
use bkg_schemes::{GridLock, Lock, SampleLock};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let rng = &mut seeded_rng(0);
    match Profile::from_bytes(&bkg_fuzz::mended(bytes)) {
        Ok(Profile::Grid(profile)) => {
            let values =
                (0..profile.parameters().standards.len()).map(|index| (index as f64).sin());
            let reading = FeatureVector::new(&profile.parameters().set, values).unwrap();
            let _ = GridLock::new(profile)
                .without_secret_open_to_offline_guessing()
                .enroll(&vec![reading; 3], rng);
        }
        Ok(Profile::Sample(profile)) if profile.lockers() <= 4096 => {
            let bits: Vec<bool> = (0..profile.parameters().bits)
                .map(|bit| bit.count_ones() % 2 == 0)
                .collect();
            let reading = BitString::from_bits(&bits).unwrap();
            let _ = SampleLock::new(profile)
                .without_secret_open_to_offline_guessing()
                .enroll(&[reading], rng);
        }
        _ => {}
    }
});

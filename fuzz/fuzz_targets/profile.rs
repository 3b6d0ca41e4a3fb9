//! A profile that decodes is safe to enrol with.
#![no_main]

use bkg_core::templates::{EmbeddingProfile, GridProfile, SampleProfile};
use bkg_core::testing::seeded_rng;
use bkg_core::{BitString, Enroll, FeatureVector, Template};
use bkg_schemes::{EmbeddingLock, GridLock, Lock, SampleLock};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (bytes, rng) = (bkg_fuzz::mended(bytes), &mut seeded_rng(0));
    if let Ok(profile) = GridProfile::from_bytes(&bytes) {
        let values = (0..profile.standards.len()).map(|index| (index as f64).sin());
        let reading = FeatureVector::new(&profile.set, values).unwrap();
        let lock = GridLock::new(profile).without_secret_open_to_offline_guessing();
        let _ = lock.enroll(&vec![reading.into(); 3], rng);
    } else if let Ok(profile) = EmbeddingProfile::from_bytes(&bytes) {
        let values = (0..profile.len).map(|index| f64::from(index * index).sin());
        let reading = FeatureVector::new("", values).unwrap();
        let lock = EmbeddingLock::new(profile).without_secret_open_to_offline_guessing();
        let _ = lock.enroll(&[reading], rng);
    } else if let Ok(profile) = SampleProfile::from_bytes(&bytes)
        && profile.lockers <= 4096
    {
        let bits = (0..profile.bits).map(|bit| bit.count_ones() % 2 == 0);
        let reading = BitString::from_bits(&bits.collect::<Vec<_>>()).unwrap();
        let lock = SampleLock::new(profile).without_secret_open_to_offline_guessing();
        let _ = lock.enroll(&[reading], rng);
    }
});

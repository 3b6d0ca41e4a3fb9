//! A template that decodes has one encoding, and is safe to try a reading on.
#![no_main]

use bkg_core::*;
use bkg_features::{PenSample, Point};
use bkg_schemes::published::{FuzzyCommitment, HaoWah, HashVector, public_key_pem};
use bkg_schemes::{GridLock, Lock, SampleLock};

fn decoded<T: Template>(bytes: &[u8]) -> Option<T> {
    let template = T::from_bytes(bytes).ok()?;
    assert_eq!(template.to_bytes().unwrap(), bytes);
    Some(template)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = bkg_fuzz::mended(bytes);
    let _ = bkg::inspect(&bytes);
    let features = |set: &str, len| FeatureVector::new(set, vec![0.5; len]).unwrap();
    let bits = |len| BitString::from_bits(&vec![true; len]).unwrap();

    if let Some(matrix) = decoded::<IntervalMatrix>(&bytes) {
        let _ = HashVector::of(&features(matrix.set(), matrix.intervals().len()), &matrix);
    } else if let Some(template) = decoded::<HaoWahTemplate>(&bytes) {
        let sample =
            PenSample::new([[Point::new(0.0, 0.0, 0.0), Point::new(5.0, 9.0, 10.0)]]).unwrap();
        let _ = (
            public_key_pem(&template),
            HaoWah::passes_gate(&sample, &template),
        );
    } else if let Some(template) = decoded::<Commitment>(&bytes) {
        let _ = FuzzyCommitment::new(Decoding::Hard).key_gen(&bits(2048), &template);
    } else if let Some(template) = decoded::<GridTemplate>(&bytes) {
        let parameters = template.profile().parameters();
        let lock = GridLock::new(template.profile().clone())
            .with_secret(bkg_schemes::Secret::device_key(&[0; 32]));
        assert!(
            lock.key_gen(
                &features(&parameters.set, parameters.standards.len()),
                &template
            )
            .is_err()
        );
    } else if let Some(template) = decoded::<SampleTemplate>(&bytes) {
        let lock =
            SampleLock::new(template.profile().clone()).without_secret_open_to_offline_guessing();
        assert!(
            lock.key_gen(
                &bits(template.profile().parameters().bits as usize),
                &template
            )
            .is_err()
        );
    }
});

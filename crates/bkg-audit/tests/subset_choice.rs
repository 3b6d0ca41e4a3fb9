//! What the sample lock gains by keeping correlated bits out of one subset.
#![cfg(test)]

use std::path::PathBuf;

use bkg_audit::{Corpus, Samples};
use bkg_schemes::{Calibrate, SampleSettings};

#[test]
#[ignore = "needs BKG_DATA"]
fn avoiding_correlated_bits_makes_subsets_dearer() {
    let path =
        PathBuf::from(std::env::var_os("BKG_DATA").unwrap()).join("iris-simulated/clean.tsv");
    let corpus = Corpus::read(path, &[]).unwrap();
    let Samples::Bits(eyes) = corpus.samples(None).unwrap() else {
        panic!("not a bit table")
    };
    let [at_random, avoiding] = [false, true].map(|avoid_correlated_bits| {
        let settings = SampleSettings {
            avoid_correlated_bits,
            max_template_bytes: 1_000_000,
            ..SampleSettings::default()
        };
        let lock = settings
            .calibrate(&eyes.iter().collect::<Vec<_>>(), 0.02)
            .unwrap();
        let bits = lock.profile().parameters().groups.len();
        let strength = lock.profile().provenance.checked.unwrap();
        println!("avoiding: {avoid_correlated_bits}, subsets of {bits} bits, {strength:?}");
        strength.median_bits
    });
    assert!(avoiding > at_random + 2.0, "{avoiding} against {at_random}");
}

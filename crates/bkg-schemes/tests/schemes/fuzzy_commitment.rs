use bkg_core::templates::*;
use bkg_core::testing::{Laws, bits, bits_near};
use bkg_core::*;
use bkg_schemes::codes::hadamard_row;
use bkg_schemes::published::{FuzzyCommitment, IrisCoding};
use proptest::prelude::*;

use crate::calls::enrol;
use crate::made_up::{code, noisy};

const VARIANTS: [Decoding; 2] = [Decoding::Hard, Decoding::Soft];

fn enrolled(scheme: FuzzyCommitment) -> Enrollment<Commitment, Key> {
    enrol(&scheme, &[code("eye")])
}

/// Seven blocks cannot all have 16 errors.
#[test]
fn obeys_the_laws() {
    for decoding in VARIANTS {
        let scheme = FuzzyCommitment::new(decoding);
        Laws::new(&scheme, bits(2048))
            .tolerating(|code| bits_near(code, 111))
            .cases(12)
            .check()
            .unwrap();
    }
}

#[test]
fn golden_templates_give_their_keys() {
    let goldens: [(&[u8], _); 2] = [
        (
            include_bytes!("golden/fuzzy-commitment.bkg"),
            "65dfa81ad79e06508beeefc0b2fb803c2010",
        ),
        (
            include_bytes!("golden/fuzzy-commitment-soft.bkg"),
            "34de2508b8319e8dc1ba1fb255a77c1fd8a0",
        ),
    ];
    let probe = noisy(&code("eye"), 40, "noise").rotated(Rings::IRIS, -3);
    let other_settings = FuzzyCommitment::new(Decoding::Hard).correcting(1).unwrap();
    for (bytes, key) in goldens {
        let template = Commitment::from_bytes(bytes).unwrap();
        assert_eq!(
            hex::encode(
                other_settings
                    .key_gen(&probe, &template)
                    .unwrap()
                    .expose_secret()
            ),
            key
        );
        assert!(
            other_settings
                .key_gen(&probe.rotated(Rings::IRIS, -1), &template)
                .is_err()
        );
    }
}

#[test]
fn each_correctable_block_costs_fourteen_bits_of_key() {
    let key_bits = |blocks| {
        IrisCoding::new(Decoding::Hard, blocks)
            .map(IrisCoding::key_bits)
            .ok()
    };
    assert_eq!(
        [0, 5, 6, 15, 16].map(key_bits),
        [None, Some(154), Some(140), Some(14), None]
    );
}

/// With two fifths of the bits inverted and masked, only the variant that reads masks recovers.
#[test]
fn only_the_soft_variant_uses_the_mask() {
    let mask = BitString::from_bits(&(0..2048).map(|bit| bit % 5 > 1).collect::<Vec<_>>()).unwrap();
    let probe = code("eye")
        .flipped((0..2048).filter(|bit| bit % 5 < 2))
        .with_mask(&mask)
        .unwrap();
    let probe = noisy(&probe, 20, "noise").rotated(Rings::IRIS, 2);
    let opens =
        |scheme: FuzzyCommitment| scheme.key_gen(&probe, &enrolled(scheme).template).is_ok();
    assert_eq!(VARIANTS.map(FuzzyCommitment::new).map(opens), [false, true]);
}

#[test]
fn the_key_and_no_other_gives_back_the_code() {
    for scheme in VARIANTS.map(FuzzyCommitment::new) {
        let Enrollment { template, key } = enrolled(scheme);
        assert_eq!(
            FuzzyCommitment::recover_code(&template, &key),
            Some(code("eye"))
        );
        assert_eq!(
            FuzzyCommitment::recover_code(&template, &Key::new([0; 18])),
            None
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 128, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// A block XOR a Hadamard row is exactly another symbol.
    #[test]
    fn six_wrong_blocks_give_the_key_and_more_give_the_one_error(
        wrong in prop::collection::btree_map(0..32usize, 1..128u8, 0..=14),
    ) {
        let scheme = FuzzyCommitment::new(Decoding::Hard);
        let Enrollment { template, key } = enrolled(scheme);
        let flips = wrong.iter().flat_map(|(&block, &symbol)| {
            (0..64).filter(move |&bit| hadamard_row(symbol)[bit] < 0).map(move |bit| 64 * block + bit)
        });
        match scheme.key_gen(&code("eye").flipped(flips), &template) {
            Ok(found) => prop_assert!(found == key && wrong.len() <= 6),
            Err(error) => prop_assert!(matches!(error, KeyGenError::Mismatch) && wrong.len() > 6),
        }
    }
}

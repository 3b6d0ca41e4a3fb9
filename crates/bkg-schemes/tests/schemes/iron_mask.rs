//! IronMask against its definition, the laws and a stored template.

use bkg_core::templates::Rotation;
use bkg_core::testing::{Laws, features, features_near, seeded_rng};
use bkg_core::{Enroll, FeatureVector, KeyGen, Template};
use bkg_schemes::published::IronMask;

use crate::calls::enrol;
use crate::made_up::{embedding, numbers};

fn reading(values: impl Iterator<Item = f64>) -> FeatureVector {
    FeatureVector::new("plain", values.take(200)).unwrap()
}

#[test]
fn the_matrix_is_orthogonal_and_the_key_gives_the_readings_direction() {
    let own = reading(numbers("reading"));
    let enrolled = enrol(&IronMask::new(9), std::slice::from_ref(&own));
    for (i, a) in enrolled.template.columns().enumerate() {
        for (j, b) in enrolled.template.columns().enumerate() {
            let product: f32 = a.iter().zip(b).map(|(a, b)| a * b).sum();
            assert!((product - f32::from(i == j)).abs() < 1e-4, "{i}, {j}");
        }
    }
    assert_eq!(
        enrolled
            .key
            .expose_secret()
            .iter()
            .filter(|&&digit| digit != 1)
            .count(),
        9
    );
    let length = own.values().iter().map(|v| v * v).sum::<f64>().sqrt();
    let recovered = IronMask::recover(&enrolled.template, &enrolled.key);
    assert!(
        recovered
            .iter()
            .zip(own.values())
            .all(|(a, b)| (a - b / length).abs() < 1e-5)
    );
}

#[test]
fn only_a_readings_direction_counts() {
    let scheme = IronMask::new(9);
    let enrolled = enrol(&scheme, &[reading(numbers("reading"))]);
    let opens = |scale: f64| {
        scheme
            .key_gen(
                &reading(numbers("reading").map(|v| scale * v)),
                &enrolled.template,
            )
            .is_ok()
    };
    assert_eq!(
        [1e-300, 1e300, 0.0, -1.0].map(opens),
        [true, true, false, false]
    );
}

#[test]
fn a_weight_that_no_codeword_has_is_refused() {
    for weight in [0, 25] {
        assert!(
            IronMask::new(weight)
                .enroll(&[embedding(0, 0)], &mut seeded_rng(0))
                .is_err()
        );
    }
}

#[test]
fn obeys_the_laws() {
    Laws::new(&IronMask::new(8), features("plain", 64, -1.0..=1.0))
        .tolerating(|reading| features_near(reading, 0.1))
        .check()
        .unwrap();
}

#[test]
fn golden_template_gives_its_key() {
    let template = Rotation::from_bytes(include_bytes!("golden/ironmask.bkg")).unwrap();
    let other_settings = IronMask::new(1);
    let key = other_settings.key_gen(&embedding(0, 9), &template).unwrap();
    assert_eq!(
        hex::encode(key.expose_secret()),
        "000101010101010101010001010101010102010101010001"
    );
    assert!(other_settings.key_gen(&embedding(1, 9), &template).is_err());
}

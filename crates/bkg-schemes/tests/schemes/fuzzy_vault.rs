//! The fuzzy vault against its decoding radius, the laws and a stored template.

use bkg_core::templates::{Quartiles, Vault};
use bkg_core::testing::{Laws, features, seeded_rng};
use bkg_core::{Enroll, EnrollError, FeatureVector, KeyGen, Subject, Template};
use bkg_schemes::published::FuzzyVault;

use crate::calls::enrol;
use crate::made_up::{bytes, embedding};

/// A feature's value is its number of elements.
fn vault(features: usize, key_len: usize) -> FuzzyVault {
    FuzzyVault::new(
        Quartiles::new("levels".into(), vec![[0.5, 1.5, 2.5]; features]).unwrap(),
        key_len,
    )
    .unwrap()
}

fn levels(levels: &[u8]) -> FeatureVector {
    FeatureVector::new("levels", levels.iter().copied()).unwrap()
}

/// Reed-Solomon decoding finds κ when at least (u + k) / 2 of a probe's u points lie on it.
#[test]
fn a_probe_opens_exactly_within_the_decoding_radius() {
    let own: Vec<u8> = bytes("owner").take(12).map(|byte| byte % 4).collect();
    let size: usize = own.iter().map(|&level| usize::from(level)).sum();
    let mut outcomes = [0, 0];
    for key_len in 1..=size {
        let scheme = vault(12, key_len);
        let enrolled = scheme
            .enroll(&[levels(&own)], &mut seeded_rng(key_len as u64))
            .unwrap();
        for attempt in 0..60u8 {
            let draws = own.iter().zip(bytes(&format!("{key_len}, {attempt}")));
            let probe: Vec<u8> = draws
                .map(|(&level, draw)| if draw / 4 < attempt { draw % 4 } else { level })
                .collect();
            let offered: u8 = probe.iter().sum();
            let right: u8 = probe.iter().zip(&own).map(|(a, b)| a.min(b)).sum();
            let is_within = 2 * usize::from(right) >= usize::from(offered) + key_len;
            let key = scheme.key_gen(&levels(&probe), &enrolled.template).ok();
            assert_eq!(
                key,
                is_within.then(|| enrolled.key.clone()),
                "k {key_len}, {probe:?}"
            );
            outcomes[usize::from(is_within)] += 1;
        }
        assert!(
            scheme
                .key_gen(&levels(&[0; 12]), &enrolled.template)
                .is_err()
        );
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}

#[test]
fn a_set_shorter_than_the_key_is_refused() {
    let enrolled = vault(2, 4).enroll(&[levels(&[1, 2])], &mut seeded_rng(0));
    assert!(matches!(enrolled, Err(EnrollError::Refused(_))));
}

/// Two of the eight values fall into each interval.
#[test]
fn quartiles_make_the_intervals_equally_likely() {
    let readings: Vec<_> = [9, 1, 200, 4, 3, 7, 2, 30]
        .map(|value| levels(&[value]))
        .into();
    let quartiles = FuzzyVault::quartiles_of(&[&Subject::new("a", readings.clone())]).unwrap();
    let size = |reading| {
        quartiles
            .members(&[reading])
            .unwrap()
            .iter()
            .filter(|&&member| member)
            .count()
    };
    assert_eq!(
        readings.into_iter().map(size).collect::<Vec<_>>(),
        [2, 0, 3, 1, 1, 2, 0, 3]
    );
}

#[test]
fn the_key_gives_back_the_set() {
    let enrolled = enrol(&vault(2, 2), &[levels(&[1, 2])]);
    let set = FuzzyVault::recover_set(&enrolled.template, &enrolled.key);
    assert_eq!(set, [true, false, false, true, true, false]);
}

#[test]
fn obeys_the_laws() {
    Laws::new(&vault(24, 26), features("levels", 24, -0.5..=3.5))
        .check()
        .unwrap();
}

#[test]
fn golden_template_gives_its_key() {
    let template = Vault::from_bytes(include_bytes!("golden/fuzzy-vault.bkg")).unwrap();
    let key = vault(1, 1).key_gen(&embedding(0, 9), &template).unwrap();
    assert_eq!(
        hex::encode(key.expose_secret()),
        "7b3116762917cba2d4d73502cd92bdace6752655fe5f897d2da19329f53ee517d5f60086579e7d4a"
    );
    assert!(vault(1, 1).key_gen(&embedding(1, 9), &template).is_err());
}

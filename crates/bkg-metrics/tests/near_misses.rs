//! Distances are exact quantiles of F(d) = d^k, so a threshold of 2^-10 lets in 2^(-10 k).
#![cfg(test)]

use bkg_metrics::{Impostors, MetricsError, NearMisses, Shortcut};

const PAIRS: usize = 2000;

fn measure(true_ways: f64, modelled_ways: f64, pairs: usize) -> Result<NearMisses, MetricsError> {
    let quantile = |rank: usize| (rank as f64 / pairs as f64).powf(true_ways.recip());
    NearMisses::measure(
        &Impostors {
            distances: &(1..=pairs).map(quantile).collect::<Vec<_>>(),
            farther: (&[], 0),
            pairs,
            accepted: 0.0,
            made_up_bits: None,
            rarity: &|distance| -modelled_ways * distance.log2(),
            thresholds: &[(1.0 / 1024.0, 0.0)],
        },
        &[],
        &[],
    )
}

#[test]
fn a_right_model_loses_only_its_standard_error() {
    let near = measure(6.0, 6.0, PAIRS).unwrap();
    assert_eq!((near.model_far_bits, near.doubt), (60.0, 0.0));
    assert!((55.0..=60.0).contains(&near.far_bits), "{}", near.far_bits);
}

#[test]
fn a_flattering_model_gives_way_to_the_dimension() {
    let near = measure(3.0, 24.0, PAIRS).unwrap();
    assert_eq!((near.model_far_bits, near.doubt), (240.0, 1.0));
    assert!((near.dimension - 3.0).abs() < 0.1 && (28.0..=30.0).contains(&near.far_bits));
}

#[test]
fn a_rate_within_reach_of_the_data_is_read_off_it() {
    let near = measure(0.5, 24.0, PAIRS).unwrap();
    assert!((near.far_bits - 5.0).abs() < 0.05 && near.extended.is_empty());
}

#[test]
fn too_few_pairs_are_an_error() {
    assert!(measure(3.0, 3.0, 20).is_err() && measure(3.0, 3.0, 21).is_ok());
}

/// F(d) = d, so a threshold lets in its own share, among the listed trials or past them.
#[test]
fn a_sample_stands_for_the_trials_that_are_not_listed() {
    let all: Vec<f64> = (1..=100_000).map(|rank| f64::from(rank) / 1e5).collect();
    let (nearest, others) = all.split_at(1000);
    let sample: Vec<f64> = others.iter().copied().step_by(99).collect();
    for bits in [3.0, 10.0f64] {
        let near = NearMisses::measure(
            &Impostors {
                distances: nearest,
                farther: (&sample, others.len()),
                pairs: 50_000,
                accepted: 0.0,
                made_up_bits: None,
                rarity: &|distance| -distance.log2(),
                thresholds: &[((-bits).exp2(), 0.0)],
            },
            &[],
            &[],
        )
        .unwrap();
        assert_eq!(near.trials, 100_000);
        assert!((near.far_bits - bits).abs() < 0.02, "{}", near.far_bits);
        assert!(
            near.observed
                .iter()
                .all(|(model, seen)| (model - seen).abs() < 0.15)
        );
    }
}

/// In three ways, half the reach lets in an eighth, so a search that is 2^10 times cheaper saves 7 bits. If
/// only one owner in four comes that near, it saves 5.
#[test]
fn a_shortcut_saves_its_work_less_the_impostors_that_it_loses() {
    let quantile = |rank: usize| (rank as f64 / PAIRS as f64).cbrt();
    let impostors = Impostors {
        distances: &(1..=PAIRS).map(quantile).collect::<Vec<_>>(),
        farther: (&[], 0),
        pairs: PAIRS,
        accepted: 0.0,
        made_up_bits: None,
        rarity: &|distance| -3.0 * distance.log2(),
        thresholds: &[(0.02, 0.0)],
    };
    let shortcuts = [Shortcut {
        cheaper_bits: 10.0,
        accepted: 0.0,
        thresholds: vec![(0.01, 0.0)],
    }];
    for (genuine, saved) in [
        (vec![0.005; 400], 7.0),
        ([0.005, 0.015, 0.015, 0.015].repeat(100), 5.0),
    ] {
        let near = NearMisses::measure(&impostors, &shortcuts, &genuine).unwrap();
        assert!(
            (near.shortcut_bits - saved).abs() < 0.25,
            "{}",
            near.shortcut_bits
        );
    }
}

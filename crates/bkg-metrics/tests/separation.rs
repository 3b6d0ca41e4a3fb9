//! How far apart two lists of scores are.
#![cfg(test)]

use bkg_metrics::{Direction, Linkability, ScoreHistogram, Scores};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use statrs::distribution::{ContinuousCDF, Normal};

/// Evenly spaced quantiles of a unit normal.
fn normal(mean: f64) -> Vec<f64> {
    let normal = Normal::new(mean, 1.0).unwrap();
    (0..20_000)
        .map(|index| normal.inverse_cdf((f64::from(index) + 0.5) / 20_000.0))
        .collect()
}

/// AUC is Φ(1/√2), and maximal linkability log2(2 Φ(1/2)).
#[test]
fn unit_normals_one_apart_have_their_closed_forms() {
    let (high, low) = (normal(1.0), normal(0.0));
    let linkability = Linkability::measure(&high, &low, 0).unwrap();
    assert!(
        (linkability.maximal_linkability - 0.468).abs() < 0.001,
        "{linkability:?}"
    );
    assert!((0.01..0.06).contains(&linkability.shuffled_maximal_linkability));
    let scores = Scores::new(high, low, Direction::Similarity).unwrap();
    assert!((scores.auc() - 0.760).abs() < 0.001);
    assert!((scores.d_prime().unwrap() - 1.0).abs() < 0.001);
}

#[test]
fn d_prime_needs_a_spread_and_survives_huge_scores() {
    let d_prime = |a: &[f64], b: &[f64]| {
        Scores::new(a.into(), b.into(), Direction::Distance)
            .unwrap()
            .d_prime()
    };
    assert_eq!(d_prime(&[0.1; 3], &[0.7; 3]), None);
    assert!((d_prime(&[1e300, 3e300], &[-1e300, -3e300]).unwrap() - 4.0).abs() < 1e-9);
}

#[test]
fn whole_scores_are_not_cut_unevenly() {
    let histogram = ScoreHistogram::new(&[0.0, 1.0, 2.0, 2.0], &[3.0, 5.0, 6.0, 7.0]).unwrap();
    assert_eq!(histogram.edges, [-0.5, 1.5, 3.5, 5.5, 7.5]);
    assert_eq!(
        [histogram.genuine, histogram.impostor],
        [[2, 2, 0, 0], [0, 1, 1, 2]]
    );
}

fn tied_scores() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec((-4..5).prop_map(|step| f64::from(step) / 2.0), 1..30)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn auc_is_the_count_over_all_pairs(genuine in tied_scores(), impostor in tied_scores()) {
        let pairs = genuine.iter().flat_map(|own| impostor.iter().map(move |other| (own, other)));
        let wins: f64 = pairs.map(|(own, other)| f64::from(own > other) + f64::from(own == other) / 2.0).sum();
        let share = wins / (genuine.len() * impostor.len()) as f64;
        for (direction, expected) in [(Direction::Similarity, share), (Direction::Distance, 1.0 - share)] {
            let auc = Scores::new(genuine.clone(), impostor.clone(), direction).unwrap().auc();
            prop_assert!((auc - expected).abs() < 1e-12);
        }
    }
}

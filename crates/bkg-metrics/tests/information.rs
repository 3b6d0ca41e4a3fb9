//! Entropies and guessing measures against values worked out by hand or in the papers.
#![cfg(test)]

use bkg_metrics::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[track_caller]
fn assert_near(found: Result<f64>, expected: f64) {
    let found = found.unwrap();
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn entropies_of_a_half_and_two_quarters() {
    let weights = [2.0, 1.0, 0.0, 1.0];
    assert_near(shannon_entropy(&weights), 1.5);
    assert_near(collision_entropy(&weights), (8.0_f64 / 3.0).log2());
    assert_near(min_entropy(&weights), 1.0);
    assert_near(entropy(&[-1, i64::MIN, -1, i64::MAX]), 1.5);
    assert_near(shannon_entropy(&[f64::MAX; 4]), 2.0);
}

#[test]
fn exclusive_or_is_known_only_from_both_inputs() {
    let (x, y, z) = ([0, 1, 1, 0], [0, 0, 1, 1], [0, 1, 0, 1]);
    assert_near(mutual_information(&x, &y), 0.0);
    assert_near(mutual_information_with_pair(&x, &y, &z), 1.0);
    assert_near(joint_entropy(&x, &y), 2.0);
    assert_near(conditional_entropy(&[0, 1, 2, 3], &y), 1.0);
    assert_near(conditional_entropy(&y, &[0, 1, 2, 3]), 0.0);
    assert_eq!(
        KeyTable::from_rows([[0, 0, 5], [1, 1, 5]])
            .unwrap()
            .standard_entropy(),
        2.0
    );
}

#[test]
fn a_table_is_the_keys_that_it_was_given() {
    let keys = [[7, i64::MAX, -1], [5, i64::MIN, -1], [7, 0, -2]];
    let [read, unread] = [(); 2].map(|()| KeyTable::from_rows(keys).unwrap());
    assert_eq!(Vec::from_iter(read.rows()), keys);
    assert_eq!(read, unread);
    assert_ne!(read, KeyTable::from_rows(keys.iter().rev()).unwrap());
}

#[test]
fn matrix_matches_each_pair_and_stays_in_bounds() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let levels = [1, 2, 16, 16, 17, 3, 16, 500, 1, 15, 2, 9];
    let row = |_| {
        let shared = rng.random_range(0..500);
        levels.map(|levels| if rng.random() { shared } else { rng.random_range(0..500) } % levels)
    };
    let table = KeyTable::from_rows((0..1200).map(row)).unwrap();
    let column = |i: usize| table.rows().map(|row| row[i]).collect::<Vec<_>>();
    let entropies = table.column_entropies();
    assert_eq!(entropies[0].to_bits(), 0);
    for (i, row) in table
        .mutual_information_matrix()
        .unwrap()
        .iter()
        .enumerate()
    {
        for (j, &bits) in row.iter().enumerate() {
            assert_near(mutual_information(&column(i), &column(j)), bits);
            assert!((0.0..=entropies[i].min(entropies[j])).contains(&bits));
        }
    }
}

#[test]
fn permutation_removes_the_plug_in_bias() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let [x, y] = [(); 2].map(|()| {
        (0..1000)
            .map(|_| rng.random_range(0..256))
            .collect::<Vec<i64>>()
    });
    assert!(mutual_information(&x, &y).unwrap() > 5.0);
    assert!(corrected_mutual_information(&x, &y, 20, 0).unwrap() < 0.02);
    let bits: Vec<_> = x.iter().map(|x| x % 2).collect();
    assert!(corrected_mutual_information(&bits, &bits, 20, 0).unwrap() > 0.98);
}

/// Ballard et al., Section 4.1, cases 1 to 3.
#[test]
fn good_uniform_and_poor_populations_cost_one_half_and_all_of_the_space() {
    let falling = [5.0, 4.0, 3.0, 2.0, 1.0];
    assert_near(guessing_distance(&falling, 0, 0.0), 0.0);
    assert_near(guessing_distance(&[1.0; 5], 1, 0.0), 3.0_f64.log2());
    assert_near(guessing_distance(&falling, 4, 0.0), 5.0_f64.log2());
    assert_near(guessing_distance(&falling, 0, 1.0 / 15.0), 1.5_f64.log2());
}

/// Ballard et al., Appendix A.
#[test]
fn guessing_entropy_hides_that_half_the_keys_fall_at_once() {
    let n = 1000.0;
    let mut weights = [1.0; 1000];
    weights[0] = n - 1.0;
    let delta = 1.0 / (2.0 * (n - 1.0));
    assert_near(
        guessing_entropy(&weights),
        0.5 + delta * (n * (n + 1.0) / 2.0 - 1.0),
    );
    assert_near(guessing_distance(&weights, 0, delta), 0.0);
    assert_near(
        guessing_distance(&weights, 1, delta),
        ((n + 2.0) / 2.0).log2(),
    );
}

#[test]
fn partial_metrics_give_log_n_when_uniform() {
    for (alpha, beta) in [(1e-9, 1), (0.3, 3), (0.55, 10), (1.0, 99)] {
        assert_near(success_rate_bits(&[1.0; 10], beta), 10.0_f64.log2());
        assert_near(work_factor_bits(&[1.0; 10], alpha), 10.0_f64.log2());
        assert_near(alpha_guesswork_bits(&[1.0; 10], alpha), 10.0_f64.log2());
    }
}

/// Two guesses reach λ = 0.8, and G = 0.2·2 + 0.7 + 2·0.1. In floats, 0.7 + 0.1 falls just short of 0.8.
#[test]
fn partial_metrics_of_a_skewed_distribution() {
    let weights = [0.1, 0.7, 0.1, 0.1];
    assert_near(success_rate_bits(&weights, 2), 2.5_f64.log2());
    assert_near(work_factor_bits(&weights, 0.8), 2.5_f64.log2());
    assert_near(alpha_guesswork_bits(&weights, 0.8), (2.25_f64 / 1.2).log2());
}

#[test]
fn bad_input_is_refused() {
    for weights in [&[][..], &[0.0], &[1.0, -1.0], &[f64::NAN], &[f64::INFINITY]] {
        assert!(shannon_entropy(weights).is_err() && guessing_entropy(weights).is_err());
    }
    assert!(entropy(&[]).is_err());
    assert!(mutual_information(&[1], &[1, 2]).is_err());
    assert!(corrected_mutual_information(&[1], &[1], 0, 0).is_err());
    assert!(guessing_distance(&[1.0], 1, 0.0).is_err());
    assert!(success_rate_bits(&[1.0], 0).is_err() && work_factor_bits(&[1.0], 0.0).is_err());
    assert!(KeyTable::from_rows([[0; 1]; 0]).is_err() && KeyTable::from_rows([[0; 0]]).is_err());
    assert!(KeyTable::from_rows([vec![1], vec![1, 2]]).is_err());
    let ragged = KeyTable::from_rows([vec![1, 2], vec![1]]);
    assert_eq!(
        ragged,
        Err(MetricsError::RaggedRow {
            row: 1,
            expected: 2,
            found: 1
        })
    );
}

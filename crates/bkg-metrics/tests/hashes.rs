//! Hash measures, selection, fusion and linkability.
#![cfg(test)]

use bkg_metrics::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The counts are those that Scheidat and Vielhauer give with their Table 1.
#[test]
fn selection_reproduces_the_published_counts() {
    let lines = include_str!("fixtures/scheidat-table-1.csv")
        .lines()
        .skip(2);
    let rows: Vec<Vec<f64>> = lines
        .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
        .collect();
    let selected = [0, 1, 2, 3].map(|semantic| {
        select_by_entropy(
            &rows.iter().map(|row| row[semantic]).collect::<Vec<_>>(),
            0.0,
        )
    });
    assert_eq!(selected.each_ref().map(Vec::len), [33, 40, 40, 39]);
    let in_exactly = |times| {
        (0..69)
            .filter(|feature| selected.iter().filter(|set| set.contains(feature)).count() == times)
            .count()
    };
    assert_eq!((in_exactly(4), in_exactly(0)), (19, 12));
}

#[test]
fn distances_by_hand() {
    assert_eq!(hamming(&[0, 1, -1, 4], &[0, 3, 1, 4]), Ok(2));
    assert_eq!(canberra(&[0, 1, -1, 4], &[0, 3, 1, 4]), Ok(1.5));
    assert_eq!(canberra(&[i64::MIN], &[i64::MAX]), Ok(1.0));
    assert!(hamming(&[], &[]).is_err() && canberra(&[1], &[1, 2]).is_err());
}

#[test]
fn histograms_count_each_pair_once() {
    let hashes = KeyTable::from_rows([[0, 0], [0, 0], [0, 0], [1, 1]]).unwrap();
    let of = |subjects| HammingHistograms::all_pairs(&hashes, subjects).unwrap();
    let histograms = of(&[7, 7, 9, 9]);
    assert_eq!(
        [histograms.intra(), histograms.inter()],
        [[1, 0, 1], [2, 0, 2]]
    );
    let figures = of(&[7, 7, 9, 8]).reproducibility().unwrap();
    assert_eq!(
        (figures.rr.value, figures.cr.value, figures.crr),
        (1.0, 0.4, Some(0.4))
    );
    assert_eq!(of(&[1, 2, 3, 3]).reproducibility().unwrap().crr, None);
    assert!(of(&[1; 4]).reproducibility().is_err());
    assert!(
        HammingHistograms::new(1)
            .unwrap()
            .record(&[0, 0], &[1, 1], true)
            .is_err()
    );
}

#[test]
fn fusion_joins_hashes_and_averages_scores() {
    assert_eq!(fuse_hashes(&[vec![1, 2], vec![3]]), [1, 2, 3]);
    assert_eq!(
        fuse_scores(&[[1.0, 0.0], [2.0, 0.0], [3.0, 9.0]]),
        Ok(vec![2.0, 3.0])
    );
    assert_eq!(fuse_scores(&[[f64::MAX], [f64::MAX]]), Ok(vec![f64::MAX]));
    assert!(fuse_scores(&[vec![1.0], vec![1.0, 2.0]]).is_err());
}

/// Mated scores are 1 with probability 3/4, and others with 1/4: LR = 3, so D_sys = 3/4 · 1/2.
#[test]
fn linkability_of_two_scores_by_hand() {
    let found = Linkability::measure(&[1.0, 1.0, 1.0, 0.0], &[0.0, 0.0, 0.0, 1.0], 0).unwrap();
    assert_eq!(found.d_sys, 0.375);
    assert_eq!(
        Linkability::measure(&[2.0; 9], &[2.0; 5], 0).unwrap().d_sys,
        0.0
    );
    assert!(
        Linkability::measure(&[], &[1.0], 0).is_err()
            && Linkability::measure(&[1.0], &[f64::NAN], 0).is_err()
    );
}

#[test]
fn shuffling_shows_the_small_sample_bias() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut scores = |count, from: f64| {
        (0..count)
            .map(|_| from + rng.random::<f64>())
            .collect::<Vec<_>>()
    };
    let same = Linkability::measure(&scores(40, 0.0), &scores(1560, 0.0), 0).unwrap();
    assert!(
        same.shuffled_d_sys > 0.05
            && (same.d_sys - same.shuffled_d_sys).abs() < 0.1
            && same.p_value > 0.05,
        "{same:?}"
    );
    let apart = Linkability::measure(&scores(40, 1.0), &scores(1560, 0.0), 0).unwrap();
    assert!(
        apart.d_sys > 1.0 - 1e-12 && apart.shuffled_d_sys < 0.25 && apart.p_value == 0.01,
        "{apart:?}"
    );
}

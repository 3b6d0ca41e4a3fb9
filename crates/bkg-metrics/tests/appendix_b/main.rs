//! The Appendix B estimator against stored vectors and a real depth-first search.
#![cfg(test)]

mod plain;

use bkg_metrics::{AppendixB, KeyTable, MetricsError};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::plain::Plain;

#[test]
fn stored_vectors_match_at_both_deltas() {
    for folder in ["constant-and-unseen", "tied-order"] {
        let read = |name: &str| -> Vec<Vec<f64>> {
            let root = env!("CARGO_MANIFEST_DIR");
            let text = std::fs::read_to_string(format!(
                "{root}/tests/fixtures/guessing-distance/{folder}/{name}.csv"
            ))
            .unwrap();
            text.lines()
                .skip(1)
                .map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect())
                .collect()
        };
        let labels = |row: &Vec<f64>| row.iter().map(|&cell| cell as i64).collect::<Vec<_>>();
        let model =
            AppendixB::fit(&KeyTable::from_rows(read("population").iter().map(labels)).unwrap())
                .unwrap();
        let expected = read("expected");
        assert_eq!(expected.len(), 12);
        for (target, expected) in read("targets").iter().zip(expected) {
            for (delta, bits) in [(0.0, expected[1]), (0.05, expected[2])] {
                let found = model.estimate(&labels(target), delta).unwrap();
                assert!(
                    (found - bits).abs() < 1e-6,
                    "{folder} {expected:?}: {found}"
                );
            }
        }
    }
}

/// The search runs twice, with the target first and last among its ties.
#[test]
fn estimate_is_the_mean_place_in_a_depth_first_search() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for _ in 0..40 {
        let levels: Vec<_> = (0..4).map(|_| rng.random_range(1..4)).collect();
        let count = rng.random_range(1..25);
        let rows = related_rows(&mut rng, count, &levels);
        let target: Vec<_> = levels
            .iter()
            .map(|&levels| rng.random_range(-1..levels))
            .collect();
        let plain = Plain::new(&rows, &target);
        let [first, last] = [1e-10, -1e-10].map(|favour| {
            let mut guesses = 0;
            assert!(plain.search(&mut Vec::new(), favour, &mut guesses));
            f64::from(guesses)
        });
        let found = AppendixB::fit(&KeyTable::from_rows(&rows).unwrap())
            .unwrap()
            .estimate(&target, 0.0)
            .unwrap();
        assert!((found - ((first + last) / 2.0).log2()).abs() < 1e-9);
    }
}

/// Over 255 rows, several blocks of packed columns, and columns too wide to pack.
#[test]
fn packed_counting_matches_the_plain_formulas() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let rows = related_rows(
        &mut rng,
        703,
        &[2, 16, 1, 40, 15, 3, 14, 17, 1, 16, 6, 2, 300, 12],
    );
    let (targets, population) = rows.split_at(3);
    let model = AppendixB::fit(&KeyTable::from_rows(population).unwrap()).unwrap();
    for target in targets {
        let plain = Plain::new(population, target);
        assert_eq!(model.feature_order(), plain.order);
        assert!((model.estimate(target, 0.0).unwrap() - plain.estimate()).abs() < 1e-9);
    }
}

/// Each missed constant has two values with the target's last, so the target is the last of 2^3000.
#[test]
fn thousands_of_bits_do_not_overflow() {
    let model = AppendixB::fit(&KeyTable::from_rows([[0; 3000]]).unwrap()).unwrap();
    assert!((model.estimate(&[1; 3000], 0.0).unwrap() - 3000.0).abs() < 1e-9);
    assert_eq!(model.estimate(&[0; 3000], 0.0), Ok(0.0));
}

#[test]
fn bad_input_is_refused() {
    let error = AppendixB::fit(&KeyTable::from_rows([[0; 257], [1; 257]]).unwrap()).unwrap_err();
    assert!(matches!(
        error,
        MetricsError::TooManyFeatures {
            found: 257,
            limit: 256,
            ..
        }
    ));
    assert!(error.to_string().contains("cubic"));
    let model = AppendixB::fit(&KeyTable::from_rows([[i64::MIN], [i64::MAX]]).unwrap()).unwrap();
    assert!(model.estimate(&[0, 0], 0.0).is_err());
    assert!(model.estimate(&[0], f64::NAN).is_err());
    assert!(model.estimate(&[0], -0.1).is_err());
}

fn related_rows(rng: &mut ChaCha8Rng, count: usize, levels: &[i64]) -> Vec<Vec<i64>> {
    let row = |_| {
        let shared: f64 = rng.random();
        let mut draw =
            |levels| (if rng.random() { shared } else { rng.random() } * levels as f64) as i64 - 1;
        levels.iter().map(|&levels| draw(levels)).collect()
    };
    (0..count).map(row).collect()
}

impl Plain {
    fn search(&self, fixed: &mut Vec<i64>, favour: f64, guesses: &mut u32) -> bool {
        let Some(&own) = self.target.get(fixed.len()) else {
            *guesses += 1;
            return *fixed == self.target;
        };
        let mut options = self.options(fixed);
        let priority = |option: &(i64, f64)| option.1 + if option.0 == own { favour } else { 0.0 };
        options.sort_by(|a, b| priority(b).total_cmp(&priority(a)));
        options.into_iter().any(|(value, _)| {
            fixed.push(value);
            let found = self.search(fixed, favour, guesses);
            fixed.pop();
            found
        })
    }
}

//! Each rank estimate against the guesses that are really made, and against counts known in closed form.
#![cfg(test)]

use std::collections::HashSet;
use std::f64::consts::PI;

use bkg_metrics::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[test]
fn estimates_match_the_guesses_really_made() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    for (columns, spread) in [(3, 9.0), (8, 1.0), (24, 0.3), (69, 0.2)] {
        let table = KeyTable::from_rows(factor_rows(&mut rng, 400, columns, spread)).unwrap();
        for model in models(&table) {
            let guesses: Vec<_> = model.guesses().take(1 << 15).collect();
            assert_eq!(
                guesses.iter().collect::<HashSet<_>>().len(),
                1 << 15,
                "{} repeats",
                model.name()
            );
            for number in [1, 2, 9, 100, 700, 3000, 12_000, 1 << 15] {
                let rank = model.estimate_rank(&guesses[number - 1]).unwrap();
                let made = (number as f64).log2();
                let context = format!(
                    "{} on {columns} columns, guess {number}: {rank:?}",
                    model.name()
                );
                let slack = if model.name() == "gaussian" {
                    0.3
                } else {
                    1e-9
                };
                assert!(
                    rank.lower_bits - slack <= made && made <= rank.upper_bits + slack,
                    "{context}"
                );
                assert!(
                    (rank.bits - made).abs() < if number > 100 { 0.5 } else { 1.0 },
                    "{context}"
                );
            }
            assert_eq!(search(&*model, &guesses[99], 100), Some(100));
            assert_eq!(search(&*model, &guesses[99], 99), None);
        }
    }
}

#[test]
fn explicit_weights_are_guessed_by_falling_product() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let weights: Vec<Vec<f64>> = (0..5)
        .map(|_| (0..4).map(|_| rng.random_range(1.0..9.0)).collect())
        .collect();
    let model = IndependentModel::from_weights(
        weights
            .iter()
            .map(|w| (0..).zip(w.clone()).collect())
            .collect(),
    )
    .unwrap();
    let product = |key: &[i64]| {
        key.iter()
            .zip(&weights)
            .map(|(&k, w)| w[k as usize])
            .product::<f64>()
    };
    let mut keys = cube(0, 3, 5);
    keys.sort_by(|a, b| product(b).total_cmp(&product(a)));
    assert_eq!(model.guesses().take(1024).collect::<Vec<_>>(), keys);
    assert!(model.estimate_rank(&[0, 0, 9, 0, 0]).unwrap().bits > 10.0);
}

#[test]
fn bounded_gaussian_lists_its_box_by_distance() {
    // The inverse of this covariance is the tridiagonal matrix with 2 on the diagonal and -1 beside it.
    let covariance = [0.75, 0.5, 0.25, 0.5, 1.0, 0.5, 0.25, 0.5, 0.75];
    let mean = [0.317, -1.283, 6.141];
    let distance = |key: &[i64]| {
        let [x, y, z] = [0, 1, 2].map(|i| key[i] as f64 - mean[i]);
        x * x + y * y + z * z - x * y - y * z
    };
    let model = GaussianModel::new(&mean, &covariance)
        .unwrap()
        .with_bounds(&[(-7, 4); 3])
        .unwrap();
    let mut keys = cube(-7, 4, 3);
    keys.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    assert_eq!(model.guesses().collect::<Vec<_>>(), keys);
    for index in [0, 40, 900, 1727] {
        let bits = model.estimate_rank(&keys[index]).unwrap().bits;
        assert!(
            (bits - (index as f64 + 1.0).log2()).abs() < 0.3,
            "{index}: {bits}"
        );
    }
    assert_eq!(
        model.estimate_rank(&[0, 5, 0]),
        Err(MetricsError::KeyOutOfBounds { element: 1 })
    );
}

/// A wide ellipsoid holds as many lattice points as its volume. Σ = σ²((1 - ρ)I + ρ11ᵀ).
#[test]
fn gaussian_rank_is_the_volume_of_its_ellipsoid() {
    for (size, sigma, step) in [
        (64, 3.0, 2),
        (64, 50.0, 2),
        (64, 0.5, 2),
        (16, 1e3, 900),
        (2, 1e9, 40_000),
    ] {
        let (n, rho, variance) = (size as f64, 0.6, sigma * sigma);
        let entry = |i: usize| {
            if i.is_multiple_of(size + 1) {
                variance
            } else {
                rho * variance
            }
        };
        let mean: Vec<_> = (0..size)
            .map(|i| (i as f64 * 0.618).fract() - 0.5)
            .collect();
        let model =
            GaussianModel::new(&mean, &(0..size * size).map(entry).collect::<Vec<_>>()).unwrap();
        let key: Vec<i64> = (0..size)
            .map(|i| if i % 2 == 0 { step } else { -step })
            .collect();
        let offsets = || key.iter().zip(&mean).map(|(&k, m)| k as f64 - m);
        let along = 1.0 + (n - 1.0) * rho;
        let radius_squared = (offsets().map(|x| x * x).sum::<f64>()
            - rho / along * offsets().sum::<f64>().powi(2))
            / (1.0 - rho);
        let ball = n / 2.0 * (PI * radius_squared).log2()
            - (1..=size / 2).map(|i| (i as f64).log2()).sum::<f64>();
        let volume = ball + ((n - 1.0) * (1.0 - rho).log2() + along.log2()) / 2.0;
        let rank = model.estimate_rank(&key).unwrap();
        assert!(
            (rank.bits - volume).abs() < 0.5,
            "{size} of {sigma}: {rank:?}, volume {volume}"
        );
        assert_eq!(model.estimate_rank(&key), Ok(rank));
    }
}

/// With equal biased bits, the keys ahead are those with fewer ones: a sum of binomial coefficients.
#[test]
fn biased_bits_rank_as_binomial_sums() {
    for (size, ones, weight, error) in [
        (69, 5, 1.02, 1e-3),
        (3000, 2, 1.001, 1e-3),
        (3000, 400, 1.02, 1e-3),
        (3000, 400, 4.0, 0.5),
    ] {
        let model =
            IndependentModel::from_weights(vec![vec![(0, weight), (1, 1.0)]; size]).unwrap();
        let (mut bits, mut ahead) = (0.0, 0.0);
        for k in 0..ones {
            let ratio = (size - k) as f64 / (k + 1) as f64;
            (bits, ahead) = (bits + ratio.log2(), (ahead + 1.0) / ratio);
        }
        let rank = model
            .estimate_rank(&(0..size).map(|i| i64::from(i < ones)).collect::<Vec<_>>())
            .unwrap();
        assert!(
            (rank.bits - bits - (ahead + 0.5).log2()).abs() < error,
            "{rank:?}"
        );
    }
}

#[test]
fn ties_count_half() {
    let table = KeyTable::from_rows(cube(0, 1, 3)).unwrap();
    for model in models(&table) {
        let rank = model.estimate_rank(&[1, 0, 1]).unwrap();
        assert_eq!(
            (rank.lower_bits, rank.bits, rank.upper_bits),
            (0.0, 4.5_f64.log2(), 3.0),
            "{}",
            model.name()
        );
    }
    let table = KeyTable::from_rows([[0; 100], [1; 100]]).unwrap();
    let rank = IndependentModel::fit(&table)
        .unwrap()
        .estimate_rank(&[0; 100])
        .unwrap();
    assert!((rank.bits - 99.0).abs() < 1e-9, "{rank:?}");
}

/// Columns of over 64 values are never linked, so sampling and convolution rank under one distribution.
#[test]
fn monte_carlo_agrees_with_convolution_beyond_enumeration() {
    let rows = factor_rows(&mut ChaCha8Rng::seed_from_u64(3), 600, 20, 60.0);
    let table = KeyTable::from_rows(&rows[1..]).unwrap();
    let [independent, tree, _] = models(&table);
    for key in [rows[0].clone(), vec![0; 20], vec![900; 20]] {
        let [exact, sampled] =
            [&independent, &tree].map(|model| model.estimate_rank(&key).unwrap().bits);
        assert!(
            exact > 40.0 && (exact - sampled).abs() < 0.5,
            "{exact} {sampled}"
        );
    }
}

#[test]
fn constant_columns_cost_next_to_nothing() {
    let rows = factor_rows(&mut ChaCha8Rng::seed_from_u64(4), 500, 8, 1.0);
    let padded: Vec<_> = rows
        .iter()
        .map(|row| [row, &[7; 60][..]].concat())
        .collect();
    let [plain, wide] =
        [&rows, &padded].map(|rows| models(&KeyTable::from_rows(&rows[1..]).unwrap()));
    for (plain, wide) in plain.iter().zip(wide) {
        let extra = wide.estimate_rank(&padded[0]).unwrap().bits
            - plain.estimate_rank(&rows[0]).unwrap().bits;
        assert!(extra.abs() < 0.5, "{}: {extra}", plain.name());
    }
}

#[test]
fn held_out_likelihood_finds_the_model_that_made_the_data() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let name = |rows: &[Vec<i64>], groups| {
        best_model(&KeyTable::from_rows(rows).unwrap(), groups)
            .unwrap()
            .name()
    };
    assert_eq!(name(&factor_rows(&mut rng, 300, 12, 3.0), None), "gaussian");
    let mut label = || [0, 5, 40][rng.random_range(0..3)];
    let unrelated: Vec<Vec<_>> = (0..300)
        .map(|_| (0..12).map(|_| label()).collect())
        .collect();
    let copies: Vec<_> = unrelated
        .iter()
        .map(|row| row.iter().flat_map(|&x| [x, x * 3 % 7]).collect())
        .collect();
    assert_eq!(name(&copies, None), "chow-liu");
    // Each of 1,000 elements comes again far away, so the key is worth half its length.
    let mut doubled = |_| (0..1000).map(|_| label()).collect::<Vec<_>>().repeat(2);
    let wide: Vec<Vec<i64>> = (0..100).map(&mut doubled).collect();
    let model = best_model(&KeyTable::from_rows(wide).unwrap(), None).unwrap();
    let bits = model.estimate_rank(&doubled(0)).unwrap().bits;
    assert!((bits / 1000.0 - 3f64.log2()).abs() < 0.15, "{bits}");

    // Repeated rows look like dependence, until each subject's rows are held out together.
    let groups: Vec<_> = (0..300).map(|row| row / 15 * 4).collect();
    let repeated: Vec<_> = groups
        .iter()
        .map(|&subject| unrelated[subject].clone())
        .collect();
    assert_eq!(name(&repeated, None), "chow-liu");
    assert_eq!(name(&repeated, Some(&groups)), "independent");
}

#[test]
fn extreme_labels_have_finite_ranks() {
    let labels = [
        i64::MIN,
        i64::MIN + 1,
        -1,
        0,
        1,
        1 << 40,
        i64::MAX - 1,
        i64::MAX,
    ];
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    for _ in 0..40 {
        let (rows, columns) = (rng.random_range(1..9), rng.random_range(1..4));
        let mut key = || {
            (0..columns)
                .map(|_| labels[rng.random_range(0..8)])
                .collect::<Vec<_>>()
        };
        let table = KeyTable::from_rows((0..rows).map(|_| key())).unwrap();
        let key = key();
        for model in models(&table)
            .into_iter()
            .chain([best_model(&table, None).unwrap()])
        {
            let rank = model.estimate_rank(&key).unwrap();
            let chain = [
                0.0,
                rank.lower_bits,
                rank.bits,
                rank.upper_bits,
                64.0 * columns as f64 + 1e-6,
            ];
            assert!(
                chain.is_sorted(),
                "{} {key:?} {table:?}: {rank:?}",
                model.name()
            );
            assert_eq!(model.guesses().take(50).collect::<HashSet<_>>().len(), 50);
        }
    }
}

#[test]
fn bad_input_is_refused() {
    let table = KeyTable::from_rows([[1, 2]]).unwrap();
    assert!(
        models(&table)
            .iter()
            .all(|model| model.estimate_rank(&[1]).is_err())
    );
    assert!(best_model(&table, Some(&[0, 1])).is_err());
    assert!(IndependentModel::from_weights(vec![]).is_err());
    for pairs in [
        vec![],
        vec![(0, 0.0)],
        vec![(0, f64::NAN)],
        vec![(0, 1.0), (1, -1.0)],
    ] {
        assert!(IndependentModel::from_weights(vec![pairs]).is_err());
    }
    for covariance in [
        &[1.0][..],
        &[1.0; 4],
        &[1.0, 0.5, 0.0, 1.0],
        &[-1.0, 0.0, 0.0, 1.0],
        &[f64::NAN; 4],
    ] {
        assert!(GaussianModel::new(&[0.0; 2], covariance).is_err());
    }
    assert!(GaussianModel::new(&[1e300], &[1.0]).is_err());
    assert!(
        GaussianModel::new(&[0.0], &[1.0])
            .unwrap()
            .with_bounds(&[(1, 0)])
            .is_err()
    );
}

fn models(table: &KeyTable) -> [Box<dyn GuessOrder>; 3] {
    [
        Box::new(IndependentModel::fit(table).unwrap()),
        Box::new(ChowLiuModel::fit(table).unwrap()),
        Box::new(GaussianModel::fit(table).unwrap()),
    ]
}

/// Rounded bell-shaped values that share one of three factors.
fn factor_rows(rng: &mut ChaCha8Rng, rows: usize, columns: usize, spread: f64) -> Vec<Vec<i64>> {
    let mut bell = || (0..12).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
    let row = |_| {
        let factors = [(); 3].map(|()| bell());
        (0..columns)
            .map(|i| {
                (spread * (factors[i % 3] + 0.6 * bell()) + 0.11 * (i % 5) as f64).round() as i64
            })
            .collect()
    };
    (0..rows).map(row).collect()
}

fn cube(low: i64, high: i64, length: usize) -> Vec<Vec<i64>> {
    (0..length).fold(vec![vec![]], |keys, _| {
        keys.iter()
            .flat_map(|key| (low..=high).map(move |value| [key, &[value][..]].concat()))
            .collect()
    })
}

#[test]
fn an_exhaustive_search_covers_each_columns_range() {
    let table = KeyTable::from_rows([[1, 5], [2, 5], [-1, 5]]).unwrap();
    let model = best_model(&table, None).unwrap();
    let bits = [-2, -1, 0, 2, 3].map(|first| model.exhaustive_bits(&[first, 5]));
    assert_eq!(bits, [None, Some(2.0), Some(2.0), Some(2.0), None]);
}

//! Intervals against their definitions, and error rates against a sweep of every threshold.
#![cfg(test)]

use bkg_metrics::{Direction, Rate, Scores};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn clopper_pearson_leaves_a_fortieth_in_each_tail(count in 0..60_u64, others in 1..60_u64) {
        let trials = count + others;
        let mass = |k: u64, p: f64| {
            let ways: f64 = (0..k).map(|i| (trials - i) as f64 / (i + 1) as f64).product();
            ways * p.powi(k as i32) * (1.0 - p).powi((trials - k) as i32)
        };
        let rate = Rate::new(count, trials).unwrap();
        prop_assert!(((0..=count).map(|k| mass(k, rate.high)).sum::<f64>() - 0.025).abs() < 1e-9);
        let upper_tail = if count == 0 { 1.0 } else { 0.025 };
        prop_assert!(((count..=trials).map(|k| mass(k, rate.low)).sum::<f64>() - upper_tail).abs() < 1e-9);
    }

    #[test]
    fn rates_agree_with_a_sweep(
        genuine in vec(-6..4, 1..25),
        impostor in vec(-3..7, 1..25),
        similarity: bool,
        most in 0.0..1.0,
        points in 0..9_usize,
    ) {
        let (direction, sign) = if similarity { (Direction::Similarity, -1.0) } else { (Direction::Distance, 1.0) };
        let as_scores = |distances: &[i32]| distances.iter().map(|&d| sign * f64::from(d)).collect();
        let scores = Scores::new(as_scores(&genuine), as_scores(&impostor), direction).unwrap();
        let (g, i) = (genuine.len(), impostor.len());
        let mut sweep: Vec<_> = (-7..8)
            .map(|limit| (impostor.iter().filter(|&&d| d <= limit).count(), genuine.iter().filter(|&&d| d > limit).count()))
            .collect();
        sweep.dedup();
        let shares = |&(fm, fnm): &(usize, usize)| (fm as f64 / i as f64, fnm as f64 / g as f64);

        let (fmr, fnmr) = shares(sweep.iter().min_by_key(|(fm, fnm)| ((fm * g).abs_diff(fnm * i), fm * g + fnm * i)).unwrap());
        let eer = scores.eer();
        prop_assert_eq!((eer.rate, eer.fmr.value, eer.fnmr.value), ((fmr + fnmr) / 2.0, fmr, fnmr));
        let applied = scores.at(eer.threshold);
        prop_assert_eq!((applied.fmr, applied.fnmr), (eer.fmr, eer.fnmr));

        let curve: Vec<_> = sweep.iter().map(shares).collect();
        let point = scores.fnmr_at_fmr(most).unwrap();
        prop_assert_eq!(Some(&(point.fmr.value, point.fnmr.value)), curve.iter().rfind(|point| point.0 <= most));

        let det = |points| scores.det(points).iter().map(|point| (point.fmr, point.fnmr)).collect::<Vec<_>>();
        prop_assert_eq!(&det(usize::MAX), &curve);
        let thinned = det(points);
        prop_assert!(thinned.len() <= points && thinned.iter().all(|point| curve.contains(point)));
        prop_assert!(points < 2 || (thinned.first(), thinned.last()) == (curve.first(), curve.last()));
    }
}

#[test]
fn separated_classes_give_zero_and_equal_scores_a_half() {
    let scores = |genuine: f64, impostor: f64| {
        Scores::new(vec![genuine; 3], vec![impostor; 5], Direction::Similarity).unwrap()
    };
    assert_eq!(scores(2.0, 1.0).eer().rate, 0.0);
    assert_eq!(scores(0.0, -0.0).eer().rate, 0.5);
    let largest = f64::MAX.next_down();
    assert!(
        scores(largest, -largest)
            .det(9)
            .iter()
            .all(|point| point.threshold.is_finite())
    );
}

/// The Poisson limits for 10 events are 4.7954 and 18.3904.
#[test]
fn intervals_hold_up_for_huge_counts() {
    for trials in [1 << 29, 1 << 31, u64::MAX] {
        let rate = Rate::new(10, trials).unwrap();
        assert!(
            (rate.low * trials as f64 - 4.7954).abs() < 1e-3
                && (rate.high * trials as f64 - 18.3904).abs() < 1e-3
        );
    }
    let [exact, normal] = [100_000, 100_001].map(|count| Rate::new(count, 1_000_000).unwrap());
    assert!(
        (normal.high - exact.high - 1e-6).abs() < 1e-6
            && (normal.low - exact.low - 1e-6).abs() < 1e-6
    );
    assert_eq!(Rate::new(u64::MAX, u64::MAX).unwrap().high, 1.0);
}

/// Subjects who always or never fail are worth one trial each.
#[test]
fn repeating_a_subjects_outcome_adds_no_certainty() {
    for failing in [0, 10] {
        let subjects: Vec<_> = (0..40)
            .map(|subject| (if subject < failing { 50 } else { 0 }, 50))
            .collect();
        let rate = Rate::over_subjects(&subjects, 1).unwrap();
        let once = Rate::new(failing, 40).unwrap();
        assert_eq!((rate.count, rate.trials), (failing * 50, 2000));
        assert!(
            (rate.low - once.low).abs() < 0.01 && (rate.high - once.high).abs() < 0.01,
            "{rate:?}"
        );
    }
}

#[test]
fn resampling_is_never_narrower_than_the_binomial() {
    let rate = Rate::over_subjects(&[(1, 2); 200], 1).unwrap();
    let pooled = Rate::new(200, 400).unwrap();
    assert_eq!(rate, pooled);
}

#[test]
fn small_rates_keep_two_digits() {
    assert_eq!(
        Rate::new(10, 1_000_000).unwrap().to_string(),
        "0.0010% (0.0005 to 0.0018)"
    );
    assert_eq!(
        Rate::new(0, 1_002_003).unwrap().to_string(),
        "0 of 1,002,003 (under 0.00037%)"
    );
}

#[test]
fn bad_input_is_refused() {
    assert!(Rate::new(0, 0).is_err() && Rate::new(2, 1).is_err());
    for subjects in [
        &[][..],
        &[(0, 0)],
        &[(2, 1), (0, 5)],
        &[(0, u64::MAX), (0, 2)],
    ] {
        assert!(Rate::over_subjects(subjects, 0).is_err());
    }
    for scores in [vec![], vec![f64::NAN], vec![f64::INFINITY], vec![f64::MIN]] {
        assert!(Scores::new(vec![1.0], scores, Direction::Distance).is_err());
    }
    assert!(
        Scores::new(vec![1.0], vec![2.0], Direction::Distance)
            .unwrap()
            .fnmr_at_fmr(f64::NAN)
            .is_err()
    );
}

#[test]
fn the_quick_eer_equals_the_one_from_sorting_every_score() {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    // From all scores tied to nearly none, and from equal classes to separated ones.
    for (levels, overlap) in [1, 7, 300, 1 << 30]
        .into_iter()
        .flat_map(|l| [0.0, 0.4, 0.9, 2.0].map(|o| (l, o)))
    {
        let mut scores = |count, shift: f64| -> Vec<f64> {
            (0..count)
                .map(|_| {
                    f64::from(rng.random_range(0..levels)) + (shift * f64::from(levels)).round()
                })
                .collect()
        };
        let (genuine, impostor) = (scores(9_000, overlap), scores(30_000, 0.0));
        for direction in [Direction::Similarity, Direction::Distance] {
            let sorted = Scores::new(genuine.clone(), impostor.clone(), direction)
                .unwrap()
                .eer();
            assert_eq!(
                bkg_metrics::equal_error_rate(&genuine, &impostor, direction).unwrap(),
                sorted
            );
        }
    }
}

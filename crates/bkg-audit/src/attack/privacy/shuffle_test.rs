use rand::seq::SliceRandom;

use bkg_corpus::Seed;

/// One fold's square matrix: row i, column j is the loss if template i belonged to subject j.
pub(crate) type Losses = Vec<Vec<f64>>;

const SHUFFLES: usize = 9_999;
const MIN_SUBJECTS: usize = 20;

/// The one-sided p-value of the true pairing's total loss among shuffles within folds, or `None`
/// with under 20 subjects or under 10,000 distinct shuffles.
pub(crate) fn shuffle_test(folds: &[Losses], seed: Seed) -> Option<f64> {
    let sizes = || folds.iter().map(Vec::len);
    let distinct = sizes()
        .flat_map(|size| 1..=size)
        .fold(1, usize::saturating_mul);
    if sizes().sum::<usize>() < MIN_SUBJECTS || distinct <= SHUFFLES {
        return None;
    }
    let total = |owners: &[Vec<usize>]| -> f64 {
        let pairs = folds.iter().flatten().zip(owners.iter().flatten());
        pairs.map(|(row, &owner)| row[owner]).sum()
    };
    let mut owners: Vec<Vec<usize>> = sizes().map(|size| (0..size).collect()).collect();
    let observed = total(&owners);
    // A tie, to within rounding, counts against the attack.
    let bar = observed + 1e-9 * observed.abs();
    let rng = &mut seed.rng();
    let beaten = (0..SHUFFLES).filter(|_| {
        owners.iter_mut().for_each(|fold| fold.shuffle(rng));
        total(&owners) > bar
    });
    Some((1 + SHUFFLES - beaten.count()) as f64 / (1 + SHUFFLES) as f64)
}

/// Holm's correction: the k-th smallest of m p-values is multiplied by m − k + 1, and none falls
/// below a smaller one's result.
pub(crate) fn holm(p_values: &[Option<f64>]) -> Vec<Option<f64>> {
    let mut sorted: Vec<f64> = p_values.iter().copied().flatten().collect();
    sorted.sort_by(f64::total_cmp);
    let corrected = |p: f64| {
        let up_to = sorted.iter().enumerate().filter(|&(_, &other)| other <= p);
        let scaled = up_to.map(|(rank, other)| other * (sorted.len() - rank) as f64);
        scaled.fold(0.0, f64::max).min(1.0)
    };
    p_values.iter().map(|p| p.map(corrected)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folds(count: usize, size: usize, loss: impl Fn(usize, usize) -> f64) -> Vec<Losses> {
        let row = |i| (0..size).map(|j| loss(i, j)).collect();
        vec![(0..size).map(row).collect(); count]
    }

    #[test]
    fn a_perfect_attack_gets_the_least_p_value() {
        let perfect = folds(10, 4, |i, j| f64::from(i != j));
        assert_eq!(shuffle_test(&perfect, Seed::new(0)), Some(1e-4));
    }

    #[test]
    fn a_loss_that_ignores_the_pairing_gets_one() {
        let blind = folds(10, 4, |i, j| 0.1 * i as f64 + 0.7 * j as f64);
        assert_eq!(shuffle_test(&blind, Seed::new(0)), Some(1.0));
    }

    /// 19 subjects are too few, and ten folds of two have only 1,024 shuffles.
    #[test]
    fn small_corpora_are_not_tested() {
        for (count, size) in [(1, 19), (10, 2)] {
            let perfect = folds(count, size, |i, j| f64::from(i != j));
            assert_eq!(shuffle_test(&perfect, Seed::new(0)), None);
        }
    }

    /// Sorted: 0.125 · 3, then 0.15625 · 2 raised to 0.375, then 0.5 · 1.
    #[test]
    fn holm_steps_down_and_stays_monotone() {
        let corrected = holm(&[Some(0.5), None, Some(0.125), Some(0.15625)]);
        assert_eq!(corrected, [Some(0.5), None, Some(0.375), Some(0.375)]);
    }
}

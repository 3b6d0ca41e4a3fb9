//! The plain twin of `AppendixB`. The benchmarks time it too.

use std::collections::BTreeSet;

use bkg_metrics::{entropy, mutual_information, mutual_information_with_pair};

/// The paper's formulas, term by term. Columns and target are held in search order.
pub(crate) struct Plain {
    pub(crate) order: Vec<usize>,
    columns: Vec<Vec<i64>>,
    pub(crate) target: Vec<i64>,
}

impl Plain {
    pub(crate) fn new(rows: &[Vec<i64>], target: &[i64]) -> Self {
        let columns: Vec<Vec<_>> = (0..target.len())
            .map(|i| rows.iter().map(|row| row[i]).collect())
            .collect();
        let h = |i: usize| entropy(&columns[i]).unwrap();
        let measure = |i: usize| -> f64 {
            if h(i) == 0.0 {
                return f64::INFINITY;
            }
            let term = |j: usize| {
                (1.0 + h(j) / h(i))
                    .powf(1.0 + mutual_information(&columns[i], &columns[j]).unwrap())
            };
            let sum: f64 = (0..target.len()).filter(|&j| j != i).map(term).sum();
            format!("{sum:.9e}").parse().unwrap()
        };
        let mut order: Vec<_> = (0..target.len()).collect();
        order.sort_by(|&a, &b| measure(b).total_cmp(&measure(a)));
        Self {
            columns: order.iter().map(|&i| columns[i].clone()).collect(),
            target: order.iter().map(|&i| target[i]).collect(),
            order,
        }
    }

    /// The next feature's values and their probabilities, given the values fixed so far.
    pub(crate) fn options(&self, fixed: &[i64]) -> Vec<(i64, f64)> {
        let (i, columns) = (fixed.len(), &self.columns);
        let values: BTreeSet<_> = columns[i].iter().copied().chain([self.target[i]]).collect();
        let mut options: Vec<_> = values.into_iter().map(|value| (value, 0.0)).collect();
        let add = |options: &mut [(i64, f64)], weight: f64, seen: &[i64]| {
            for (value, sum) in options {
                *sum +=
                    weight * seen.iter().filter(|&x| x == value).count() as f64 / seen.len() as f64;
            }
        };
        for (h, j) in (0..i).flat_map(|h| (0..i).map(move |j| (h, j))) {
            let meets = |&row: &usize| columns[h][row] == fixed[h] && columns[j][row] == fixed[j];
            let seen: Vec<_> = (0..columns[i].len())
                .filter(meets)
                .map(|row| columns[i][row])
                .collect();
            let weight =
                mutual_information_with_pair(&columns[i], &columns[h], &columns[j]).unwrap();
            if !seen.is_empty() && weight >= 1e-9 {
                add(&mut options, weight, &seen);
            }
        }
        if options.iter().all(|option| option.1 == 0.0) {
            add(&mut options, 1.0, &columns[i]);
        }
        let total: f64 = options.iter().map(|option| option.1).sum();
        options
            .into_iter()
            .map(|(value, weight)| (value, weight / total))
            .collect()
    }

    /// log2 of the target's mean place in the search, at δ = 0.
    pub(crate) fn estimate(&self) -> f64 {
        let mut skipped = 0.0;
        for (depth, &own) in self.target.iter().enumerate() {
            let options = self.options(&self.target[..depth]);
            let p = options.iter().find(|option| option.0 == own).unwrap().1;
            let ahead = options.iter().filter(|option| option.1 > p + 1e-9).count();
            let level = options.iter().filter(|option| option.1 >= p - 1e-9).count();
            skipped = skipped * options.len() as f64 + (ahead + level - 1) as f64 / 2.0;
        }
        (skipped + 1.0).log2()
    }
}

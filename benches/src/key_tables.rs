//! Mutual information and Appendix B, on simulated tables of key elements.

#[allow(dead_code, clippy::unwrap_used, reason = "it is test code")]
#[path = "plain_appendix_b.rs"] // A link to the twin in bkg-metrics' tests, so that it is packaged.
mod plain;

use bkg_core::Cause;
use bkg_metrics::{AppendixB, KeyTable};
use rand::RngExt;
use rand_distr::StandardNormal;

use self::plain::Plain;
use crate::{Suite, seeded};

const FEATURES: usize = 69;
const MATRIX_ROWS: usize = 1000;
const SUBJECTS: usize = 40;

pub(crate) fn add_to(suite: &mut Suite) {
    let rows = keys(MATRIX_ROWS);
    suite.share("keys", rows.clone());
    suite.add(
        "information/bkg",
        FEATURES * (FEATURES - 1) / 2,
        move || {
            Ok(KeyTable::from_rows(&rows)?
                .mutual_information_matrix()?
                .concat())
        },
    );

    let rows = keys(SUBJECTS);
    suite.add("appendix-b/bkg", SUBJECTS, move || {
        each_left_out(&rows, |population, target| {
            Ok(AppendixB::fit(&KeyTable::from_rows(population)?)?.estimate(target, 0.0)?)
        })
    });
    let rows = keys(SUBJECTS);
    suite.add("appendix-b/plain", SUBJECTS, move || {
        each_left_out(&rows, |population, target| {
            Ok(Plain::new(population, target).estimate())
        })
    });
}

fn each_left_out(
    rows: &[Vec<i64>],
    estimate: impl Fn(&[Vec<i64>], &[i64]) -> Result<f64, Cause>,
) -> Result<Vec<f64>, Cause> {
    let without = |subject: usize| [&rows[..subject], &rows[subject + 1..]].concat();
    (0..rows.len())
        .map(|subject| estimate(&without(subject), &rows[subject]))
        .collect()
}

/// Each column takes a few values, and leans on one of five shared factors.
fn keys(count: usize) -> Vec<Vec<i64>> {
    let mut rng = seeded();
    let mut normal = || rng.sample::<f64, _>(StandardNormal);
    let row = |_| {
        let factors = [(); 5].map(|()| normal());
        let element = |column: usize| {
            let spread = 0.4 + (column % 7) as f64 / 10.0;
            (spread * (factors[column % 5] + normal())).round() as i64
        };
        (0..FEATURES).map(element).collect()
    };
    (0..count).map(row).collect()
}

//! Times the heavy measures on simulated key tables.

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use bkg_metrics::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let dense = keys(&mut rng, 2001, 69, 1);
    let half = keys(&mut rng, 2001, 69, 2);
    let wide = keys(&mut rng, 2001, 512, 1);

    let table = KeyTable::from_rows(&dense[..1000])?;
    time("MI matrix, 1,000 x 69", 50, || {
        table.mutual_information_matrix()
    })?;
    for (name, rows) in [("69, half constant", &half), ("69", &dense), ("512", &wide)] {
        let (target, table) = (&rows[0], KeyTable::from_rows(&rows[1..])?);
        if target.len() <= AppendixB::MAX_VARYING_FEATURES {
            time(&format!("Appendix B, 2,000 x {name}"), 9, || {
                AppendixB::fit(&table)?.estimate(target, 0.0)
            })?;
        }
        time(&format!("best model and rank, 2,000 x {name}"), 5, || {
            best_model(&table, None)?.estimate_rank(target)
        })?;
    }

    let table = KeyTable::from_rows(&dense[1..])?;
    let models: [&dyn GuessOrder; 3] = [
        &IndependentModel::fit(&table)?,
        &ChowLiuModel::fit(&table)?,
        &GaussianModel::fit(&table)?,
    ];
    for model in models {
        time(&format!("{} rank", model.name()), 9, || {
            model.estimate_rank(&dense[0])
        })?;
        time(&format!("{} 2^20 guesses", model.name()), 1, || {
            Ok(model.guesses().take(1 << 20).count())
        })?;
    }
    let around = |&centre: &i64| {
        (-8..=8_i64)
            .map(|step| (centre + step, (-1.3 * step.abs() as f64).exp()))
            .collect()
    };
    time("from_weights and rank", 9, || {
        IndependentModel::from_weights(dense[1].iter().map(around).collect())?
            .estimate_rank(&dense[0])
    })?;

    let scores: Vec<f64> = (0..10_000_000).map(|_| rng.random()).collect();
    time("EER and DET of ten million scores", 1, || {
        let (genuine, impostor) = scores.split_at(1_000_000);
        let scores = Scores::new(genuine.to_vec(), impostor.to_vec(), Direction::Similarity)?;
        Ok((scores.eer(), scores.det(500)))
    })
}

/// Every `stride`th column varies over a few values, driven by one of five shared factors.
fn keys(rng: &mut ChaCha8Rng, rows: usize, columns: usize, stride: usize) -> Vec<Vec<i64>> {
    let mut bell = || (0..4).map(|_| rng.random::<f64>() - 0.5).sum::<f64>();
    let row = |_| {
        let factors = [(); 5].map(|()| bell());
        let spread = |i: usize| {
            if i.is_multiple_of(stride) {
                0.3 + (i % 7) as f64 / 8.0
            } else {
                0.0
            }
        };
        (0..columns)
            .map(|i| (spread(i) * (factors[i % 5] + bell())).round() as i64)
            .collect()
    };
    (0..rows).map(row).collect()
}

/// Prints the fastest of `runs` runs.
fn time<T>(
    name: &str,
    runs: u32,
    work: impl Fn() -> Result<T>,
) -> Result<(), Box<dyn std::error::Error>> {
    let mut least = f64::INFINITY;
    for _ in 0..runs {
        let start = Instant::now();
        black_box(work()?);
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(writeln!(
        std::io::stdout(),
        "{name:48}{:10.2} ms",
        least * 1e3
    )?)
}

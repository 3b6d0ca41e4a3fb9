//! The equal error rate of a million simulated scores, unsorted.

use bkg_core::Cause;
use bkg_metrics::{Direction, equal_error_rate};
use rand_distr::{Distribution, Normal};

use crate::{Suite, seeded};

const GENUINE: usize = 100_000;
const IMPOSTOR: usize = 900_000;

pub(crate) fn add_to(suite: &mut Suite) -> Result<(), Cause> {
    let rng = &mut seeded();
    let genuine: Vec<f64> = Normal::new(3.0, 1.0)?
        .sample_iter(&mut *rng)
        .take(GENUINE)
        .collect();
    let impostor: Vec<f64> = Normal::new(0.0, 1.0)?
        .sample_iter(rng)
        .take(IMPOSTOR)
        .collect();
    suite.share("genuine", genuine.clone());
    suite.share("impostor", impostor.clone());
    suite.add("eer/bkg", GENUINE + IMPOSTOR, move || {
        Ok(vec![
            equal_error_rate(&genuine, &impostor, Direction::Similarity)?.rate,
        ])
    });
    Ok(())
}

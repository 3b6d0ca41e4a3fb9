//! What two keys cost an attacker who knows a table of other people's keys.

use bkg_metrics::{AppendixB, KeyTable, MetricsError, best_model};

fn main() -> Result<(), MetricsError> {
    // Made-up keys in which the second and third elements follow the first.
    let population = KeyTable::from_rows((0..200).map(|n: i64| {
        let first = (n * n) % 7 / 2;
        [first, 2 * first + n % 2, 9 - first, i64::from(n % 5 == 0)]
    }))?;
    println!(
        "standard entropy: {:.1} bits",
        population.standard_entropy()
    );

    let (depth_first, best_first) = (AppendixB::fit(&population)?, best_model(&population, None)?);
    for key in [[0, 0, 9, 0], [2, 1, 8, 1]] {
        println!(
            "{key:?}: Guessing Distance {:.1} bits, best-first {:.1} bits under the {} model",
            depth_first.estimate(&key, 0.0)?,
            best_first.estimate_rank(&key)?.bits,
            best_first.name(),
        );
    }
    Ok(())
}

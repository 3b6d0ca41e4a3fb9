//! The biometric hash, and its break: other people's samples, under the target's template, say
//! which keys are likely.

use bkg_audit::{Simulation, simulate_pen};
use bkg_core::{Cause, Fit, KeyElements};
use bkg_features::FeatureSet;
use bkg_metrics::{KeyTable, best_model, search};
use bkg_schemes::published::BiometricHashSettings;

fn main() -> Result<(), Cause> {
    let subjects = simulate_pen(Simulation::default())?
        .samples(None)?
        .feature_vectors(FeatureSet::Vielhauer69)?;
    let (targets, population) = subjects.split_at(8);
    let scheme = BiometricHashSettings.fit(&population.iter().collect::<Vec<_>>(), 1.5)?;

    for target in targets {
        let template = scheme.interval_matrix(&target.genuine[..10])?;
        let key = scheme.elements(&target.genuine[0], &template)?;

        // The attacker has the template and the population, and nothing else of the target's.
        let samples = population.iter().flat_map(|other| &other.genuine);
        let keys = samples.map(|sample| scheme.elements(sample, &template));
        let owners: Vec<usize> = population
            .iter()
            .enumerate()
            .flat_map(|(n, other)| vec![n; other.genuine.len()])
            .collect();
        let guesses = best_model(
            &KeyTable::from_rows(keys.collect::<Result<Vec<_>, _>>()?)?,
            Some(&owners),
        )?;

        match search(&*guesses, &key, 100_000) {
            Some(place) => println!("{}: found at guess {place}", target.id),
            None => println!("{}: not among the first 100,000 guesses", target.id),
        }
    }
    Ok(())
}

//! The heavy steps of fitting and checking a grid lock, on simulated people.

use bkg_core::{Cause, FeatureVector, Subject};
use bkg_schemes::GridSettings;
use bkg_schemes::analysis::nearest_pairs;
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::{Suite, seeded};

const PEOPLE: usize = 10_000;
const DIRECTIONS: usize = 56;
const NEAREST: usize = 200_000;
const TRAINEES: usize = 100;
const SAMPLES: usize = 10;
const FEATURES: usize = 512;
const CAUSES: usize = 8;

pub(crate) fn add_to(suite: &mut Suite) -> Result<(), Cause> {
    let mut rng = seeded();
    let mut normal = |rows: usize, len: usize| -> Vec<Vec<f64>> {
        let row = |_| (0..len).map(|_| rng.sample(StandardNormal)).collect();
        (0..rows).map(row).collect()
    };
    let (owners, probes) = (normal(PEOPLE, DIRECTIONS), normal(PEOPLE, DIRECTIONS));
    suite.share("owners", owners.clone());
    suite.share("probes", probes.clone());
    suite.share("nearest", NEAREST);
    suite.add("nearest-impostors/bkg", PEOPLE * (PEOPLE - 1), move || {
        let pairs = nearest_pairs(&owners, &probes, NEAREST, |owner, probe| owner != probe);
        Ok(pairs.into_iter().map(|pair| pair.0).collect())
    });

    // People differ in a few hidden causes, which a projection should find.
    let (causes, loadings) = (normal(TRAINEES, CAUSES), normal(FEATURES, CAUSES));
    let mut readings = normal(TRAINEES * SAMPLES, FEATURES);
    for (row, reading) in readings.iter_mut().enumerate() {
        for (value, loading) in reading.iter_mut().zip(&loadings) {
            *value += loading
                .iter()
                .zip(&causes[row / SAMPLES])
                .map(|(a, b)| a * b / 3.0)
                .sum::<f64>();
        }
    }
    let subject = |(number, own): (usize, &[Vec<f64>])| {
        let own = own
            .iter()
            .map(|values| FeatureVector::new("simulated", values.iter().copied()).map(Into::into));
        Ok(Subject::new(
            number.to_string(),
            own.collect::<Result<_, _>>()?,
        ))
    };
    let subjects = readings
        .chunks(SAMPLES)
        .enumerate()
        .map(subject)
        .collect::<Result<Vec<_>, Cause>>()?;
    suite.share("causes", causes);
    suite.share("readings", readings);
    let settings = GridSettings {
        enrolment_samples: SAMPLES / 2,
        ..GridSettings::default()
    };
    suite.add("projection/bkg", TRAINEES, move || {
        Ok(
            settings.directions(&subjects.iter().collect::<Vec<_>>(), DIRECTIONS)?[..CAUSES]
                .concat(),
        )
    });
    Ok(())
}

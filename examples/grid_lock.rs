//! A key from handwriting and a password.

use bkg_audit::{Simulation, simulate_pen};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{Cause, Enroll, GridTemplate, KeyGen, Template};
use bkg_features::FeatureSet;
use bkg_schemes::{GridLock, Lock, Secret};
use rand::rngs::SysRng;

fn main() -> Result<(), Cause> {
    // An application gets a reading with `FeatureSet::Motion.reading(&PenSample::new(strokes)?)?`.
    let corpus = simulate_pen(Simulation {
        subjects: 2,
        samples: 12,
        seed: 0,
    })?;
    let writers = corpus.samples(None)?.feature_vectors(FeatureSet::Motion)?;
    let (owner, stranger) = (&writers[0].genuine, &writers[1].genuine);

    let lock = GridLock::pen()?.with_secret(Secret::password("correct horse")?);
    let enrolled = lock.enroll(&owner[..10], &mut UnwrapErr(SysRng))?;
    let stored = enrolled.template.to_bytes()?;

    let template = GridTemplate::from_bytes(&stored)?;
    let opened = lock.open(&owner[10], &template, || false)?;
    assert_eq!(opened.key, enrolled.key);
    println!(
        "The simulated owner got the key, with {:.3}% of the budget.",
        100.0 * opened.budget_used
    );
    println!(
        "A stranger who knows the password got {:?}.",
        lock.key_gen(&stranger[0], &template)
    );
    Ok(())
}

//! A key from handwriting and a password.

use bkg::{Sample, Secret};
use bkg_audit::{Samples, Simulation, simulate_pen};
use bkg_core::Cause;

fn main() -> Result<(), Cause> {
    // An application gets a sample with `Sample::pen(strokes)?`.
    let corpus = simulate_pen(Simulation {
        subjects: 2,
        samples: 12,
        seed: 0,
    })?;
    let Samples::Pen(writers) = corpus.samples(None)? else {
        return Err("the pen simulator gives pen samples".into());
    };
    let [owner, stranger] =
        [0, 1].map(|n| Vec::from_iter(writers[n].genuine.iter().cloned().map(Sample::from)));

    let secret = Secret::password("correct horse")?;
    let enrolled = bkg::enroll(&owner[..10], &secret)?;
    println!("{}", enrolled.advice.join("\n"));

    let opened = bkg::key_gen(&enrolled.template, &owner[10..], &secret)?;
    assert_eq!(opened.key, enrolled.key);
    println!(
        "The simulated owner got the key, with {:.3}% of the budget.",
        100.0 * opened.budget_used
    );
    let refused = bkg::key_gen(&enrolled.template, &stranger[..1], &secret);
    println!("A stranger who knows the password got {refused:?}.");
    Ok(())
}

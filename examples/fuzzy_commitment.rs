//! The iris fuzzy commitment, and its break: a leaked key gives the iris, and so every other key.

use bkg_audit::{Samples, Simulation, simulate_iris};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{Cause, Decoding, Enroll, KeyGen};
use bkg_schemes::published::FuzzyCommitment;
use rand::rngs::SysRng;

fn main() -> Result<(), Cause> {
    let corpus = simulate_iris(Simulation {
        subjects: 2,
        samples: 3,
        seed: 0,
    })?;
    let Samples::Bits(eyes) = corpus.samples(None)? else {
        return Err("the iris simulator gives bit strings".into());
    };
    let (codes, rng) = (&eyes[0].genuine, &mut UnwrapErr(SysRng));
    let scheme = FuzzyCommitment::new(Decoding::Hard);
    let (shop, bank) = (
        scheme.enroll(&codes[..1], rng)?,
        scheme.enroll(&codes[1..2], rng)?,
    );
    assert_eq!(scheme.key_gen(&codes[2], &shop.template)?, shop.key);

    let stolen = FuzzyCommitment::recover_code(&shop.template, &shop.key).ok_or("not its key")?;
    assert_eq!(stolen.bytes(), codes[0].bytes());
    assert_eq!(scheme.key_gen(&stolen, &bank.template)?, bank.key);
    println!(
        "The shop's leaked key gave the exact (simulated) iris code, and that gave the bank's key."
    );
    Ok(())
}

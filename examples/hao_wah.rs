//! Hao and Wah's signing key, and its break: the shapes in the template give back the dynamics.

use bkg_audit::{AuditOptions, Samples, Simulation, quiet, simulate_pen};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{Cause, Enroll, Fit, KeyGen};
use bkg_schemes::published::{HaoWahSettings, public_key_pem};
use rand::rngs::SysRng;

fn main() -> Result<(), Cause> {
    let corpus = simulate_pen(Simulation {
        subjects: 24,
        ..Simulation::default()
    })?;
    let Samples::Pen(writers) = corpus.samples(None)? else {
        return Err("the pen simulator gives pen samples".into());
    };
    let scheme = HaoWahSettings::default().fit(&writers[1..].iter().collect::<Vec<_>>(), 8.0)?;
    let (enrolment, later) = writers[0].genuine.split_at(10);
    let template = scheme.enroll(enrolment, &mut UnwrapErr(SysRng))?.template;

    let key = later
        .iter()
        .find_map(|sample| scheme.key_gen(sample, &template).ok());
    let signature = key.ok_or("no later sample matched")?.sign(b"I agree")?;
    println!(
        "A signature of {} bytes, which this key verifies:\n{}",
        signature.len(),
        public_key_pem(&template)?
    );

    let options = AuditOptions {
        schemes: vec!["hao-wah".into()],
        ..AuditOptions::default()
    };
    let report = &options.audit(&corpus, &quiet)?.schemes[0];
    for attack in ["shape-forgery", "shape-forgery-control"] {
        let share = 100.0 * report.attacks[attack].first_guess;
        println!("On simulated writers, {attack} finds {share:.0}% of keys at the first guess.");
    }
    Ok(())
}

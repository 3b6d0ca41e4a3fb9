//! Encrypts a file with age under a key from handwriting. Then it enrols again, with newer samples
//! and a new password, and the file still opens.

use std::fs;

use age::x25519::Identity;
use bech32::{Bech32, Hrp};
use bkg::{EnrollOptions, Key, Replacing, Sample, Secret};
use bkg_audit::{Samples, Simulation, simulate_pen};
use bkg_core::Cause;
use zeroize::Zeroizing;

fn main() -> Result<(), Cause> {
    let corpus = simulate_pen(Simulation {
        subjects: 2,
        samples: 24,
        seed: 0,
    })?;
    let Samples::Pen(writers) = corpus.samples(None)? else {
        return Err("the pen simulator gives pen samples".into());
    };
    let samples: Vec<Sample> = writers[0]
        .genuine
        .iter()
        .cloned()
        .map(Sample::from)
        .collect();
    let (last_year, this_year) = samples.split_at(12);
    let (old, new) = (
        Secret::password("old password")?,
        Secret::password("new password")?,
    );
    let folder = tempfile::tempdir()?;
    let (template_file, diary_file) = (
        folder.path().join("me.bkg"),
        folder.path().join("diary.age"),
    );

    let enrolled = bkg::enroll(&last_year[..10], &old)?;
    bkg::store(&template_file, &enrolled.template, Replacing::Nothing)?;
    fs::write(
        &diary_file,
        age::encrypt(&identity(&enrolled.key)?.to_public(), b"Dear diary")?,
    )?;

    // A year on: get the key once more, and bind it.
    let stored = fs::read(&template_file)?;
    let key = bkg::key_gen(&stored, &last_year[10..], &old)?.key;
    let bound = EnrollOptions::default()
        .key(key)
        .enroll(&this_year[..10], &new)?;
    bkg::store(
        &template_file,
        &bound.template,
        Replacing::Predecessor(&stored),
    )?;

    let key = bkg::key_gen(&fs::read(&template_file)?, &this_year[10..], &new)?.key;
    let diary = age::decrypt(&identity(&key)?, &fs::read(&diary_file)?)?;
    assert_eq!(diary, b"Dear diary");
    println!("The file opened with the new password and a new (simulated) sample.");
    Ok(())
}

/// A subkey is 32 uniform bytes, which is what an age identity is.
fn identity(key: &Key) -> Result<Identity, Cause> {
    let text = Zeroizing::new(bech32::encode_upper::<Bech32>(
        Hrp::parse("age-secret-key-")?,
        bkg::derive(key, "diary")?.expose_secret(),
    )?);
    Ok(text.parse::<Identity>()?)
}

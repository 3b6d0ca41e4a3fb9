//! Encrypts a file with age under a key from handwriting. Then it enrols again, with newer samples
//! and a new password, and the file still opens.

use std::fs;

use age::x25519::Identity;
use bech32::{Bech32, Hrp};
use bkg_audit::{Simulation, simulate_pen};
use bkg_core::rand_core::UnwrapErr;
use bkg_core::{Cause, Enroll, FeatureVector, GridTemplate, Key, KeyGen, Template};
use bkg_features::FeatureSet;
use bkg_schemes::{GridLock, Lock, Secret};
use rand::rngs::SysRng;
use zeroize::Zeroizing;

fn main() -> Result<(), Cause> {
    let corpus = simulate_pen(Simulation {
        subjects: 2,
        samples: 24,
        seed: 0,
    })?;
    let samples = corpus
        .samples(None)?
        .feature_vectors(FeatureSet::Motion)?
        .remove(0)
        .genuine;
    let (last_year, this_year) = samples.split_at(12);
    let (folder, rng) = (tempfile::tempdir()?, &mut UnwrapErr(SysRng));
    let (template_file, diary_file) = (
        folder.path().join("me.bkg"),
        folder.path().join("diary.age"),
    );

    let lock = GridLock::pen()?.with_secret(Secret::password("old password")?);
    let enrolled = lock.enroll(&last_year[..10], rng)?;
    fs::write(&template_file, enrolled.template.to_bytes()?)?;
    fs::write(
        &diary_file,
        age::encrypt(&identity(&enrolled.key)?.to_public(), b"Dear diary")?,
    )?;

    // A year on: get the key once more, and bind it. The old template stays whole until the rename.
    let key = unlock(&fs::read(&template_file)?, "old password", &last_year[10..])?;
    let lock = GridLock::pen()?.with_secret(Secret::password("new password")?);
    let draft = template_file.with_extension("new");
    fs::write(
        &draft,
        lock.bind(&key, &this_year[..10], rng)?
            .template
            .to_bytes()?,
    )?;
    fs::File::open(&draft)?.sync_all()?;
    fs::rename(draft, &template_file)?;

    let key = unlock(&fs::read(&template_file)?, "new password", &this_year[10..])?;
    let diary = age::decrypt(&identity(&key)?, &fs::read(&diary_file)?)?;
    assert_eq!(diary, b"Dear diary");
    println!("The file opened with the new password and a new (simulated) sample.");
    Ok(())
}

/// About one attempt in ten is rejected, so an application lets its user try again.
fn unlock(template: &[u8], password: &str, attempts: &[FeatureVector]) -> Result<Key, Cause> {
    let template = GridTemplate::from_bytes(template)?;
    let lock = GridLock::pen()?.with_secret(Secret::password(password)?);
    Ok(attempts
        .iter()
        .find_map(|reading| lock.key_gen(reading, &template).ok())
        .ok_or("no attempt matched")?)
}

/// A lock's key is 32 uniform bytes, which is what an age identity is.
fn identity(key: &Key) -> Result<Identity, Cause> {
    let text = Zeroizing::new(bech32::encode_upper::<Bech32>(
        Hrp::parse("age-secret-key-")?,
        key.expose_secret(),
    )?);
    Ok(text.parse::<Identity>()?)
}

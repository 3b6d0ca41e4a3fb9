//! The sample lock at the size of an iris profile. Its time does not depend on which bits are
//! set, so the readings are random.

use bkg_core::templates::{SampleParameters, SampleProfile};
use bkg_core::{BitString, Cause, Enroll, KeyGen, Provenance, Rings};
use bkg_schemes::{Lock, SampleLock};
use rand::RngExt;

use crate::{Suite, checked, device_key, seeded};

const BITS: u16 = 2048;
const GROUPS: u16 = 77;
const LOCKERS: u32 = 290_000;
const BUDGET: u32 = 56_000_000;

pub(crate) fn add_to(suite: &mut Suite) -> Result<(), Cause> {
    let group = |first| (first..BITS).step_by(GROUPS.into()).collect();
    let profile = SampleProfile::new(SampleParameters {
        bits: BITS.into(),
        rings: Rings::IRIS,
        max_rotation: 2,
        groups: (0..GROUPS).map(group).collect(),
        lockers: LOCKERS,
        provenance: Provenance::default(),

        budget: BUDGET,
        error_rate: 0.1,
    })?;
    // Every bit is valid, so a search fills 95% of its budget, less under one locker's guesses.
    let candidates = BUDGET as usize / 100 * 95;
    let lock = SampleLock::new(profile).with_secret(device_key());
    let mut rng = seeded();
    let mut reading = || BitString::from_bytes(&rng.random::<[u8; BITS as usize / 8]>());
    let (owner, stranger) = ([reading()?], reading()?);
    let enrolled = lock.enroll(&owner, &mut seeded())?;
    if lock.key_gen(&owner[0], &enrolled.template)? != enrolled.key {
        return Err("the owner got another key".into());
    }

    suite.add_rejections::<SampleLock>(candidates, &enrolled.template, &stranger);
    suite.add("sample-lock/enrolment", LOCKERS as usize, move || {
        let again = lock.enroll(&owner, &mut seeded())?;
        checked(again.key == enrolled.key, "one seed gave two keys")
    });
    add_short(suite)
}

/// What python-fuzzy-extractor makes for 128 bits and 8 errors: as many lockers, each of half the bits.
fn add_short(suite: &mut Suite) -> Result<(), Cause> {
    const LOCKERS: u32 = 32_689;
    let profile = SampleProfile::new(SampleParameters {
        bits: 128,
        groups: (0..64)
            .map(|group| vec![2 * group, 2 * group + 1])
            .collect(),
        lockers: LOCKERS,

        budget: LOCKERS,
        error_rate: 0.0625,
        ..SampleParameters::default()
    })?;
    let lock = SampleLock::new(profile).with_secret(device_key());
    let bytes = seeded().random::<[u8; 16]>();
    let owner = [BitString::from_bytes(&bytes)?];
    let probe = owner[0].flipped((0..128).step_by(16));
    suite.share("short", [owner[0].bytes(), probe.bytes()].as_slice());
    suite.share("lockers", LOCKERS);
    suite.add("sample-lock/short", LOCKERS as usize, move || {
        let enrolled = lock.enroll(&owner, &mut seeded())?;
        Ok(vec![
            (lock.key_gen(&probe, &enrolled.template)? == enrolled.key).into(),
        ])
    });
    Ok(())
}

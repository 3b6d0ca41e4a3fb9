//! The sample lock at the size of an iris profile. Its time does not depend on which bits are
//! set, so the readings are random.

use bkg_core::{
    BitString, Cause, Enroll, ErrorSearch, KeyGen, KeyGenError, Provenance, Rings,
    SampleParameters, SampleProfile,
};
use bkg_schemes::{Lock, SampleLock, Secret};
use rand::RngExt;

use crate::{Suite, checked, seeded};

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
        search: Some(ErrorSearch {
            budget: BUDGET,
            error_rate: 0.1,
        }),
    })?;
    // Every bit is valid, so a search fills 95% of its budget, less under one locker's guesses.
    let candidates = BUDGET as usize / 100 * 95;
    let lock = SampleLock::new(profile).with_secret(Secret::device_key(&[7; 32]));
    let mut rng = seeded();
    let mut reading = || BitString::from_bytes(&rng.random::<[u8; BITS as usize / 8]>());
    let (owner, stranger) = ([reading()?], reading()?);
    let enrolled = lock.enroll(&owner, &mut seeded())?;
    if lock.key_gen(&owner[0], &enrolled.template)? != enrolled.key {
        return Err("the owner got another key".into());
    }

    let enroller = lock.clone();
    suite.add("sample-lock/enrolment", LOCKERS as usize, move || {
        let again = enroller.enroll(&owner, &mut seeded())?;
        checked(again.key == enrolled.key, "one seed gave two keys")
    });
    suite.add("sample-lock/search", candidates, move || {
        let outcome = lock.key_gen(&stranger, &enrolled.template);
        checked(
            matches!(outcome, Err(KeyGenError::Mismatch)),
            "a stranger was not rejected",
        )
    });
    Ok(())
}

//! The grid lock with its built-in pen profile.

use bkg_core::{Cause, Enroll, KeyGen};
use bkg_features::{FeatureSet, Views};
use bkg_schemes::analysis::Grids;
use bkg_schemes::{GridLock, Guarded, Lock, Secret};

use crate::{Signatures, Suite, checked, device_key, seeded};

const ENROLMENT: usize = 10;

pub(crate) fn add_to(suite: &mut Suite, signatures: &Signatures) -> Result<(), Cause> {
    let subjects = signatures
        .corpus
        .samples(None)?
        .measured(|pen| FeatureSet::Motion.reading(pen))?;
    let with_key = GridLock::pen()?.with_secret(device_key());
    let with_password = GridLock::pen()?.with_secret(Secret::password("correct horse")?);

    // The typical owner is the one with the median search, among those whose next sample opens.
    let budget_used = |readings: &[Views]| {
        let (enrolment, later) = readings.split_at_checked(ENROLMENT)?;
        let template = with_key.enroll(enrolment, &mut seeded()).ok()?.template;
        let opened =
            Guarded::<GridLock>::open(&device_key(), later.get(..1)?, &template, 1, |_| false);
        Some(opened.ok()?.budget_used)
    };
    let mut owners: Vec<(f64, usize)> = (0..subjects.len())
        .filter_map(|index| Some((budget_used(&subjects[index].genuine)?, index)))
        .collect();
    owners.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(_, owner) = owners.get(owners.len() / 2).ok_or("no subject opens")?;
    let (enrolment, later) = subjects[owner].genuine.split_at(ENROLMENT);
    let template = with_key.enroll(enrolment, &mut seeded())?.template;
    // A stranger who gets in would cut the search short.
    let stranger = (1..subjects.len())
        .map(|step| subjects[(owner + step) % subjects.len()].genuine[0].clone())
        .find(|probe| with_key.key_gen(probe, &template).is_err())
        .ok_or("every stranger gets in")?;

    // One seed gives one salt, and so the same grids under either secret.
    let enrolled = with_password.enroll(enrolment, &mut seeded())?;
    for (name, probe, expected) in [
        (
            "grid-lock/password-opening",
            later[0].clone(),
            Some(enrolled.key),
        ),
        ("grid-lock/password-rejection", stranger.clone(), None),
    ] {
        let (lock, template) = (with_password.clone(), enrolled.template.clone());
        suite.add(name, 1, move || {
            checked(
                lock.key_gen(&probe, &template).ok() == expected,
                "the wrong outcome",
            )
        });
    }

    let guesses = Grids::of(&template).guesses(&stranger)?;
    suite.add_rejections::<GridLock>(guesses as usize, &template, &stranger);
    Ok(())
}

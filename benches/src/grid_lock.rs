//! The grid lock with its built-in pen profile.

use bkg_core::{Cause, Enroll, FeatureVector, GridTemplate, KeyGen, KeyGenError, LockProfile};
use bkg_features::FeatureSet;
use bkg_schemes::analysis::Grid;
use bkg_schemes::{GridLock, Lock, Secret};
use rand::RngExt;

use crate::{Signatures, Suite, checked, seeded};

const ENROLMENT: usize = 10;
/// A run is about as long as one of the bare hash, so that other load interrupts both alike.
const STRANGERS: usize = 2;
const WALK_STEPS: usize = 4000;

pub(crate) fn add_to(suite: &mut Suite, signatures: &Signatures) -> Result<(), Cause> {
    let subjects = signatures
        .corpus
        .samples(None)?
        .feature_vectors(FeatureSet::Motion)?;
    let with_key = GridLock::pen()?.with_secret(Secret::device_key(&[7; 32]));
    let with_password = GridLock::pen()?.with_secret(Secret::password("correct horse")?);

    // The typical owner is the one with the median search, among those whose next sample opens.
    let budget_used = |readings: &[FeatureVector]| {
        let (enrolment, later) = readings.split_at_checked(ENROLMENT)?;
        let template = with_key.enroll(enrolment, &mut seeded()).ok()?.template;
        Some(
            with_key
                .open(later.first()?, &template, || false)
                .ok()?
                .budget_used,
        )
    };
    let mut owners: Vec<(f64, usize)> = (0..subjects.len())
        .filter_map(|index| Some((budget_used(&subjects[index].genuine)?, index)))
        .collect();
    owners.sort_by(|a, b| a.0.total_cmp(&b.0));
    let &(_, owner) = owners.get(owners.len() / 2).ok_or("no subject opens")?;
    let (enrolment, later) = subjects[owner].genuine.split_at(ENROLMENT);
    let template = with_key.enroll(enrolment, &mut seeded())?.template;
    // A stranger who gets in would cut the search short.
    let strangers: Vec<FeatureVector> = (1..subjects.len())
        .map(|step| subjects[(owner + step) % subjects.len()].genuine[0].clone())
        .filter(|probe| with_key.key_gen(probe, &template).is_err())
        .take(STRANGERS)
        .collect();
    let stranger = strangers.first().ok_or("every stranger gets in")?;

    // One seed gives one salt, and so the same grid under either secret.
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

    let counts = strangers.iter().map(|probe| candidates(&template, probe));
    suite.add(
        "grid-lock/search",
        counts.sum::<Result<_, _>>()?,
        move || {
            let is_rejected = |probe| {
                matches!(
                    with_key.key_gen(probe, &template),
                    Err(KeyGenError::Mismatch)
                )
            };
            checked(
                strangers.iter().all(is_rejected),
                "a stranger was not rejected",
            )
        },
    );
    Ok(())
}

/// The cells that a rejection tries: the rank of any cell in the last band that fits the budget.
///
/// A random walk over those cells soon meets that band, which is the largest. If it did not, the
/// count would be too low, never too high.
fn candidates(template: &GridTemplate, probe: &FeatureVector) -> Result<usize, Cause> {
    let (grid, profile) = (Grid::of(template), template.profile());
    let position = grid.position(probe)?;
    let axes = profile.parameters().directions.iter().zip(position.iter());
    let mut cell: Vec<i64> = axes
        .zip(grid.shifts())
        .map(|((direction, z), shift)| (f64::from(direction.pull) * z + shift).floor() as i64)
        .collect();
    let (mut rng, mut most) = (seeded(), 0.0_f64);
    for _ in 0..WALK_STEPS {
        let (axis, step) = (
            rng.random_range(0..cell.len()),
            if rng.random() { 1 } else { -1 },
        );
        cell[axis] += step;
        match grid.budget_needed(probe, &cell)? {
            share if share <= 1.0 => most = most.max(share),
            _ => cell[axis] -= step,
        }
    }
    Ok((most * f64::from(profile.budget())).round() as usize)
}

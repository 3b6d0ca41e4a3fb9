//! Several probes, pictures and refreshed templates under the audit.
#![cfg(test)]

use bkg_audit::*;
use bkg_core::templates::GridProfile;
use bkg_core::*;
use bkg_features::{FeatureSet, Views};
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded, Lock, Refresh, Secret};
use serde::{Deserialize, Serialize};

fn pens(seed: u64) -> Corpus {
    simulate_pen(Simulation::new(24, 12, seed)).unwrap()
}

fn viewed(seed: u64) -> Vec<Subject<Views>> {
    let view = |pen: &_| FeatureSet::Motion.reading(pen);
    pens(seed).samples(None).unwrap().measured(view).unwrap()
}

fn small() -> Protocol {
    Protocol {
        folds: 2,
        search_bits: 4,
        ..Protocol::default()
    }
}

fn audit(schemes: &[&str], probes: usize) -> Vec<SchemeReport> {
    let options = AuditOptions {
        schemes: schemes.iter().map(|&name| name.into()).collect(),
        max_budget: Some(1 << 16),
        protocol: Protocol {
            probes,
            search_bits: 6,
            folds: 4,
            ..Protocol::default()
        },
        ..AuditOptions::default()
    };
    options.audit(&pens(1), &quiet).unwrap().schemes
}

#[test]
fn an_attempt_with_two_probes_is_one_trial_and_fails_less_often() {
    let [one, two] = [1, 2].map(|probes| {
        audit(&["biometric-hash"], probes)
            .remove(0)
            .rates
            .frr
            .unwrap()
    });
    assert_eq!((one.trials, two.trials), (24 * 6, 24 * 3));
    assert!(two.value < one.value, "{two:?} against {one:?}");
}

#[test]
fn a_subject_with_an_odd_sample_is_enrolled_without_it() {
    let mut subjects = viewed(1)[..4].to_vec();
    subjects[0].genuine[2] = subjects[0].genuine[2]
        .sibling(vec![0.0; subjects[0].genuine[2].values().len()])
        .unwrap()
        .into();
    let lock = GridLock::pen()
        .unwrap()
        .with_secret(Secret::device_key(&[0; 32]));
    let refusal = lock
        .enroll(&subjects[0].genuine[..6], &mut testing::seeded_rng(0))
        .err();
    assert!(matches!(
        refusal,
        Some(EnrollError::Refused(Refusal::Odd { .. }))
    ));
    let fixed = GridParameters {
        budget: 1024,
        ..lock.lock().profile().parameters().clone()
    };
    let lock =
        GridLock::new(GridProfile::new(fixed).unwrap()).with_secret(Secret::device_key(&[0; 32]));
    let report = Audit::new("lock", lock)
        .run(&subjects, &small(), &quiet)
        .unwrap();
    assert_eq!(report.enrolled, 4, "{:?}", report.enrolment_failures);
}

#[test]
fn a_picture_helps_against_every_pen_scheme_and_counts_with_the_forgeries() {
    // The hash's own template tells more than a picture does, so its rival has neither.
    let rivals = ["gd-population", "best-first", "best-first"];
    for (report, rival) in audit(&["biometric-hash", "hao-wah", "grid-lock"], 1)
        .into_iter()
        .zip(rivals)
    {
        let json = serde_json::to_value(&report).unwrap();
        let median = |attack: &str| json["attacks"][attack]["median_bits"].as_f64().unwrap();
        assert!(
            median("picture-forgery") < median(rival),
            "{}",
            json["attacks"]
        );
        assert!(
            report.strength_with_forgeries.unwrap().median_bits.unwrap()
                <= median("picture-forgery")
        );
    }
}

/// A grid lock whose attacker has stolen a template and its successor.
struct Refreshed(Guarded<GridLock>);

#[derive(Serialize, Deserialize)]
struct Both {
    old: Vec<u8>,
    new: Vec<u8>,
    /// The attacks compare bytes, so they are given this too.
    xor: Vec<u8>,
}

impl Template for Both {
    const SCHEME: &'static str = "both";
}

impl Scheme for Refreshed {
    type Reading = Views;
    type Template = Both;
    type Key = Key;
}

impl Enroll for Refreshed {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[Views],
        rng: &mut R,
    ) -> Result<Enrollment<Both, Key>, EnrollError> {
        let Enrollment { template, key } = self.0.enroll(readings, rng)?;
        let changes = Refresh {
            follow: true,
            ..Refresh::default()
        };
        let new = Guarded::<GridLock>::refresh(
            &Secret::device_key(&[0; 32]),
            &readings[..2],
            &template,
            &changes,
            rng,
            |_| false,
        );
        let (old, new) = (
            template.to_bytes()?,
            new.map_err(|cause| EnrollError::Other(cause.into()))?
                .template
                .to_bytes()?,
        );
        let xor = old.iter().zip(&new).map(|(a, b)| a ^ b).collect();
        Ok(Enrollment {
            template: Both { old, new, xor },
            key,
        })
    }
}

impl KeyGen for Refreshed {
    fn key_gen(&self, reading: &Views, both: &Both) -> Result<Key, KeyGenError> {
        self.0
            .key_gen(reading, &GridTemplate::from_bytes(&both.new)?)
    }
}

#[test]
fn no_privacy_attack_succeeds_against_a_template_with_its_successor() {
    let [training, subjects] = [1, 2].map(viewed);
    let settings = GridSettings {
        enrolment_samples: 6,
        max_budget: 1024,
        ..GridSettings::default()
    };
    let lock = settings
        .fit_unchecked(&training.iter().collect::<Vec<_>>(), &[0.1])
        .unwrap()
        .remove(0);
    let audit = Audit::new(
        "refreshed",
        Refreshed(lock.with_secret(Secret::device_key(&[0; 32]))),
    )
    .of_a_lock()
    .sampling_impostors(2);
    // One audit in a hundred raises a false alarm. A leak shows under every seed.
    let alarms = [1, 2].map(|seed| {
        let protocol = Protocol { seed, ..small() };
        let report = audit.run(&subjects, &protocol, &quiet).unwrap();
        assert!(report.enrolled >= 18, "{:?}", report.enrolment_failures);
        let attacks = || report.privacy.values();
        assert_eq!(attacks().filter_map(|attack| attack.p_value).count(), 7);
        attacks().any(|attack| attack.succeeded)
    });
    assert_ne!(alarms, [true; 2]);
}

#[test]
fn the_grid_lock_at_one_of_several_targets_is_the_lock_at_that_target_alone() {
    let at = |target_frrs: &[f64]| {
        let options = AuditOptions {
            schemes: vec!["grid-lock".into()],
            max_budget: Some(1 << 12),
            target_frrs: target_frrs.into(),
            protocol: small(),
            ..AuditOptions::default()
        };
        let last = options
            .audit(&pens(1), &quiet)
            .unwrap()
            .schemes
            .pop()
            .unwrap();
        serde_json::to_value((last.rates, last.strength, last.near_misses)).unwrap()
    };
    assert_eq!(at(&[0.05, 0.3]), at(&[0.3]));
}

//! Corpora with many people, or many features.

use bkg_audit::{AuditOptions, Protocol, quiet};
use bkg_schemes::{Calibrate, GridSettings};

use crate::populations::{People, feature_table, viewed};

fn settings() -> GridSettings {
    GridSettings {
        enrolment_samples: 7,
        max_budget: 1 << 10,
        ..GridSettings::default()
    }
}

fn audit(
    people: People,
    subjects: usize,
    probes: usize,
    exhaustive: bool,
) -> bkg_audit::SchemeReport {
    let options = AuditOptions {
        schemes: vec!["grid-lock".into()],
        max_budget: Some(1 << 10),
        protocol: Protocol {
            search_bits: 4,
            folds: 2,
            probes,
            exhaustive,
            ..Protocol::default()
        },
        ..AuditOptions::default()
    };
    options
        .audit(&feature_table(&people.simulate(subjects, 3)), &quiet)
        .unwrap()
        .schemes
        .remove(0)
}

#[test]
fn screening_loses_no_pair_that_key_generation_accepts() {
    for probes in [1, 2] {
        let [screened, run] = [false, true]
            .map(|exhaustive| audit(People::Families(12, 0.1), 24, probes, exhaustive));
        let far = screened.rates.far_random.unwrap();
        assert!(far.count >= 10 && far.value < 0.1, "{far:?}");
        let figures = |report: &bkg_audit::SchemeReport| {
            serde_json::to_value((report.rates, &report.attacks["replay"])).unwrap()
        };
        assert_eq!(figures(&screened), figures(&run));
    }
}

#[test]
fn every_impostor_meets_every_template() {
    let report = audit(People::Normal(16, 0.15), 160, 1, false);
    assert_eq!(
        report.rates.far_random.unwrap().trials as usize,
        report.enrolled * 159 * 7
    );
}

/// More get in than the check lists, so it must count the rest from its sample.
#[test]
fn the_check_of_a_thousand_people_takes_every_pair_and_agrees_with_that_of_fewer() {
    let people = viewed(People::Normal(3, 0.5).simulate(1200, 4));
    let people: Vec<_> = people.iter().collect();
    let lock = settings()
        .fit_unchecked(&people[..40], &[0.05])
        .unwrap()
        .remove(0);
    let [few, all] = [400, 1200].map(|count| settings().check(&lock, &people[..count]).unwrap());
    assert_eq!((all.pairs, all.trials), (1200 * 1199 / 2, 1200 * 1199));
    assert!(all.accepted > 250_000.0, "{}", all.accepted);
    let ratio = all.seen_far().unwrap() / few.seen_far().unwrap();
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

/// Calibration is refused if the subjects cannot enrol under the profile that was fitted on them.
#[test]
fn far_more_features_than_samples_can_be_calibrated() {
    let settings = GridSettings {
        max_budget: 1 << 14,
        ..settings()
    };
    for (subjects, features) in [(12, 1500), (20, 512)] {
        let people = viewed(People::Normal(features, 0.1).simulate(subjects, 5));
        let outcome = settings.calibrate(&people.iter().collect::<Vec<_>>(), 0.2);
        assert!(outcome.is_ok(), "{outcome:?}");
    }
}

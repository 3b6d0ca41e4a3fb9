//! What holds of every report.

use bkg_audit::CalibrationOptions;
use bkg_core::Subject;

use crate::populations::{People, audit, feature_table};

const BOTH: [&str; 2] = ["biometric-hash", "grid-lock"];

fn figures(subjects: &[Subject<bkg_core::FeatureVector>]) -> serde_json::Value {
    let mut schemes = serde_json::to_value(audit(&feature_table(subjects), &BOTH).schemes).unwrap();
    for scheme in schemes.as_array_mut().unwrap() {
        scheme["failed_to_enroll"].take();
        scheme["enrolment_failures"].take();
    }
    schemes
}

#[test]
fn a_short_subject_and_repeated_samples_change_no_figure() {
    let clean = People::Normal(12, 0.2).simulate(20, 0);
    let mut untidy = clean.clone();
    for subject in &mut untidy {
        subject.genuine = subject
            .genuine
            .iter()
            .flat_map(|r| [r.clone(), r.clone()])
            .collect();
    }
    untidy.push(Subject::new(
        "a short simulated one",
        clean[3].genuine[..3].to_vec(),
    ));
    assert!(figures(&untidy) == figures(&clean));
}

#[test]
fn a_table_of_duplicates_does_not_calibrate() {
    let mut subjects = People::Normal(24, 0.15).simulate(30, 0);
    subjects
        .iter_mut()
        .for_each(|s| s.genuine = vec![s.genuine[0].clone(); 14]);
    let outcome = CalibrationOptions::default().calibrate(&feature_table(&subjects));
    assert!(
        matches!(outcome, Err(bkg::Error::Calibration(reason)) if reason.contains("different samples"))
    );
}

#[test]
fn a_named_scheme_that_cannot_be_fitted_loses_no_other() {
    let report = audit(
        &feature_table(&People::Normal(12, 0.2).simulate(6, 0)),
        &BOTH,
    );
    assert_eq!(report.schemes[0].name, "biometric-hash");
    assert!(report.skipped["grid-lock"].contains("too small"));
}

#[test]
fn strength_is_the_cheapest_runnable_attack_and_the_verdict_gives_the_same_cost() {
    let report = audit(
        &feature_table(&People::Normal(24, 0.15).simulate(20, 0)),
        &BOTH,
    );
    assert!(!report.schemes[0].attacks["gd-template"].runnable);
    let text = report.document().to_string().replace('\n', " ");
    for scheme in &report.schemes {
        for (subject, &bits) in &scheme.strength.subjects {
            let attacks = scheme
                .attacks
                .iter()
                .filter(|(name, _)| !name.starts_with("gd-"));
            assert_eq!(
                bits,
                attacks
                    .filter_map(|(_, cost)| cost.subjects[subject])
                    .reduce(f64::min)
            );
        }
        let weakest = scheme.strength.min_bits.unwrap();
        assert_eq!(scheme.requirements.kr.search_bits, Some(weakest));
        assert!(
            text.contains(&format!("weakest {weakest:.1} bits")),
            "{text}"
        );
    }
}

#[test]
fn a_refusal_names_a_target_that_passes() {
    let corpus = feature_table(&People::Normal(24, 0.75).simulate(40, 0));
    let calibrate = |target| {
        CalibrationOptions {
            target_frr: Some(target),
            max_budget: Some(1 << 20),
            ..CalibrationOptions::default()
        }
        .calibrate(&corpus)
    };
    let refusal = calibrate(0.01).unwrap_err().to_string();
    let named = refusal
        .rsplit("A target FRR of ")
        .next()
        .unwrap()
        .trim_end_matches(" would pass");
    calibrate(named.parse().expect(&refusal)).unwrap();
}

#[test]
fn a_profile_promises_no_rate_under_one_in_its_trials() {
    let options = CalibrationOptions {
        target_frr: Some(0.0),
        ..CalibrationOptions::default()
    };
    let profile = options
        .calibrate(&feature_table(&People::Normal(24, 0.1).simulate(30, 0)))
        .unwrap();
    assert_eq!(profile.provenance().frr, 1.0 / 210.0);
    let text = bkg::inspect(&profile.to_bytes().unwrap())
        .unwrap()
        .holds
        .concat();
    assert!(text.contains("too few of 210"), "{text}");
}

//! A scheme audited from a table of its keys gets the figures that it gets when it is built in.
#![cfg(test)]

use std::fmt::Write;

use bkg_audit::{AuditOptions, KeyTrials, Protocol, Simulation, Verdict, quiet, simulate_pen};
use bkg_core::{Fit, KeyElements};
use bkg_features::FeatureSet;
use bkg_schemes::published::BiometricHashSettings;

#[test]
fn the_biometric_hash_has_the_same_rates_and_gd_u_either_way() {
    let corpus = simulate_pen(Simulation::new(12, 10, 2)).unwrap();
    let subjects = corpus
        .samples(None)
        .unwrap()
        .feature_vectors(FeatureSet::Vielhauer69)
        .unwrap();
    let names: String = FeatureSet::Vielhauer69
        .features()
        .iter()
        .map(|f| format!(",{}", f.name))
        .collect();
    let mut table = format!("template,subject,kind{names}\n");
    for (index, owner) in subjects.iter().enumerate() {
        let training = subjects
            .iter()
            .enumerate()
            .filter(|(other, _)| other % 10 != index % 10);
        let training: Vec<_> = training.map(|(_, subject)| subject).collect();
        let scheme = BiometricHashSettings.fit(&training, 3.0).unwrap();
        let template = scheme.interval_matrix(&owner.genuine[..5]).unwrap();

        let mut rows = vec![
            ("enroll", owner, &owner.genuine[..1]),
            ("genuine", owner, &owner.genuine[5..]),
        ];
        rows.push(("skilled", owner, &owner.forgeries));
        rows.extend(
            subjects
                .iter()
                .filter(|s| s.id != owner.id)
                .map(|s| ("random", s, &s.genuine[5..])),
        );
        rows.extend(training.iter().map(|&s| ("population", s, &s.genuine[..])));
        for (kind, subject, reading) in rows
            .into_iter()
            .flat_map(|(k, s, all)| all.iter().map(move |r| (k, s, r)))
        {
            let elements: String = scheme
                .elements(reading, &template)
                .unwrap()
                .iter()
                .map(|e| format!(",{e}"))
                .collect();
            writeln!(table, "{},{},{kind}{elements}", owner.id, subject.id).unwrap();
        }
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, table).unwrap();

    let external = KeyTrials::read(&file, &bkg_audit::Layout::default())
        .unwrap()
        .audit(&Protocol::default(), &quiet)
        .unwrap();
    let options = AuditOptions {
        schemes: vec!["biometric-hash".into()],
        ..AuditOptions::default()
    };
    let built_in = options.audit(&corpus, &quiet).unwrap();
    let [a, b] =
        [&external, &built_in].map(|report| serde_json::to_value(&report.schemes[0]).unwrap());
    for figure in [
        "/rates",
        "/claimed_bits",
        "/attacks/gd-template",
        "/attacks/best-first",
        "/attacks/replay",
    ] {
        assert_eq!(
            a.pointer(figure).unwrap(),
            b.pointer(figure).unwrap(),
            "{figure}"
        );
    }
    let requirements = &external.schemes[0].requirements;
    assert_eq!(
        [requirements.kr.verdict, requirements.wbp.verdict],
        [Verdict::Broken, Verdict::NotTested]
    );
}

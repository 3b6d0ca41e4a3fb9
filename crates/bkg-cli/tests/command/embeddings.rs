//! The sample lock on simulated embeddings: its names, its calibration and its audit.

use crate::sandbox::{Sandbox, assert_within, figure};

/// 64 numbers for each of six samples of these people. The noise is this share of what sets them apart.
fn table(people: std::ops::Range<u64>, noise: f64) -> String {
    let number = |seed: [u64; 3]| {
        let hash = blake3::hash(seed.map(u64::to_le_bytes).as_flattened());
        hash.as_bytes()[..4]
            .iter()
            .map(|&own| f64::from(own) - 127.5)
            .sum::<f64>()
            / 148.0
    };
    let mut text = "name".to_owned() + &String::from_iter((0..64).map(|own| format!(",e{own}")));
    for (person, sample) in people.flat_map(|person| (1..7).map(move |sample| (person, sample))) {
        text += &format!("\np{person}");
        text.extend((0..64).map(|own| {
            format!(
                ",{:.4}",
                number([person, 0, own]) + noise * number([person, sample, own])
            )
        }));
    }
    text
}

#[test]
fn a_table_enrols_under_a_name_and_opens_from_a_list() {
    let (sandbox, own) = (Sandbox::new(), table(0..1, 0.2));
    sandbox.write("me.csv", &own);
    sandbox.write(
        "probe.json",
        format!("[{}]", &own.lines().last().unwrap()[3..]),
    );
    sandbox.fails(
        "enroll me.csv -o t --no-secret",
        2,
        &["me.csv", "`cosine=0.6`"],
    );
    sandbox.fails(
        "enroll me.csv -o t --no-secret --profile cosine",
        2,
        &["cosine=0.6"],
    );
    let key = sandbox.run("enroll me.csv -o t --no-secret --profile cosine=0.8");
    assert_eq!(
        sandbox.run("keygen t probe.json --no-secret --refresh"),
        key
    );
    assert_eq!(sandbox.run("keygen t me.csv --no-secret"), key);
    assert!(sandbox.run("inspect t").contains("cosine=0.8"));
}

#[test]
fn the_audit_fits_the_lock_and_calibration_keeps_the_stronger() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", table(0..24, 0.7));
    let options = "a.csv --budget 65536 --target-frr 0.1";
    let report = sandbox.json(&format!(
        "audit {options} --folds 3 --search 4 --scheme sample-lock"
    ));
    let lock = &report["schemes"][0];
    assert_eq!(lock["enrolled"], 24);
    assert_within(lock, "/rates/frr", 0.0..=0.25);
    assert_within(lock, "/rates/far_random", 0.0..=0.005);
    assert_within(
        lock,
        "/attacks/subset-guessing/median_bits",
        16.0..=figure(lock, "/claimed_bits"),
    );

    let corpus = bkg_corpus::Corpus::read(sandbox.path("a.csv"), &[]).unwrap();
    let bkg_features::Samples::Features(rows) = corpus.samples(None).unwrap() else {
        panic!()
    };
    let settings = bkg_schemes::EmbeddingSettings {
        enrolment_samples: 3,
        max_budget: 65536,
        ..Default::default()
    };
    let own = bkg_schemes::Calibrate::calibrate(&settings, &Vec::from_iter(rows), 0.1).unwrap();
    sandbox.run(&format!("calibrate {options} -o kept"));
    let kept = bkg::Profile::from_bytes(&std::fs::read(sandbox.path("kept")).unwrap()).unwrap();
    assert!(
        kept.provenance().checked.unwrap().median_bits
            >= own.profile().provenance.checked.unwrap().median_bits
    );
}

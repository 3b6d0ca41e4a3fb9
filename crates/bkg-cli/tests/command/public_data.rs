//! The documented figures, on the data in `BKG_DATA`.

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_within, figure};

fn scheme(line: &str) -> Value {
    Sandbox::new().json(&format!("audit {line}"))["schemes"][0].take()
}

fn verdicts(scheme: &Value) -> [&Value; 3] {
    ["kr", "wbp", "sbp"].map(|requirement| &scheme["requirements"][requirement]["verdict"])
}

#[test]
#[ignore = "needs BKG_DATA"]
fn biometric_hash_is_broken_on_svc2004() {
    let line = "audit DATA/svc2004-task2 --scheme biometric-hash --target-frr 0.25";
    let report = Sandbox::new().json(line);
    let counts = ["subjects", "genuine", "forgeries"].map(|count| &report["corpus"][count]);
    assert_eq!(counts, [40, 800, 800]);
    let hash = &report["schemes"][0];
    assert_within(hash, "/rates/frr", 0.15..=0.35);
    assert_within(hash, "/rates/far_random", 0.0..=0.01);
    assert_within(
        hash,
        "/strength/median_bits",
        0.0..=figure(hash, "/claimed_bits") - 5.0,
    );
    assert_within(hash, "/strength/first_guess", 0.01..=1.0);
    assert_eq!(verdicts(hash), ["broken"; 3]);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn biometric_hash_takes_untimed_pins_and_fractional_keystrokes() {
    let pins = scheme("DATA/pin-digits/pins.csv --scheme biometric-hash --target-frr 0.25");
    assert_eq!(pins["enrolled"], 44);
    let typing = scheme(
        "DATA/cmu-keystroke/DSL-StrongPasswordData.csv --scheme biometric-hash --target-frr 0.25",
    );
    assert_within(&typing, "/rates/frr", 0.15..=0.35);
    assert_within(&typing, "/rates/far_random", 0.1..=0.6);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn the_study_lands_in_the_expected_region() {
    let svc = Sandbox::new().json("study DATA/svc2004-task2");
    assert_eq!(svc["semantics"][0]["training_subjects"], 8);
    assert_within(&svc, "/semantics/0/all/rr", 0.3..=0.55);
    assert_within(&svc, "/semantics/0/all/cr", 0.0..=0.005);
    assert_within(&svc, "/semantics/0/all/eer", 0.01..=0.06);

    let pins = Sandbox::new().json("study DATA/pin-digits/pins.csv");
    assert_eq!(pins["semantics"][1]["training_subjects"], 9);
    assert_eq!(pins["fusions"][0]["names"].as_array().unwrap().len(), 2);
    [svc, pins]
        .iter()
        .for_each(crate::study::assert_selection_and_fusion_behave);
}

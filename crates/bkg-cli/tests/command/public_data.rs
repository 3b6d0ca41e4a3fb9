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

#[test]
#[ignore = "needs BKG_DATA"]
fn the_baselines_for_faces_let_in_one_impostor_in_two_hundred() {
    let line =
        "audit DATA/faces/lfw.csv --scheme fuzzy-vault --scheme biohashing --target-frr 0.05";
    let report = Sandbox::new().json(line);
    for scheme in report["schemes"].as_array().unwrap() {
        assert_within(scheme, "/rates/frr", 0.03..=0.07);
        assert_within(scheme, "/rates/far_random", 0.003..=0.008);
    }
    assert_within(
        &report,
        "/schemes/1/privacy/learned-inversion/cosine",
        0.7..=0.9,
    );
}

/// The share of subjects whose key `attack` finds within `bits`.
fn share_within(scheme: &Value, attack: &str, bits: f64) -> f64 {
    let costs = scheme["attacks"][attack]["subjects"].as_object().unwrap();
    costs
        .values()
        .filter(|cost| cost.as_f64().is_some_and(|cost| cost <= bits))
        .count() as f64
        / costs.len() as f64
}

#[test]
#[ignore = "needs BKG_DATA"]
fn hao_wah_falls_to_its_own_shapes() {
    let line = "DATA/svc2004-task2 --scheme hao-wah --target-frr 0.28 --enroll-from";
    let [first, spread] = ["first", "spread"].map(|from| scheme(&format!("{line} {from}")));
    let median =
        |scheme: &Value, attack: &str| figure(scheme, &format!("/attacks/{attack}/median_bits"));
    for hao_wah in [&first, &spread] {
        assert_within(hao_wah, "/rates/frr", 0.2..=0.36);
        assert_within(hao_wah, "/rates/far_random", 0.0..=0.005);
        let gated = figure(hao_wah, "/rates/far_skilled");
        assert_within(
            hao_wah,
            "/other_rates/without the shape gate/far_skilled",
            gated + 0.001..=1.0,
        );
        assert_eq!(verdicts(hao_wah), ["broken"; 3]);
        assert!(median(hao_wah, "shape-forgery-control") > median(hao_wah, "shape-forgery") + 8.0);
    }
    assert_within(&first, "/attacks/shape-forgery/first_guess", 0.3..=1.0);
    assert_within(&spread, "/attacks/shape-forgery/first_guess", 0.15..=1.0);
    assert!(share_within(&spread, "shape-forgery", 15.0) >= 0.75);
    assert!(median(&spread, "shape-forgery") < median(&spread, "best-first").min(8.0));
}

#[test]
#[ignore = "needs BKG_DATA"]
fn the_fuzzy_commitment_gives_up_simulated_irises_and_keys() {
    let audit = |file: &str| {
        let line = format!(
            "audit DATA/iris-simulated/{file} --scheme fuzzy-commitment --scheme fuzzy-commitment-soft"
        );
        Sandbox::new().json(&line)
    };
    let (clean, hard) = (audit("clean.tsv"), audit("hard.tsv"));
    assert_eq!(clean["corpus"]["simulated"], true);
    assert_within(&clean, "/schemes/0/rates/frr", 0.0..=0.02);
    assert_within(&clean, "/schemes/1/rates/frr", 0.0..=0.005);
    assert_within(&hard, "/schemes/0/rates/frr", 0.6..=0.78);
    assert_within(&hard, "/schemes/1/rates/frr", 0.0..=0.28);
    for (index, keys) in [(0, 20.0), (1, 55.0)] {
        let (clean, hard) = (&clean["schemes"][index], &hard["schemes"][index]);
        assert_eq!(
            [clean, hard].map(|scheme| figure(scheme, "/rates/far_random")),
            [0.0; 2]
        );
        assert_eq!(clean["privacy"]["code-recovery"]["exact"]["count"], 70);
        assert_within(clean, "/privacy/xor-linking/mated_linked/value", 0.25..=1.0);
        assert_eq!(
            clean["privacy"]["xor-linking"]["non_mated_linked"]["count"],
            0
        );
        assert_within(
            clean,
            "/attacks/correlation-search/executed",
            keys / 70.0..=1.0,
        );
        assert_eq!(verdicts(clean), ["broken"; 3]);
    }
}

fn assert_nothing_leaks_for_free(lock: &Value) {
    let attacks = lock["privacy"].as_object().unwrap();
    assert!(
        attacks
            .values()
            .all(|attack| attack["p_value"].is_f64() && attack["succeeded"] == false)
    );
}

#[test]
#[ignore = "needs BKG_DATA"]
fn the_grid_lock_meets_its_targets_on_svc2004() {
    let lock = scheme("DATA/svc2004-task2 --scheme grid-lock --search 8");
    assert_within(&lock, "/rates/frr", 0.0..=0.1);
    assert_within(&lock, "/failed_to_enroll", 0.0..=2.0);
    assert_within(&lock, "/rates/far_random", 0.0..=0.002);
    assert_within(&lock, "/rates/far_skilled", 0.0..=0.3);
    assert_within(&lock, "/honest_work_bits", 0.0..=26.0);
    assert_within(
        &lock,
        "/strength/median_bits",
        figure(&lock, "/honest_work_bits") + 5.0..=60.0,
    );
    assert_within(&lock, "/near_misses/far_bits", 14.0..=30.0);
    assert_within(&lock, "/attacks/best-first/median_bits", 46.0..=60.0);
    assert_eq!(lock["trials"]["executed"], 24);
    assert_nothing_leaks_for_free(&lock);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn writers_of_one_word_cost_more_than_enrolment_says() {
    let lock = scheme("DATA/words/same-word.csv --profile built-in --search 8");
    let profile = bkg::pen_profile().unwrap();
    let told = f64::from(
        profile
            .provenance()
            .checked
            .unwrap()
            .known_words_bits
            .unwrap(),
    );
    assert_eq!(lock["enrolled"], 40);
    assert_within(&lock, "/attacks/impostors/median_bits", told..=28.0);
    assert_within(&lock, "/strength/median_bits", told..=25.0);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn shallow_impostors_lower_the_ceiling_for_one_written_word() {
    let lock = scheme("DATA/words/biotouch.csv --semantic italic --profile built-in --search 8");
    assert_within(&lock, "/attacks/impostors/median_bits", 20.0..=26.5);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn ironmask_falls_on_real_embeddings() {
    let mask = scheme("DATA/faces/lfw-arcface.npz --scheme ironmask");
    assert_within(&mask, "/claimed_bits", 115.0..=116.0);
    assert_within(&mask, "/attacks/sparse-codeword/median_bits", 0.0..=5.0);
    assert_within(&mask, "/attacks/oracle-search/median_bits", 9.0..=20.0);
    assert_eq!(verdicts(&mask), ["broken"; 3]);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn memory_blocks_that_enrol_warm_open_cold() {
    let sandbox = Sandbox::new();
    sandbox.run("calibrate DATA/puf/sram-room.csv -o warm --budget 8000000");
    let report = sandbox.json("audit DATA/puf/sram-cold.csv --profile warm --enroll 5 --folds 2");
    assert_eq!(report["schemes"][0]["enrolled"], 24);
    assert_within(&report, "/schemes/0/rates/frr", 0.0..=0.02);
    assert_within(&report, "/schemes/0/strength/median_bits", 100.0..=128.0);
}

#[test]
#[ignore = "needs BKG_DATA"]
fn the_sample_lock_meets_its_targets_on_clean_simulated_irises() {
    let lock =
        scheme("DATA/iris-simulated/clean.tsv --scheme sample-lock --budget 8000000 --folds 5");
    assert_within(&lock, "/rates/frr", 0.0..=0.025);
    assert_within(&lock, "/rates/far_random", 0.0..=0.0);
    assert_within(
        &lock,
        "/strength/median_bits",
        55.0..=figure(&lock, "/claimed_bits"),
    );
    assert_within(&lock, "/template_bytes", 0.0..=6e6);
    assert_nothing_leaks_for_free(&lock);
    assert!(lock["warning"].is_null());
}

#[test]
#[ignore = "needs BKG_DATA"]
fn keystrokes_and_hard_simulated_irises_give_no_sound_lock() {
    let sandbox = Sandbox::new();
    let line = "calibrate DATA/cmu-keystroke/DSL-StrongPasswordData.csv -o p";
    sandbox.fails(line, 1, &["impostors get in"]);
    sandbox.fails(
        "calibrate DATA/iris-simulated/hard.tsv -o p --budget 2000000 --template-size 1500000",
        1,
        &["impostors get in"],
    );
    let lock = scheme(
        "DATA/iris-simulated/hard.tsv --scheme sample-lock --folds 2 --budget 2000000 --template-size 1500000",
    );
    assert!(
        lock["warning"]
            .as_str()
            .unwrap()
            .starts_with("No sound lock")
    );
}

//! `study` and `rates`, and the pages and plots of every report.

use std::fmt::Write;
use std::fs;

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_within, figure};

/// What must hold of any study.
pub(crate) fn assert_selection_and_fusion_behave(study: &Value) {
    let results = ["semantics", "fusions", "sweep"].map(|key| study[key].as_array().unwrap());
    for result in results.into_iter().flatten() {
        assert!(
            figure(result, "/reduced/rr") >= figure(result, "/all/rr"),
            "{result}"
        );
    }
    for fusion in results[1] {
        let parts = results[0]
            .iter()
            .filter(|s| fusion["names"].as_array().unwrap().contains(&s["name"]));
        parts.for_each(|part| assert_within(fusion, "/all/cr", 0.0..=figure(part, "/all/cr")));
    }
}

#[test]
fn the_simulator_lands_near_real_handwriting() {
    let study = Sandbox::new().json("study");
    assert_eq!(study["corpus"]["simulated"], true);
    assert_eq!(
        ["semantics", "fusions", "sweep"].map(|key| study[key].as_array().unwrap().len()),
        [3, 3, 120]
    );
    for semantic in study["semantics"].as_array().unwrap() {
        assert_eq!(semantic["all"]["rr_interval"]["trials"], 32 * 25);
        assert_within(semantic, "/all/rr", 0.25..=0.6);
        assert_within(semantic, "/all/cr", 0.0..=0.03);
        assert_within(semantic, "/all/eer", 0.02..=0.15);
    }
    assert_selection_and_fusion_behave(&study);
}

#[test]
fn names_stay_text_in_html_svg_and_csv() {
    const SCRIPT: &str = "<script>alert(1)</script>";
    let sandbox = Sandbox::new();
    let mut table = format!("subject,semantic,{SCRIPT},=2+2\n");
    for (subject, level) in [SCRIPT, "=1+1", "c", "d", "e"].into_iter().zip(1..) {
        for (semantic, row) in [SCRIPT, "=1+1"]
            .into_iter()
            .flat_map(|s| (0..10).map(move |row| (s, row)))
        {
            writeln!(
                table,
                "{subject},{semantic},{},{}",
                90 * level + row % 4,
                50 * level + row % 3
            )
            .unwrap();
        }
    }
    sandbox.write("t.csv", table);
    sandbox.run("study t.csv --html out/study.html --figures out");
    sandbox.run("audit t.csv --scheme biometric-hash --html out/audit.html --figures out");

    let files = fs::read_dir(sandbox.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut escaped = [0, 0];
    for (path, text) in files.map(|path| (path.clone(), fs::read_to_string(path).unwrap())) {
        let extension = path.extension().unwrap();
        if extension == "csv" {
            assert!(
                text.split([',', '\n']).all(|cell| !cell.starts_with('=')),
                "{path:?}"
            );
        } else {
            assert!(!text.contains("<script"), "{path:?}");
            escaped[usize::from(extension == "svg")] +=
                usize::from(text.contains("&lt;script&gt;"));
        }
    }
    assert!(escaped[0] == 2 && escaped[1] > 0, "{escaped:?}");
}

#[test]
fn a_study_needs_ten_samples_of_each_subject() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "subject,f\na,1\nb,2\nc,3\n");
    sandbox.fails("study t.csv", 2, &["t.csv", "ten genuine samples"]);
}

/// At a threshold of 3, one of four genuine scores is below and one of four impostors' is not.
#[test]
fn rates_need_a_direction_and_finite_scores() {
    let sandbox = Sandbox::new();
    sandbox.write("genuine", "score\n2\n3\n5\n6\n");
    sandbox.write("impostor", "0\n1\n1.5\n4\n");
    let rates = sandbox.json("rates genuine impostor --similarity --figures out");
    assert_eq!(
        ["/eer", "/genuine", "/impostor"].map(|key| figure(&rates, key)),
        [0.25, 4.0, 4.0]
    );
    assert!(
        sandbox.path("out/det-scores.svg").exists() && sandbox.path("out/det-scores.csv").exists()
    );
    assert_eq!(
        sandbox.json("rates genuine impostor --distance")["eer"],
        0.75
    );

    sandbox.fails("rates genuine impostor", 2, &["--similarity"]);
    sandbox.write("nan", "1\nNaN\n");
    sandbox.fails("rates genuine nan --distance", 2, &["nan", "line 2"]);
    sandbox.write("empty", "");
    sandbox.fails("rates empty impostor --distance", 2, &["empty"]);
}

/// `steady` tells people apart, `shaky` jumps in one probe of each, and `shared` is the same for all.
/// By name, they are components 2, 0 and 1.
#[test]
fn three_steps_drop_a_shaky_feature_and_each_option_is_set_beside_the_paper() {
    let sandbox = Sandbox::new();
    let mut table = String::from("subject,semantic,steady,shaky,shared\n");
    for (subject, semantic) in (1..=15).flat_map(|subject| [(subject, "a"), (subject, "b")]) {
        for row in 0..10 {
            let shaky = 1000 * subject + 500 * i32::from(row == 9);
            writeln!(
                table,
                "{subject},{semantic},{},{shaky},{}",
                1000 * subject + row % 2,
                row / 2
            )
            .unwrap();
        }
    }
    sandbox.write("t.csv", table);
    let line = "study t.csv --tolerance-factor 0.01";
    let paper = sandbox.json(line);
    let study = sandbox.json(&format!("{line} --three-step --user-tolerance"));
    assert!(
        paper["semantics"][0]["selected_features"]
            .as_array()
            .unwrap()
            .contains(&0.into())
    );
    assert_eq!(
        study["semantics"][0]["selected_features"],
        serde_json::json!([2])
    );
    let rr = |variant: &str| figure(&study, &format!("/semantics/0/variants/{variant}/rr"));
    assert_eq!(
        rr("as published"),
        figure(&paper, "/semantics/0/reduced/rr")
    );
    assert!(rr("as published") <= 0.8 && rr("three-step selection") == 1.0);
    assert_eq!(
        [
            &study["fusions"][0]["size"]["selected"],
            &study["fixed_length"]
        ],
        [2, 2]
    );
    assert_within(
        &study,
        "/fusions/0/size/selected_bits",
        2.0 * figure(&study, "/semantics/0/size/selected_bits")..=64.0,
    );
}

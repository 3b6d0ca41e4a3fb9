//! `features` and `guess`.

use std::process::Stdio;

use crate::sandbox::{Sandbox, figure};

const DIAGONAL: &str = "stroke,x,y,t\n1,0,0,0\n1,30,40,10\n";

#[test]
fn features_are_a_row_per_file_with_empty_cells_for_absent_channels() {
    let sandbox = Sandbox::new();
    sandbox.write("=1+1.csv", DIAGONAL);
    let csv = sandbox.run("features =1+1.csv");
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!((rows.len(), rows[0].len(), rows[0][0]), (2, 70, "file"));
    // The name, then f0 (duration), f13 (pressure) and f30 (path length).
    assert_eq!(
        [0, 1, 14, 31].map(|column| rows[1][column]),
        ["'=1+1.csv", "10", "", "50"]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", DIAGONAL);
    let mut command = sandbox.command(&format!("features{}", " a.csv".repeat(2000)));
    let mut child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}

/// Column a has the order 1, 2, and column b is constant. So (2, 7) is the second guess.
#[test]
fn guess_matches_columns_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("population.csv", "a,b\n1,7\n1,7\n1,7\n2,7\n");
    sandbox.write("targets.csv", "B,A\n7,1\n7,2\n");
    let report = sandbox.json("guess population.csv targets.csv");
    assert_eq!(figure(&report, "/targets/0/guessing_distance"), 0.0);
    assert_eq!(figure(&report, "/targets/0/best_first"), 0.0);
    assert_eq!(figure(&report, "/targets/1/guessing_distance"), 1.0);
    assert!((figure(&report, "/entropy_bits") - 0.811_278).abs() < 1e-6);

    sandbox.write("other.csv", "a,c\n1,7\n");
    sandbox.fails("guess population.csv other.csv", 2, &["other.csv", "\"c\""]);
    sandbox.write("fraction.csv", "a,b\n1,7.5\n");
    sandbox.fails(
        "guess population.csv fraction.csv",
        2,
        &["fraction.csv", "line 2"],
    );
}

/// Its 20 million numbers take 160 MB.
#[test]
#[cfg(target_os = "linux")]
fn a_table_that_does_not_fit_in_memory_is_refused() {
    let sandbox = Sandbox::new();
    let header: String = (0..1000).map(|column| format!(",f{column}")).collect();
    let rows: String = (0..20_000)
        .map(|row| format!("s{}{}\n", row % 50, ",3,4".repeat(500)))
        .collect();
    sandbox.write("big.csv", format!("subject{header}\n{rows}"));
    let output = std::process::Command::new("sh")
        .args([
            "-c",
            r#"ulimit -v 180000; exec "$0" audit "$1""#,
            env!("CARGO_BIN_EXE_bkg"),
        ])
        .arg(sandbox.path("big.csv"))
        .output()
        .unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(2) && message.contains("not enough memory"),
        "{message}"
    );
}

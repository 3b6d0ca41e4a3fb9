//! Made-up corpora that hold something other than samples, and samples that are none.

use serde_json::Value;

use crate::sandbox::{Sandbox, figure, text_of};

fn left_out(report: &Value) -> String {
    report["corpus"]["left_out"].to_string()
}

/// What the likeliest-first search costs.
fn bits(report: &Value) -> f64 {
    (10.0 * figure(report, "/schemes/0/attacks/best-first/median_bits")).round() / 10.0
}

/// The header and the first rows of a table.
fn some_rows(table: &str, count: usize) -> String {
    Vec::from_iter(table.lines().take(1 + count)).join("\n")
}

#[test]
fn failed_captures_are_left_out_whatever_stands_for_them() {
    let (sandbox, table) = (Sandbox::new(), text_of("zero-rows/faces.csv"));
    let report = sandbox.audit("FILES/zero-rows/faces.csv");
    assert!(left_out(&report).contains("failed captures, 5 in all"));
    assert_eq!(
        (figure(&report, "/corpus/genuine"), bits(&report)),
        (91.0, 26.9)
    );
    let placeholder: String = (0..16).map(|n| format!(",0.0{n}")).collect();
    for other in [
        ",nan".repeat(16),
        ",".repeat(16),
        ",-1".repeat(16),
        placeholder,
    ] {
        sandbox.write("a.csv", table.replace(&",0.0".repeat(16), &other));
        assert_eq!(
            sandbox.audit("a.csv")["schemes"],
            report["schemes"],
            "{other}"
        );
    }
}

#[test]
fn a_person_under_two_names_counts_once() {
    let report = Sandbox::new().audit("FILES/copied-subject/table.csv");
    assert!(
        left_out(&report).contains("simulated-25")
            && left_out(&report).contains("same person as simulated-3")
    );
    assert_eq!(figure(&report, "/corpus/subjects"), 24.0);
}

#[test]
fn constant_columns_change_no_figure_and_a_profile_takes_rows_with_or_without_them() {
    let sandbox = Sandbox::new();
    let audit = |line: &str| {
        sandbox.json(&format!("audit FILES/constant-columns/{line} --scheme grid-lock --budget 4096 --folds 3 --search 2"))
    };
    let padded = audit("padded.csv");
    assert_eq!(padded["schemes"], audit("clean.csv")["schemes"]);
    assert!(left_out(&padded).contains("f14"));
    assert_eq!(
        sandbox.audit("FILES/constant-columns/padded.csv --keep f12")["corpus"]["columns"][12],
        "f12"
    );

    sandbox.run(
        "calibrate -o profile FILES/constant-columns/padded.csv --budget 4096 --target-frr 0.3",
    );
    assert!(sandbox.run("inspect profile").contains("\"f14\""));
    let [padded, clean] =
        ["padded", "clean"].map(|name| text_of(&format!("constant-columns/{name}.csv")));
    sandbox.write("own.csv", some_rows(&padded, 7));
    let key = sandbox.run("enroll -o me.bkg own.csv --profile profile --no-secret");
    for table in [padded, clean] {
        let rows = table
            .lines()
            .skip(1)
            .take(7)
            .map(|row| format!("[{}]\n", row.splitn(3, ',').last().unwrap()));
        sandbox.write("probe.json", String::from_iter(rows));
        sandbox.write("probe.csv", some_rows(&table, 7));
        for probe in ["probe.json", "probe.csv"] {
            assert_eq!(
                sandbox.run(&format!("keygen me.bkg {probe} --no-secret")),
                key
            );
        }
    }
    for corpus in ["padded", "clean"] {
        sandbox.run(&format!(
            "audit FILES/constant-columns/{corpus}.csv --profile profile --search 2"
        ));
    }
}

#[test]
fn columns_unlike_the_rest_are_a_question() {
    let (sandbox, file) = (Sandbox::new(), "FILES/metadata-columns/faces.csv");
    let names = "age,face_confidence,gender";
    sandbox.fails(
        &format!("audit {file}"),
        2,
        &[&format!("--ignore {names}"), "--keep"],
    );
    assert_eq!(
        bits(&sandbox.audit(&format!("{file} --ignore {names}"))),
        28.4
    );
    assert_eq!(
        bits(&sandbox.audit(&format!("{file} --keep {names}"))),
        35.2
    );

    let table = text_of("metadata-columns/faces.csv");
    let listed = table
        .lines()
        .skip(1)
        .map(|row| row.replacen(',', ",\"[", 1) + "]\"\n");
    sandbox.write(
        "lists.csv",
        "name,vector\n".to_owned() + &listed.collect::<String>(),
    );
    sandbox.fails("audit lists.csv", 2, &["--ignore f16,f17,f18"]);
    assert_eq!(bits(&sandbox.audit("lists.csv --ignore f16,f17,f18")), 28.4);
}

#[test]
fn events_are_no_samples() {
    let sandbox = Sandbox::new();
    let ticks = (0..400).map(|n| format!("u{},{},{},{}\n", n / 100, 20 * n, n * n % 17, n % 7));
    sandbox.write(
        "a.csv",
        "user,timestamp,ax,ay\n".to_owned() + &String::from_iter(ticks),
    );
    sandbox.fails("audit a.csv", 2, &["events", "--ignore timestamp"]);
    sandbox.fails(
        "audit FILES/row-per-event/keys.csv",
        2,
        &["events", "--keep keycode"],
    );
    sandbox.fails(
        "audit FILES/row-per-event/keys.csv --keep keycode,press_time,release_time",
        2,
        &["672 rows name only"],
    );
    assert_eq!(
        figure(
            &sandbox.audit("FILES/row-per-event/pens.csv"),
            "/corpus/genuine"
        ),
        48.0
    );
    sandbox.write(
        "a.csv",
        text_of("row-per-event/pens.csv").replace("location.x,location.y", "quer,hoch"),
    );
    sandbox.fails("audit a.csv", 2, &["--columns x=NAME,y=NAME"]);
    assert_eq!(
        figure(
            &sandbox.audit("a.csv --columns x=quer,y=hoch"),
            "/corpus/genuine"
        ),
        48.0
    );
}

#[test]
fn blank_samples_and_those_at_another_scale_are_told_so() {
    let (sandbox, table) = (Sandbox::new(), text_of("constant-columns/clean.csv"));
    sandbox.run(
        "calibrate -o profile FILES/constant-columns/clean.csv --budget 4096 --target-frr 0.3",
    );
    let rows = table.lines().skip(1).take(7).map(|row| {
        row.split(',')
            .skip(2)
            .map(|cell| cell.parse().unwrap())
            .collect()
    });
    let rows: Vec<Vec<f64>> = rows.collect();
    let unit = |row: &Vec<f64>| {
        Vec::from_iter(
            row.iter()
                .map(|value| value / row.iter().map(|own| own * own).sum::<f64>().sqrt()),
        )
    };
    sandbox.write("own.json", format!("{rows:?}"));
    sandbox.write(
        "unit.json",
        format!("{:?}", Vec::from_iter(rows.iter().map(unit))),
    );
    sandbox.write("zeros.json", format!("{:?}", [0.0; 12]));
    let enroll = "enroll -o me.bkg --profile profile --no-secret";
    sandbox.fails(
        &format!("{enroll} own.json zeros.json"),
        1,
        &["zeros.json", "sample 8 is blank"],
    );
    sandbox.fails(
        &format!("{enroll} unit.json"),
        1,
        &["not at the profile's scale"],
    );
    sandbox.run(&format!("{enroll} own.json"));
    sandbox.fails(
        "keygen me.bkg unit.json --no-secret",
        1,
        &["no match", "not at the profile's scale"],
    );
    sandbox.fails(
        "keygen me.bkg zeros.json --no-secret",
        1,
        &["no match: sample 1 is blank"],
    );
}

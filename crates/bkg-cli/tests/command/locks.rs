//! `calibrate`, `enroll`, `keygen` and `inspect`.

use std::fs;

use crate::sandbox::Sandbox;

pub(crate) const WRITER: &str = "pens/simulated-1/alone";

/// Simulated handwriting, a password, and the command line that enrols the first writer.
pub(crate) fn with_pens() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.run("simulate pen -o pens --subjects 2 --samples 12");
    sandbox.write("password", "correct horse\n");
    let samples: Vec<String> = (1..=5).map(|n| format!("{WRITER}/{n}.csv")).collect();
    (sandbox, format!("enroll {} -o me.bkg", samples.join(" ")))
}

#[test]
fn the_key_comes_back_and_a_wrong_password_looks_like_a_wrong_signature() {
    let (sandbox, enroll) = with_pens();
    let key = sandbox.run(&format!("{enroll} --password-file password"));
    assert!(
        key.len() == 65
            && key
                .trim_end()
                .bytes()
                .all(|b| matches!(b, b'0'..=b'9' | b'a'..=b'f'))
    );
    sandbox.write("from-notepad", "\u{feff}correct horse\r\n");
    let keygen = format!("keygen me.bkg {WRITER}/6.csv --password-file from-notepad");
    assert_eq!(sandbox.run(&keygen), key);

    sandbox.write("wrong", "correct horse \n");
    let wrong_password = sandbox.fails(
        &format!("keygen me.bkg {WRITER}/6.csv --password-file wrong"),
        1,
        &[],
    );
    let wrong_writer = sandbox.fails(
        "keygen me.bkg pens/simulated-2/alone/1.csv --password-file password",
        1,
        &[],
    );
    assert_eq!(wrong_password, wrong_writer);
    let line = format!("keygen me.bkg {WRITER}/6.csv --no-secret");
    sandbox.fails(&line, 2, &["needs its password"]);

    let inspection = sandbox.run("inspect me.bkg");
    assert!(
        inspection.contains("Argon2id")
            && inspection.contains("SVC2004")
            && !inspection.contains(key.trim())
    );
}

#[test]
fn a_template_is_replaced_only_with_force_and_binding_keeps_its_key() {
    let (sandbox, enroll) = with_pens();
    let key = sandbox.run(&format!("{enroll} --no-secret"));
    let old = fs::read(sandbox.path("me.bkg")).unwrap();
    sandbox.fails(&format!("{enroll} --no-secret"), 2, &["me.bkg", "--force"]);
    assert_eq!(fs::read(sandbox.path("me.bkg")).unwrap(), old);

    sandbox.write("key", &key);
    sandbox.write("device", "0F".repeat(32));
    let keygen = format!("{enroll} --force --key-file key --device-key-file device");
    assert_eq!(sandbox.run(&keygen), key);
    let keygen = format!("keygen me.bkg {WRITER}/6.csv --device-key-file device");
    assert_eq!(sandbox.run(&keygen), key);
}

#[test]
fn a_refresh_or_a_new_password_replaces_the_template_only_when_asked_and_after_a_match() {
    let (sandbox, enroll) = with_pens();
    let key = sandbox.run(&format!("{enroll} --password-file password"));
    sandbox.write("new", "battery staple\n");
    sandbox.write("blank", "\n");
    let keygen = |options: &str| format!("keygen me.bkg {WRITER}/6.csv --password-file {options}");
    let stored = || fs::read(sandbox.path("me.bkg")).unwrap();
    let first = stored();
    assert_eq!(sandbox.run(&keygen("password")), key);
    sandbox.fails(&keygen("new --refresh"), 1, &["no match"]);
    sandbox.fails(&keygen("password --new-password-file blank"), 2, &["empty"]);
    sandbox.fails(
        &keygen("password --new-password-file me.bkg"),
        2,
        &["also reads"],
    );
    assert_eq!(stored(), first);

    let mut access = fs::metadata(sandbox.path("me.bkg")).unwrap().permissions();
    access.set_readonly(cfg!(unix));
    fs::set_permissions(sandbox.path("me.bkg"), access.clone()).unwrap();
    assert_eq!(sandbox.run(&keygen("password --refresh")), key);
    assert_eq!(
        fs::metadata(sandbox.path("me.bkg")).unwrap().permissions(),
        access
    );
    assert_ne!(stored(), first);
    assert_eq!(
        sandbox.run(&keygen("password --new-password-file new")),
        key
    );
    assert_eq!(sandbox.run(&keygen("new")), key);
    sandbox.fails(&keygen("password"), 1, &["no match"]);
}

#[test]
fn a_key_moves_from_format_1_by_enrolling_it_again() {
    let (sandbox, enroll) = with_pens();
    sandbox.write("old.bkg", include_bytes!("golden/pen.bkg"));
    sandbox.write("password", "golden");
    let line = "keygen old.bkg GOLDEN/simulated-probe.csv --password-file password --refresh";
    sandbox.fails(line, 2, &["format 1", "--key-file"]);
    let key = sandbox.run("keygen old.bkg GOLDEN/simulated-probe.csv --password-file password");
    sandbox.write("key", &key);
    sandbox.run(&format!("{enroll} --key-file key --no-secret"));
    let keygen = format!("keygen me.bkg {WRITER}/6.csv --no-secret --refresh");
    assert_eq!(sandbox.run(&keygen), key);
}

#[test]
fn a_strangers_sample_is_named_by_its_file_and_copies_count_once() {
    let (sandbox, _) = with_pens();
    let enroll = |files: &[&str]| format!("enroll -o me.bkg --no-secret {}", files.join(" "));
    let [a, b, stranger] = [
        &format!("{WRITER}/1.csv"),
        &format!("{WRITER}/2.csv"),
        "pens/simulated-2/alone/1.csv",
    ];
    sandbox.fails(&enroll(&[a, b, a]), 1, &["at least 3 samples, and has 2"]);
    let told = sandbox.fails(
        &enroll(&[a, stranger, b]),
        1,
        &[stranger, "sample 2 is unlike"],
    );
    assert!(!told.contains(WRITER) && !sandbox.path("me.bkg").exists());
}

#[test]
fn bad_secrets_and_templates_exit_2_and_a_line_is_refused() {
    let (sandbox, enroll) = with_pens();
    sandbox.write("empty", "\n");
    let line = format!("{enroll} --password-file empty");
    sandbox.fails(&line, 2, &["the password is empty"]);
    let line = format!("{enroll} --device-key-file password");
    sandbox.fails(&line, 2, &["64 hex digits"]);
    sandbox.write("line.csv", "stroke,x,y,t\n1,0,0,0\n1,900,0,500\n");
    sandbox.fails(
        "enroll -o me.bkg line.csv line.csv line.csv --no-secret",
        1,
        &["refused"],
    );
    assert!(!sandbox.path("me.bkg").exists());

    sandbox.run(&format!("{enroll} --no-secret"));
    sandbox.write("cut.bkg", &fs::read(sandbox.path("me.bkg")).unwrap()[..999]);
    sandbox.fails(
        "keygen cut.bkg line.csv --no-secret",
        2,
        &["cut.bkg", "damaged"],
    );
    sandbox.fails("inspect line.csv", 2, &["line.csv", "not a bkg template"]);
}

/// Calibrates on all of `table` but its first subject, who then enrols and comes back.
fn round_trip(sandbox: &Sandbox, table: &str, samples: usize, options: &str) {
    let lines: Vec<&str> = table.lines().collect();
    let rows = |rows: &[&str]| format!("{}\n{}\n", lines[0], rows.join("\n"));
    sandbox.write("population.csv", rows(&lines[1 + samples..]));
    sandbox.write("enrolment.csv", rows(&lines[1..4]));
    sandbox.write("probe.csv", rows(&lines[4..5]));
    sandbox.write("stranger.csv", rows(&lines[lines.len() - 1..]));
    sandbox.run(&format!("calibrate population.csv -o profile {options}"));
    let key = sandbox.run("enroll --profile profile -o me.bkg enrolment.csv --no-secret");
    assert_eq!(sandbox.run("keygen me.bkg probe.csv --no-secret"), key);
    sandbox.fails("keygen me.bkg stranger.csv --no-secret", 1, &[]);
    assert_eq!(
        sandbox.run("keygen me.bkg stranger.csv enrolment.csv --no-secret"),
        key
    );
    let line = "enroll --profile profile -o all.bkg population.csv --no-secret";
    sandbox.fails(line, 2, &["a second subject"]);
}

#[test]
fn a_profile_of_a_feature_table_takes_tables() {
    let names: String = (0..20).map(|column| format!(",f{column}")).collect();
    let mut table = format!("subject{names}\n");
    for (subject, sample) in
        (0..40u8).flat_map(|subject| (0..6).map(move |sample| (subject, sample)))
    {
        let (own, noise) = (blake3::hash(&[subject]), blake3::hash(&[subject, sample]));
        let pairs = own.as_bytes().iter().zip(noise.as_bytes()).take(20);
        let values: String = pairs
            .map(|(&own, &noise)| format!(",{}", f64::from(own) + f64::from(noise) / 16.0))
            .collect();
        table += &format!("{subject}{values}\n");
    }
    let sandbox = Sandbox::new();
    round_trip(&sandbox, &table, 6, "--target-frr 0.01 --budget 1000000");

    let header = "{'descr': '<f8', 'fortran_order': False, 'shape': (20,), }\n";
    let row = table.lines().nth(3).unwrap().split(',').skip(1);
    let row: Vec<u8> = row
        .flat_map(|cell| cell.parse::<f64>().unwrap().to_le_bytes())
        .collect();
    sandbox.write(
        "probe.npy",
        [
            b"\x93NUMPY\x01\x00",
            &[header.len() as u8, 0][..],
            header.as_bytes(),
            &row,
        ]
        .concat(),
    );
    sandbox.run("keygen me.bkg probe.npy --no-secret");
}

#[test]
fn a_profile_of_a_bit_table_takes_tables() {
    let sandbox = Sandbox::new();
    sandbox.run("simulate iris -o eyes.csv --subjects 21 --samples 6");
    let table = fs::read_to_string(sandbox.path("eyes.csv")).unwrap();
    round_trip(
        &sandbox,
        &table,
        6,
        "--template-size 1000000 --budget 4000000 --probes 2",
    );
    assert!(
        sandbox
            .run("inspect profile")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .contains("2 samples in each")
    );
    let line = "calibrate population.csv -o other --probes 4";
    sandbox.fails(line, 2, &["1 to 3 probes"]);
    assert!(fs::metadata(sandbox.path("me.bkg")).unwrap().len() <= 1_000_000);
    assert!(sandbox.run("inspect me.bkg").contains("simulated"));
}

/// Each n of a "2^n" in `text`.
fn powers(text: &str) -> Vec<u32> {
    let exponent = |rest: &str| {
        rest.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    };
    text.split("2^").skip(1).filter_map(exponent).collect()
}

#[test]
fn enrolment_leads_with_the_attacker_who_knows_the_words() {
    let (sandbox, enroll) = with_pens();
    let told = sandbox.messages(&format!("{enroll} --no-secret"));
    let lock = bkg::pen_profile().unwrap();
    let median = lock.provenance().checked.unwrap().median_bits as u32;
    assert!(
        matches!(powers(&told)[..], [known, secret] if known < secret && secret <= median),
        "{told}"
    );
    assert!(told.contains("private phrase"));
}

#[test]
fn a_profile_in_format_1_enrols_and_its_figures_are_not_repeated() {
    let (sandbox, enroll) = with_pens();
    sandbox.write("old", include_bytes!("golden/pen-profile-1.bkg"));
    let told = sandbox.messages(&format!("{enroll} --no-secret --profile old"));
    assert!(
        powers(&told).is_empty() && told.contains("never checked"),
        "{told}"
    );
    sandbox.run(&format!("keygen me.bkg {WRITER}/6.csv --no-secret"));
    // The one power is the owner's budget.
    assert_eq!(powers(&sandbox.run("inspect old")), [20]);
}

#[test]
fn a_profile_is_audited_as_it_is_and_too_few_subjects_get_no_model() {
    let sandbox = Sandbox::new();
    let audit = |subjects: usize| {
        sandbox.run(&format!(
            "simulate pen -o {subjects} --subjects {subjects} --samples 6"
        ));
        let mut report = sandbox.json(&format!("audit {subjects} --profile built-in --search 8"));
        assert_eq!(report["schemes"].as_array().unwrap().len(), 1);
        report["schemes"][0].take()
    };
    let (enough, few) = (audit(10), audit(3));
    assert!(enough["profile"].as_str().unwrap().contains("SVC2004"));
    assert_eq!(enough["near_misses"]["pairs"], 45);
    assert!(
        few["rates"]["frr"].is_f64()
            && few["attacks"]["best-first"].is_null()
            && few["attacks"]["calibrated-median"].is_null()
    );

    sandbox.run("simulate iris -o eyes.tsv --subjects 2");
    let line = "audit eyes.tsv --profile built-in";
    sandbox.fails(line, 2, &["takes handwriting"]);
}

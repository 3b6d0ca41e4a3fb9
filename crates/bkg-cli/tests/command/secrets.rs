//! Passwords, their cost, and recovery codes.

use std::fs;

use crate::locks::{WRITER, with_pens};
use crate::sandbox::Sandbox;

#[test]
fn a_new_password_is_text_that_can_be_typed() {
    let (sandbox, enroll) = with_pens();
    sandbox.run(&format!("{enroll} --password-file password"));
    for (password, cause) in [
        ("\n \r\n\n", "is empty"),
        ("gr\u{fffd}n1234", "UTF-8"),
        ("two\nlines", "control character"),
    ] {
        sandbox.write("unfit", password);
        let line = format!("{enroll} --force --password-file unfit");
        sandbox.fails(&line, 2, &["unfit", cause]);
        sandbox.fails(
            &format!(
                "keygen me.bkg {WRITER}/6.csv --password-file password --new-password-file unfit"
            ),
            2,
            &[cause],
        );
    }
}

#[test]
fn stored_templates_open_and_refresh_with_passwords_that_are_now_refused() {
    let sandbox = Sandbox::new();
    for (template, password, key, mismatch) in [
        (
            &include_bytes!("golden/garbled-password.bkg")[..],
            "gr\u{fffd}n\t1234",
            "7b3025fc118327ec",
            (1, "UTF-8"),
        ),
        (
            include_bytes!("golden/blank-password.bkg"),
            "\n \r\n\n",
            "555402e6dec562ba",
            (2, "the password is empty"),
        ),
    ] {
        sandbox.write("old.bkg", template);
        sandbox.write("password", password);
        let keygen = |template| {
            format!("keygen {template} GOLDEN/simulated-probe.csv --password-file password")
        };
        assert!(sandbox.run(&keygen("--refresh old.bkg")).starts_with(key));
        assert!(sandbox.run(&keygen("old.bkg")).starts_with(key));
        sandbox.fails(&keygen("GOLDEN/pen.bkg"), mismatch.0, &[mismatch.1]);
    }
}

#[test]
fn a_secret_in_place_of_its_file_is_not_shown() {
    let (sandbox, enroll) = with_pens();
    for option in ["--password-file", "--device-key-file", "--key-file"] {
        let told = sandbox.fails(&format!("{enroll} {option} Zq9#hunter2"), 2, &[option]);
        assert!(!told.contains("Zq"), "{told}");
    }
    let keygen = format!("keygen GOLDEN/pen.bkg {WRITER}/6.csv");
    for line in [
        format!("{enroll} --recovery-code "),
        format!("{keygen} --new-password "),
        format!("{keygen} --new-password="),
    ] {
        let told = sandbox.fails(&format!("{line}Zq9#hunter2"), 2, &[]);
        assert!(!told.contains("Zq"), "{told}");
    }
}

#[test]
fn a_cost_is_stated_raised_and_never_lowered() {
    let (sandbox, enroll) = with_pens();
    let cost = |line: &str| {
        sandbox.run(&format!("{line} --password-file password"));
        let cost = bkg::inspect(&fs::read(sandbox.path("me.bkg")).unwrap())
            .unwrap()
            .secret
            .unwrap()
            .cost()
            .unwrap();
        (cost.memory_kib() / 1024, cost.passes())
    };
    assert_eq!(cost(&format!("{enroll} --password-cost 1,4")), (1, 4));
    let keygen = |options| format!("keygen me.bkg {WRITER}/6.csv {options}");
    assert_eq!(cost(&keygen("--password-cost 2,1")), (2, 4));
    assert_eq!(
        cost(&keygen("--new-password-file password --password-cost 65,1")),
        (65, 4)
    );
    assert_eq!(cost(&keygen("--refresh")), (65, 4));
    for options in [
        "--password-file password --password-cost 65536,3",
        "--no-secret --password-cost 64,3",
    ] {
        sandbox.fails(
            &format!("{enroll} --force {options}"),
            2,
            &["a cost is for a password"],
        );
    }
}

#[test]
fn a_code_binds_its_key_and_a_mistyped_one_replaces_nothing() {
    let (sandbox, enroll) = with_pens();
    let code = sandbox.run(&format!("{enroll} --no-secret --recovery-code"));
    let keygen = format!("keygen me.bkg {WRITER}/6.csv --no-secret");
    assert_eq!(sandbox.run(&format!("{keygen} --recovery-code")), code);
    let hex = sandbox.run(&keygen);
    let before = fs::read(sandbox.path("me.bkg")).unwrap();
    let again = format!("{enroll} --no-secret --force --key-file paper");

    let slip = if &code[9..10] == "q" { "p" } else { "q" };
    sandbox.write("paper", [&code[..9], slip, &code[10..]].concat());
    sandbox.fails(&again, 2, &["paper", "mistyped"]);
    assert_eq!(fs::read(sandbox.path("me.bkg")).unwrap(), before);
    for text in [&code, &hex] {
        sandbox.write(
            "paper",
            format!("\u{feff}{} {}\r\n", text[..8].to_uppercase(), &text[8..]),
        );
        assert_eq!(sandbox.run(&again), hex);
    }
}

//! No output destroys an input, and a path that cannot be written is found before any work.

use std::fs;

use crate::sandbox::Sandbox;

const ENROLL: &str = "enroll a.csv b.csv c.csv";

fn with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("simulate pen -o own --subjects 2 --samples 4");
    for (number, name) in (1..).zip(["a.csv", "b.csv", "c.csv"]) {
        fs::rename(
            sandbox.path(&format!("own/simulated-1/alone/{number}.csv")),
            sandbox.path(name),
        )
        .unwrap();
    }
    sandbox.write("device", blake3::hash(b"device").to_hex().as_str());
    sandbox.write("key", blake3::hash(b"key").to_hex().as_str());
    sandbox.write("password", "correct horse");
    sandbox.write("profile", bkg::pen_profile().unwrap().to_bytes().unwrap());
    sandbox
}

fn refuses_and_keeps(sandbox: &Sandbox, line: &str, file: &str) {
    let before = fs::read(sandbox.path(file)).unwrap();
    let told = sandbox.messages(line);
    assert!(told.contains("also reads that file"), "{line}: {told}");
    assert_eq!(fs::read(sandbox.path(file)).unwrap(), before, "{line}");
}

#[test]
fn an_output_that_is_an_input_is_refused() {
    let sandbox = with_inputs();
    for (options, file) in [
        ("--no-secret", "a.csv"),
        ("--device-key-file device", "device"),
        ("--password-file password", "password"),
        ("--no-secret --key-file key", "key"),
        ("--no-secret --profile profile", "profile"),
    ] {
        refuses_and_keeps(
            &sandbox,
            &format!("{ENROLL} {options} --force -o ./{file}"),
            file,
        );
    }
    fs::hard_link(sandbox.path("a.csv"), sandbox.path("twin")).unwrap();
    refuses_and_keeps(
        &sandbox,
        &format!("{ENROLL} --no-secret --force -o twin"),
        "twin",
    );

    sandbox.run("simulate pen -o pens --subjects 2 --samples 4");
    let sample = "pens/simulated-1/alone/1.csv";
    refuses_and_keeps(
        &sandbox,
        &format!("calibrate pens --force -o {sample}"),
        sample,
    );
    sandbox.write("scores.html", "1 0.9\n0 0.1\n");
    refuses_and_keeps(
        &sandbox,
        "rates --similarity scores.html --html scores.html",
        "scores.html",
    );
    sandbox.run("rates --similarity scores.html --figures plots");
    let figure = fs::read_dir(sandbox.path("plots"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .with_extension("csv");
    let figure = format!("plots/{}", figure.file_name().unwrap().display());
    sandbox.write(&figure, "1 0.9\n0 0.1\n");
    refuses_and_keeps(
        &sandbox,
        &format!("rates --similarity {figure} --figures plots"),
        &figure,
    );
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_stays_and_the_file_that_it_names_is_replaced() {
    use std::os::unix::fs::symlink;
    let sandbox = with_inputs();
    sandbox.write("vault/me.bkg", "the old template");
    symlink("vault/me.bkg", sandbox.path("link")).unwrap();
    let key = sandbox.run(&format!("{ENROLL} --no-secret --force -o link"));
    assert!(sandbox.path("link").is_symlink());
    assert_eq!(sandbox.run("keygen vault/me.bkg a.csv --no-secret"), key);
    symlink("device", sandbox.path("alias")).unwrap();
    refuses_and_keeps(
        &sandbox,
        &format!("{ENROLL} --device-key-file device --force -o alias"),
        "device",
    );
}

/// No corpus exists, so only a check that comes before reading it can name the output.
#[test]
fn outputs_are_checked_before_any_input_is_read() {
    let sandbox = with_inputs();
    for line in [
        "audit absent --html nowhere/page.html",
        "study absent --figures password/nowhere",
        "calibrate absent -o nowhere/profile",
        "enroll absent --no-secret -o nowhere/",
    ] {
        assert!(
            !sandbox.fails(line, 2, &["folder"]).contains("absent"),
            "{line}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_template_that_replaces_a_public_file_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = with_inputs();
    sandbox.write("old", "anything");
    fs::set_permissions(sandbox.path("old"), fs::Permissions::from_mode(0o666)).unwrap();
    sandbox.run(&format!("{ENROLL} --no-secret --force -o old"));
    assert_eq!(
        fs::metadata(sandbox.path("old"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

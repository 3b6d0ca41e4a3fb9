//! No output destroys an input, and a path that cannot be written is found before any work.

use std::fs;

use crate::sandbox::Sandbox;

const ENROLL: &str = "enroll a.csv a.csv a.csv";

fn with_inputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", include_str!("golden/simulated-probe.csv"));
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

/// The key file is a pipe, so enrolment waits there while another program takes the output's name.
#[cfg(unix)]
#[test]
fn a_key_whose_template_was_not_written_is_called_void() {
    use std::io::Write;
    use std::process::{Command, Stdio};
    let sandbox = with_inputs();
    assert!(
        Command::new("mkfifo")
            .arg(sandbox.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    let mut command = sandbox.command(&format!("{ENROLL} --device-key-file pipe -o me.bkg"));
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut pipe = fs::File::options()
        .write(true)
        .open(sandbox.path("pipe"))
        .unwrap();
    sandbox.write("me.bkg", "another's");
    pipe.write_all(&fs::read(sandbox.path("device")).unwrap())
        .unwrap();
    drop(pipe);
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 65));
    assert!(String::from_utf8_lossy(&output.stderr).contains("key printed above is void"));
    assert_eq!(fs::read(sandbox.path("me.bkg")).unwrap(), b"another's");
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

#[test]
fn a_password_file_of_blank_lines_is_empty_and_still_opens_what_it_locked() {
    let sandbox = with_inputs();
    sandbox.write("blank", "\n \r\n\n");
    sandbox.fails(
        &format!("{ENROLL} --password-file blank -o me.bkg"),
        2,
        &["the password is empty"],
    );
    sandbox.fails(
        "keygen GOLDEN/pen.bkg a.csv --password-file blank",
        2,
        &["the password is empty"],
    );
    let sample = bkg::Sample::from(bkg_features::read_sample(sandbox.path("a.csv")).unwrap());
    let enrolled =
        bkg::enroll(&vec![sample; 3], &bkg::Secret::password("\n \r\n").unwrap()).unwrap();
    sandbox.write("old.bkg", enrolled.template);
    sandbox.run("keygen old.bkg a.csv --password-file blank");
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

//! Two writers on one template, writers that die, and writes that fail.
#![cfg(unix)]

use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, Output, Stdio};

use crate::locks::{WRITER, with_pens};
use crate::sandbox::Sandbox;

fn spawn(mut command: Command) -> Child {
    command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// Runs `line` up to where it asks for its password, then `meanwhile`, and then the rest of it.
fn held_at_its_password(sandbox: &Sandbox, line: &str, meanwhile: impl FnOnce()) -> Output {
    assert!(
        Command::new("mkfifo")
            .arg(sandbox.path("pipe"))
            .status()
            .unwrap()
            .success()
    );
    let child = spawn(sandbox.command(&format!("{line} --password-file pipe")));
    let mut pipe = File::options()
        .write(true)
        .open(sandbox.path("pipe"))
        .unwrap();
    meanwhile();
    pipe.write_all(b"correct horse").unwrap();
    drop(pipe);
    fs::remove_file(sandbox.path("pipe")).unwrap();
    child.wait_with_output().unwrap()
}

/// Runs `line` where no file may pass 4 kB. The system kills it at that write, unless it is to `survive`.
fn with_little_room(sandbox: &Sandbox, line: &str, survive: bool) -> Output {
    let trap = if survive { "trap '' XFSZ;" } else { "" };
    let script = format!("{trap} ulimit -c 0; ulimit -f 8; exec \"$0\" {line}");
    let mut command = Command::new("sh");
    command
        .args(["-c", &script, env!("CARGO_BIN_EXE_bkg")])
        .current_dir(sandbox.path(""));
    command.output().unwrap()
}

/// The sizes of the hidden files in `folder`.
fn drafts(sandbox: &Sandbox, folder: &str) -> Vec<u64> {
    let entries = fs::read_dir(sandbox.path(folder)).unwrap().flatten();
    let hidden = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."));
    hidden
        .map(|entry| entry.metadata().unwrap().len())
        .collect()
}

fn keygen(options: &str) -> String {
    format!("keygen me.bkg {WRITER}/6.csv {options}")
}

#[test]
fn the_second_of_two_writers_changes_nothing_and_says_so() {
    let (sandbox, enroll) = with_pens();
    sandbox.write("new", "battery staple");
    let force = format!("{enroll} --force");
    let (refresh, change) = (keygen("--refresh"), keygen("--new-password-file new"));
    for (slow, quick) in [
        (&refresh, &change),
        (&refresh, &force),
        (&change, &refresh),
        (&force, &change),
        (&force, &force),
    ] {
        sandbox.run(&format!("{force} --password-file password"));
        let mut winners = Vec::new();
        let output = held_at_its_password(&sandbox, slow, || {
            sandbox.run(&format!("{quick} --password-file password"));
            winners = fs::read(sandbox.path("me.bkg")).unwrap();
        });
        let told = String::from_utf8_lossy(&output.stderr);
        assert_eq!(
            (output.status.code(), output.stdout.len()),
            (Some(2), 0),
            "{slow}, {quick}: {told}"
        );
        assert!(told.contains("changed since it was read"), "{told}");
        assert_eq!(fs::read(sandbox.path("me.bkg")).unwrap(), winners);
    }
}

/// The test holds the folder's lock, so the command waits between printing its key and writing.
#[test]
fn a_file_that_changes_at_the_last_moment_stays_and_the_key_is_called_void() {
    use std::io::{BufRead, BufReader};
    let (sandbox, enroll) = with_pens();
    for (force, anothers) in [("", "another's"), (" --force", "a third's")] {
        let folder = File::open(sandbox.path("")).unwrap();
        folder.lock().unwrap();
        let mut child = spawn(sandbox.command(&format!("{enroll} --no-secret{force}")));
        let mut key = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut key)
            .unwrap();
        sandbox.write("me.bkg", anothers);
        folder.unlock().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), key.len()), (Some(2), 65));
        assert!(String::from_utf8_lossy(&output.stderr).contains("key printed above is void"));
        assert_eq!(
            fs::read(sandbox.path("me.bkg")).unwrap(),
            anothers.as_bytes()
        );
    }
}

#[test]
fn a_writer_killed_in_its_write_leaves_the_template_whole_and_the_next_removes_its_draft() {
    let (sandbox, enroll) = with_pens();
    let key = sandbox.run(&format!("{enroll} --password-file password"));
    for line in [format!("{enroll} --force"), keygen("--refresh")] {
        let before = fs::read(sandbox.path("me.bkg")).unwrap();
        let output = with_little_room(&sandbox, &format!("{line} --password-file password"), false);
        assert!(output.status.signal().is_some(), "{output:?}");
        assert!(matches!(drafts(&sandbox, "")[..], [len] if len >= 4096));
        assert_eq!(fs::read(sandbox.path("me.bkg")).unwrap(), before);
        assert_eq!(
            sandbox.run(&keygen(
                "--password-file password --new-password-file password"
            )),
            key
        );
        assert_eq!(drafts(&sandbox, ""), [0; 0]);
    }
}

#[test]
fn a_report_that_cannot_be_written_leaves_the_earlier_one() {
    let sandbox = Sandbox::new();
    sandbox.write("scores", "1 0.9\n1 0.4\n0 0.5\n0 0.1\n");
    fs::create_dir(sandbox.path("out")).unwrap();
    let contents = || {
        let files = fs::read_dir(sandbox.path("out")).unwrap().flatten();
        files
            .map(|file| (file.path(), fs::read(file.path()).unwrap()))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    for output in ["--figures out", "--html out/page.html"] {
        let line = format!("rates --similarity scores {output}");
        sandbox.run(&line);
        let before = contents();
        assert_eq!(
            with_little_room(&sandbox, &line, true).status.code(),
            Some(2)
        );
        assert!(contents() == before, "{output}");
    }
    let mode = |name| fs::metadata(sandbox.path(name)).unwrap().mode();
    assert_eq!(mode("out/page.html"), mode("scores"));
}

#[test]
#[ignore = "needs root"]
fn as_another_user_a_refresh_gives_the_old_groups_rights_to_no_other() {
    const NOBODY: u32 = 65534;
    let (sandbox, enroll) = with_pens();
    sandbox.run(&format!("{enroll} --no-secret"));
    fs::copy(env!("CARGO_BIN_EXE_bkg"), sandbox.path("bkg")).unwrap();
    fs::set_permissions(sandbox.path(""), Permissions::from_mode(0o777)).unwrap();
    for (group, expected) in [(NOBODY, 0o664), (0, 0o604)] {
        chown(sandbox.path("me.bkg"), Some(0), Some(group)).unwrap();
        fs::set_permissions(sandbox.path("me.bkg"), Permissions::from_mode(0o664)).unwrap();
        let mut command = Command::new(sandbox.path("bkg"));
        command
            .args(keygen("--no-secret --refresh").split(' '))
            .current_dir(sandbox.path(""));
        assert!(
            command
                .uid(NOBODY)
                .gid(NOBODY)
                .output()
                .unwrap()
                .status
                .success()
        );
        let now = fs::metadata(sandbox.path("me.bkg")).unwrap();
        assert_eq!((now.gid(), now.mode() & 0o777), (NOBODY, expected));
    }
}

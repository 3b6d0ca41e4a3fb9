use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

/// An empty folder in which to run `bkg`.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// `line` is split at spaces. `DATA/` at the start of a word stands for `BKG_DATA`, and
    /// `FILES/` and `GOLDEN/` for the folders here.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bkg"));
        let word = |word: &str| match word.split_once('/') {
            Some(("DATA", name)) => data(name),
            Some(("FILES", name)) => fixture("files", name),
            Some(("GOLDEN", name)) => fixture("golden", name),
            _ => word.into(),
        };
        command
            .current_dir(self.0.path())
            .args(line.split(' ').map(word))
            .stdin(Stdio::null());
        command
    }

    /// The stdout of a command that must succeed.
    pub(crate) fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    /// The stderr of a command, however it ends.
    pub(crate) fn messages(&self, line: &str) -> String {
        String::from_utf8(self.command(line).output().unwrap().stderr).unwrap()
    }

    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// A quick audit of the corpus in `line`.
    pub(crate) fn audit(&self, line: &str) -> Value {
        self.json(&format!(
            "audit {line} --scheme biometric-hash --folds 3 --search 2"
        ))
    }

    /// The stderr of a command that must exit with `code`, print no result, and say `words`.
    pub(crate) fn fails(&self, line: &str, code: i32, words: &[&str]) -> String {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(output.stdout.is_empty(), "{line}");
        assert!(
            words.iter().all(|word| message.contains(word)),
            "{line}: {message}"
        );
        message
    }
}

pub(crate) fn fixture(folder: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests/command", folder, name]
        .iter()
        .collect()
}

pub(crate) fn text_of(name: &str) -> String {
    fs::read_to_string(fixture("files", name)).unwrap()
}

pub(crate) fn data(name: &str) -> PathBuf {
    let root = std::env::var_os("BKG_DATA").expect("BKG_DATA names the data folder");
    PathBuf::from(root).join(name)
}

/// The number at a JSON pointer.
pub(crate) fn figure(value: &Value, pointer: &str) -> f64 {
    value
        .pointer(pointer)
        .and_then(Value::as_f64)
        .unwrap_or_else(|| panic!("no number at {pointer}"))
}

#[track_caller]
pub(crate) fn assert_within(value: &Value, pointer: &str, range: std::ops::RangeInclusive<f64>) {
    let found = figure(value, pointer);
    assert!(
        range.contains(&found),
        "{pointer} is {found}, outside {range:?}"
    );
}

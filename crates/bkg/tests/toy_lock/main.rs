//! A lock for a new kind of reading needs its own files, and one line in each crate. This adds a toy
//! one to a copy of the workspace, and runs `files/program.rs` there.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::process::Command;

/// Each of `files/`, and where it goes.
const FILES: [[&str; 2]; 3] = [
    ["parameters.rs", "bkg-core/src/templates/toy.rs"],
    ["mechanism.rs", "bkg-schemes/src/locks/toy.rs"],
    ["program.rs", "bkg/examples/toy.rs"],
];

/// A file, a line in it, and the line to add after that.
const LINES: &str = "\
bkg-core/src/templates/mod.rs | mod sealed; | pub mod toy;
bkg-features/src/kinds.rs | Bits(BitString, BitCount), | #[doc = \"A toy.\"] Knocks(bkg_core::templates::toy::Knocks, &'static str),
bkg-schemes/src/locks/mod.rs | mod tester; | pub mod toy;
bkg/src/lock.rs | decoded::<GridLock>, | decoded::<bkg_schemes::toy::KnockLock>,";

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir_all(to).unwrap();
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            copy(&entry.path(), &to.join(entry.file_name()));
        }
    } else {
        fs::write(to, fs::read(from).unwrap()).unwrap();
    }
}

#[test]
fn a_new_lock_enrols_opens_refreshes_and_is_described_through_bkg() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let copied = Path::new(env!("CARGO_TARGET_TMPDIR")).join("toy-lock");
    let crates = copied.join("crates");
    let _ = fs::remove_dir_all(&crates);
    for name in ["crates", "benches", "examples", "Cargo.toml", "Cargo.lock"] {
        copy(&workspace.join(name), &copied.join(name));
    }
    fs::create_dir(crates.join("bkg/examples")).unwrap();
    let own = crates.join("bkg/tests/toy_lock/files");
    for [name, path] in FILES {
        copy(&own.join(name), &crates.join(path));
    }
    for row in LINES.lines() {
        let [path, before, line] = Vec::from_iter(row.split(" | ")).try_into().unwrap();
        let text = fs::read_to_string(crates.join(path)).unwrap();
        assert_eq!(text.matches(before).count(), 1, "{path}");
        let longer = text.replace(before, &format!("{before}\n{line}"));
        fs::write(crates.join(path), longer).unwrap();
    }
    let output = Command::new(env!("CARGO"))
        .args("run --quiet --locked -p bkg --example toy".split(' '))
        .env("CARGO_TARGET_DIR", copied.join("target"))
        .env("CARGO_PROFILE_DEV_OPT_LEVEL", "0")
        .current_dir(&copied)
        .output()
        .unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{messages}");
}

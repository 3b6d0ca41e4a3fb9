//! The key tables of an audit, as the command line names them.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use bkg_audit::{KeyTrials, Within};

use crate::source::Source;

#[derive(clap::Args)]
#[command(next_help_heading = "Schemes written elsewhere")]
pub(crate) struct KeyTables {
    /// A table with a row per trial: template, subject, kind (enroll, genuine, random, skilled or
    /// population), and the integer key elements, which are all empty where there was no key. Repeat
    /// for several; tables with one NAME are points of one curve
    #[arg(long, value_name = "[NAME=]TABLE", group = "input")]
    keys: Vec<OsString>,

    /// Accept a key that differs in up to N elements, or `tune` N to each target FRR. Give one
    /// value, or one for each table
    #[arg(long, value_name = "N|tune", value_delimiter = ',', requires = "keys", value_parser = within)]
    tolerance: Vec<Within>,

    /// Declare that there are 2^N keys: the claim, and the most that one can cost. Give one value,
    /// or one for each table
    #[arg(long, value_name = "N", value_delimiter = ',', requires = "keys", value_parser = clap::value_parser!(u32).range(1..))]
    key_bits: Vec<u32>,
}

impl KeyTables {
    pub(crate) fn paths(&self) -> Vec<PathBuf> {
        self.keys
            .iter()
            .map(|argument| split(argument).1.into())
            .collect()
    }

    pub(crate) fn is_tuned(&self) -> bool {
        self.tolerance.contains(&Within::Tuned)
    }

    pub(crate) fn read(&self, source: &Source) -> anyhow::Result<Vec<KeyTrials>> {
        let count = self.keys.len();
        for (option, given) in [
            ("--tolerance", self.tolerance.len()),
            ("--key-bits", self.key_bits.len()),
        ] {
            ensure!(
                given <= 1 || given == count,
                "{option} has {given} values for {count} key table(s); give one, or one for each"
            );
        }
        let paths = self.paths();
        let read = |(number, argument): (usize, &OsString)| {
            let (name, path) = split(argument);
            let mut trials = source.read_keys(path)?;
            let namesakes = paths
                .iter()
                .filter(|other| other.file_stem() == path.file_stem());
            let unnamed = path
                .file_stem()
                .filter(|_| namesakes.count() == 1)
                .unwrap_or(path.as_os_str());
            if let Some(name) = name
                .map(String::from)
                .or((count > 1).then(|| unnamed.to_string_lossy().into()))
            {
                trials = trials.named(name);
            }
            if let Some(&within) = self.tolerance.get(number).or(self.tolerance.first()) {
                trials = trials.within(within);
            }
            if let Some(&bits) = self.key_bits.get(number).or(self.key_bits.first()) {
                trials = trials.with_key_bits(bits);
            }
            Ok(trials)
        };
        self.keys.iter().enumerate().map(read).collect()
    }
}

/// A file's own name may have an `=` in it.
fn split(argument: &OsString) -> (Option<&str>, &Path) {
    match argument.to_str().and_then(|text| text.split_once('=')) {
        Some((name, path)) if !name.is_empty() && !Path::new(argument).exists() => {
            (Some(name), Path::new(path))
        }
        _ => (None, Path::new(argument)),
    }
}

fn within(text: &str) -> Result<Within, &'static str> {
    match text {
        "tune" => Ok(Within::Tuned),
        _ => text
            .parse()
            .map(Within::Elements)
            .map_err(|_| "expected a number of elements, or `tune`"),
    }
}

//! An error that names a place in a file.

use std::fmt;
use std::path::{Path, PathBuf};

/// Why a file could not be read. Prints as `FILE, line N: CAUSE`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError {
    path: PathBuf,
    line: Option<u64>,
    cause: String,
}

impl ReadError {
    /// An error in the file at `path`. Lines count from 1.
    pub fn new(path: impl AsRef<Path>, line: Option<u64>, cause: impl fmt::Display) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            line,
            cause: cause.to_string(),
        }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line, if the fault lies on one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// What is wrong, without the place.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.path.display())?;
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for ReadError {}

/// Text from a file as a message may show it: short, and with no control characters.
pub(super) fn excerpt(text: &str) -> String {
    const LENGTH: usize = 40;
    let shown: String = text
        .chars()
        .take(LENGTH)
        .map(|c| if c.is_control() { '?' } else { c })
        .collect();
    let more = if text.chars().nth(LENGTH).is_some() {
        "…"
    } else {
        ""
    };
    format!("`{shown}{more}`")
}

//! An error that names a place in a file.

use std::fmt;
use std::path::{Path, PathBuf};

use crate::{Setting, respelt};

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

    /// The settings that would mend it, in the order in which it names them.
    pub fn settings(&self) -> Vec<Setting> {
        let mut named = Vec::new();
        respelt(&self.cause, |setting, _| {
            named.push(setting);
            String::new()
        });
        named
    }

    /// The same error in a file whose rows are not its lines, but each such an `item`.
    #[must_use]
    pub fn counting(self, item: &str) -> Self {
        match self.line {
            Some(row) => Self::new(
                self.path,
                None,
                format_args!("{item} {row}: {}", self.cause),
            ),
            None => self,
        }
    }

    /// The same error, with a sentence on how to mend it.
    #[must_use]
    pub fn advising(mut self, advice: &str) -> Self {
        self.cause = format!("{}. {advice}", self.cause);
        self
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A sample's text may have been passed in place of its path.
        match self.path.to_string_lossy() {
            path if path.contains(['\n', '{']) && !self.path.exists() => {
                f.write_str(&excerpt(&path))?
            }
            path => f.write_str(&path)?,
        }
        if let Some(line) = self.line {
            write!(f, ", line {line}")?;
        }
        write!(f, ": {}", self.cause)
    }
}

impl std::error::Error for ReadError {}

/// Data as a message may show it: too little to replay from a log.
pub(crate) fn excerpt(text: &str) -> String {
    format!("`{}`", shortened(text, 12))
}

/// A column's or an element's name, as a message may show it.
pub(crate) fn quoted_name(text: &str) -> String {
    // A row of data may have been taken for the header.
    let is_like_data =
        text.matches(char::is_numeric).count() > 8 || text.len() > 24 && !text.contains([' ', '_']);
    format!("`{}`", shortened(text, if is_like_data { 12 } else { 32 }))
}

/// The first `length` characters, with no control characters.
pub(crate) fn shortened(text: &str, length: usize) -> String {
    let shown = text.chars().take(length);
    let shown = shown.map(|c| if c.is_control() { '?' } else { c });
    shown.chain(text.chars().nth(length).map(|_| '…')).collect()
}

//! What every kind of score file is read into.

use crate::number::is_missing;
use crate::side::Side;
use crate::{Layout, ReadError};

pub(super) const IF_FAILED: &str =
    "If a missing score is a failure to acquire, pass `Layout::failed_to_acquire`";

pub(super) struct ScoreFile {
    /// NaN for a failure to acquire.
    pub(super) scores: Vec<f64>,
    /// The side of each, or why the file does not say.
    pub(super) sides: Result<Vec<Side>, ReadError>,
    pub(super) notes: Vec<String>,
}

impl Layout {
    /// The `number` in `cell`, or NaN for a failure to acquire.
    pub(super) fn score(
        &self,
        cell: &str,
        number: impl FnOnce() -> Result<f64, ReadError>,
    ) -> Result<f64, ReadError> {
        match (is_missing(cell), self.failed_to_acquire) {
            (true, true) => Ok(f64::NAN),
            (true, false) => number().map_err(|error| error.advising(IF_FAILED)),
            (false, _) => number(),
        }
    }
}

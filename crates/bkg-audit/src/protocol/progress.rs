use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

use bkg_core::{Progress, Step};
use bkg_features::require_room;

use crate::AuditError;

/// About the most that one thread allocates between two steps. Without so much to spare, work stops.
const HEADROOM: usize = 256 << 20;

/// Counts one stage's units across threads.
pub(crate) struct Stage<'a> {
    name: &'a str,
    total: usize,
    done: AtomicUsize,
    progress: Progress<'a>,
}

impl<'a> Stage<'a> {
    pub(crate) fn new(name: &'a str, total: usize, progress: Progress<'a>) -> Self {
        Self {
            name,
            total,
            done: AtomicUsize::new(0),
            progress,
        }
    }

    /// Another stage, which the same callback hears.
    pub(crate) fn part<'p>(&'p self, name: &'p str, total: usize) -> Stage<'p> {
        Stage::new(name, total, self.progress)
    }

    pub(crate) fn advance(&self, units: usize) -> Result<(), AuditError> {
        require_room(HEADROOM).map_err(AuditError::Other)?;
        self.report(units)
    }

    /// Hears a cancellation, for work that is too fine to count.
    pub(crate) fn check(&self) -> Result<(), AuditError> {
        self.report(0)
    }

    fn report(&self, units: usize) -> Result<(), AuditError> {
        let step = Step {
            stage: self.name,
            done: self.done.fetch_add(units, Ordering::Relaxed) + units,
            total: self.total,
        };
        match (self.progress)(step) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(AuditError::Cancelled),
        }
    }
}

//! Runs Rust's work with the interpreter released, and lets no panic through.

use std::any::Any;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bkg_audit::Step;
use pyo3::prelude::*;

use crate::errors::internal;

const POLL: Duration = Duration::from_millis(50);
/// After Ctrl-C, work that has not stopped by then is left to stop in the background.
const GRACE: Duration = Duration::from_millis(500);

/// What long work shares with the thread that waits for it.
#[derive(Default)]
pub(crate) struct Watch {
    is_cancelled: AtomicBool,
    /// The latest stage, units done and units in all, until they are shown.
    step: Mutex<Option<(String, usize, usize)>>,
}

impl Watch {
    pub(crate) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    pub(crate) fn hear(&self, step: Step<'_>) -> ControlFlow<()> {
        *locked(&self.step) = Some((step.stage.into(), step.done, step.total));
        match self.is_cancelled() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }
}

/// For short work, which may borrow.
pub(crate) fn released<T: Send>(
    py: Python<'_>,
    job: impl FnOnce() -> PyResult<T> + Send,
) -> PyResult<T> {
    py.detach(|| caught(job))
}

/// For long work. The caller's thread hears Ctrl-C, and passes each step to `progress`.
///
/// Each job has its own pool of threads. A shared one would be dead after a fork, and would deadlock
/// if a scheme under audit called the package.
pub(crate) fn watched<T: Send + 'static>(
    py: Python<'_>,
    progress: Option<Bound<'_, PyAny>>,
    job: impl FnOnce(&Arc<Watch>) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (watch, (sender, receiver)) = (Arc::new(Watch::default()), mpsc::channel());
    let (shared, receiver) = (Arc::clone(&watch), Mutex::new(receiver));
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(8 << 20)
        .build()
        .map_err(internal)?;
    pool.spawn(move || drop(sender.send(caught(|| job(&shared)))));
    let wait = |time| py.detach(|| locked(&receiver).recv_timeout(time));
    let show = || {
        let step = locked(&watch.step).take();
        progress
            .as_ref()
            .zip(step)
            .map_or(Ok(()), |(show, step)| show.call1(step).map(drop))
    };
    loop {
        match wait(POLL) {
            Ok(outcome) => return outcome.and_then(|value| show().map(|()| value)),
            Err(RecvTimeoutError::Disconnected) => return Err(internal("the work was lost")),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if let Err(interruption) = py.check_signals().and_then(|()| show()) {
            watch.cancel();
            drop(wait(GRACE));
            return Err(interruption);
        }
    }
}

/// No lock here guards an invariant, so a poisoned one is as good.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn caught<T>(job: impl FnOnce() -> PyResult<T>) -> PyResult<T> {
    let fault = |panic: Box<dyn Any + Send>| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(internal(format!(
            "a fault in bkg itself: {}",
            message.unwrap_or("no message")
        )))
    };
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(fault)
}

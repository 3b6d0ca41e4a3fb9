use std::ops::ControlFlow;

use bkg_audit::{Progress, Step};
use indicatif::{ProgressBar, ProgressStyle};

/// Runs `job` under a progress bar, which shows only if stderr is a terminal.
pub(crate) fn with_bar<T>(job: impl FnOnce(Progress<'_>) -> T) -> T {
    let style = ProgressStyle::with_template("{msg:24} {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(1).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    let result = job(&|step: Step<'_>| {
        bar.set_message(step.stage.to_owned());
        bar.set_length(step.total as u64);
        bar.set_position(step.done as u64);
        ControlFlow::Continue(())
    });
    bar.finish_and_clear();
    result
}

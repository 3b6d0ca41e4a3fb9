use core::ops::ControlFlow;

/// Hears how far a long job is, from any thread, and cancels it by returning `Break`.
pub type Progress<'a> = &'a (dyn Fn(Step<'_>) -> ControlFlow<()> + Sync);

/// How far a job is.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// What is being worked on, such as a scheme's name.
    pub stage: &'a str,
    /// Units finished.
    pub done: usize,
    /// Units in this stage.
    pub total: usize,
}

/// A [`Progress`] that shows nothing and never cancels.
pub fn quiet(_: Step<'_>) -> ControlFlow<()> {
    ControlFlow::Continue(())
}

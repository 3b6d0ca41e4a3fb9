use std::sync::Arc;

use bkg_core::Subject;
use bkg_corpus::Seed;

use super::Audit;
use crate::protocol::Stage;
use crate::{Auditable, Protocol};

/// What every fold of one audit shares.
pub(super) struct Run<'a, S: Auditable> {
    pub(super) audit: &'a Audit<S>,
    pub(super) protocol: &'a Protocol,
    /// Arranged, so that each one's genuine readings start with those that enrol.
    pub(super) subjects: &'a [Subject<S::Reading>],
    /// Those with too few samples to enrol, and why. They take no part, so they change nothing.
    pub(super) too_short: Vec<(String, String)>,
    /// Every genuine attempt with its owner's index, in order of owner.
    pub(super) attempts: Vec<(usize, &'a [S::Reading])>,
    /// The readings in them.
    pub(super) probe_count: usize,
    pub(super) enrolment_size: usize,
    pub(super) folds: usize,
    pub(super) seed: Seed,
    pub(super) stage: Stage<'a>,
}

/// One fold's scheme at one target.
pub(super) struct Fitted<S> {
    pub(super) scheme: Arc<S>,
    /// The value that is tuned, if there is one.
    pub(super) tolerance: Option<f64>,
    /// How many key elements may differ.
    pub(super) slack: usize,
}

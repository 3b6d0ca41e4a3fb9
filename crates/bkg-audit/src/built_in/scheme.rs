//! What a built-in scheme is to the list of them.

use bkg_core::{FeatureVector, Rings, Subject};
use bkg_features::FeatureSet;

use crate::{Audit, AuditError, Auditable, Profile, Progress, Protocol, Samples, SchemeReport};

pub(super) struct BuiltIn {
    pub(super) name: &'static str,
    pub(super) takes: Takes,
    /// Gives one report for each target.
    pub(super) audit: fn(&Job<'_>) -> Result<Vec<SchemeReport>, AuditError>,
}

impl BuiltIn {
    pub(super) fn unsuited(&self) -> AuditError {
        AuditError::Unsuited {
            scheme: self.name.into(),
            cause: format!("it takes {}", self.takes.0),
        }
    }
}

/// Some kinds of corpus in words, and the test for them.
pub(super) type Takes = (&'static str, fn(&Samples) -> bool);

pub(super) const PEN_SAMPLES: Takes = ("pen samples", |samples| matches!(samples, Samples::Pen(_)));
pub(super) const FEATURE_VECTORS: Takes = ("pen samples or a feature table", |samples| {
    matches!(samples, Samples::Pen(_) | Samples::Features(_))
});

pub(super) struct Job<'a> {
    pub(super) samples: &'a Samples,
    pub(super) set: Option<FeatureSet>,
    pub(super) rings: Rings,
    pub(super) max_template_bytes: Option<usize>,
    pub(super) max_budget: Option<u32>,
    pub(super) profile: Option<&'a Profile>,
    pub(super) protocol: &'a Protocol,
    pub(super) target_frrs: &'a [f64],
    pub(super) progress: Progress<'a>,
}

impl Job<'_> {
    pub(super) fn run<S: Auditable>(
        &self,
        audit: &Audit<S>,
        subjects: &[Subject<S::Reading>],
    ) -> Result<Vec<SchemeReport>, AuditError> {
        audit.run_at_each(subjects, self.protocol, self.target_frrs, self.progress)
    }

    /// The readings of a published scheme that takes any features: for pens, its `usual` set unless another is chosen.
    pub(super) fn bare_readings(
        &self,
        usual: FeatureSet,
    ) -> Result<(FeatureSet, Vec<Subject<FeatureVector>>), AuditError> {
        let set = self.set.unwrap_or(usual);
        Ok((set, self.samples.measured(|pen| set.bare_reading(pen))?))
    }
}

//! Fitting a lock's profile to a corpus.

use bkg_core::{FitError, Profile};
use bkg_features::FeatureSet;
use bkg_schemes::{Calibrate, GridSettings, SampleSettings};

use crate::{AuditError, Corpus, Progress, Protocol, Samples, Step, quiet};

/// How to fit a profile. What is `None` takes the lock's own default.
///
/// Fields may be added, so end a literal with `..CalibrationOptions::default()`.
#[derive(Clone, Debug, Default)]
pub struct CalibrationOptions {
    /// Names the population in the profile, in place of the corpus's file name.
    pub source: Option<String>,
    /// The features of pen samples, in place of `motion`.
    pub set: Option<FeatureSet>,
    /// The semantic, in place of the first.
    pub semantic: Option<String>,
    /// How many samples users will enrol.
    pub enroll: Option<usize>,
    /// The share of owners' readings that the lock may reject.
    pub target_frr: Option<f64>,
    /// How many readings each attempt to open will give.
    pub probes: Option<usize>,
    /// The most guesses in one search.
    pub max_budget: Option<u32>,
    /// For the sample lock, the largest template.
    pub max_template_bytes: Option<usize>,
}

impl CalibrationOptions {
    /// Fits the profile of the lock that suits the corpus.
    ///
    /// # Errors
    ///
    /// [`AuditError::Refused`] for a profile that would be weak, and others for settings that do not apply.
    pub fn calibrate(&self, corpus: &Corpus) -> Result<Profile, AuditError> {
        self.calibrate_with(corpus, &quiet)
    }

    /// The same, with progress. It starts again for each looser target that a refusal tries.
    ///
    /// # Errors
    ///
    /// As [`calibrate`](Self::calibrate), or if it is cancelled.
    pub fn calibrate_with(
        &self,
        corpus: &Corpus,
        progress: Progress<'_>,
    ) -> Result<Profile, AuditError> {
        let proceed = |percent: usize| {
            progress(Step {
                stage: "calibration",
                done: percent,
                total: 100,
            })
        };
        corpus.check_set(self.set)?;
        let samples = corpus.samples(self.semantic.as_deref())?;
        let protocol = Protocol {
            enroll: self.enroll,
            target_frr: self.target_frr,
            probes: self.probes.unwrap_or(1),
            ..Protocol::default()
        };
        protocol.check()?;
        // A profile is copied into every template, so it gets no path.
        let summary = corpus.summary(self.semantic.as_deref())?;
        let file = std::path::Path::new(&summary.source)
            .file_name()
            .unwrap_or_default();
        let source = self
            .source
            .clone()
            .unwrap_or_else(|| file.to_string_lossy().into());
        let source = source
            + if summary.simulated {
                " (simulated data)"
            } else {
                ""
            };

        let profile = if let Samples::Bits(subjects) = samples {
            let defaults = SampleSettings::default();
            let settings = SampleSettings {
                source,
                rings: Some(corpus.rings()?),
                enrolment_samples: self.enroll.unwrap_or(defaults.enrolment_samples),
                max_template_bytes: self
                    .max_template_bytes
                    .unwrap_or(defaults.max_template_bytes),
                probes: protocol.probes,
                max_budget: self.max_budget.unwrap_or(defaults.max_budget),
                ..defaults
            };
            let target_frr = self.target_frr.unwrap_or(SampleSettings::DEFAULT_FRR);
            let lock =
                settings.calibrate_with(&subjects.iter().collect::<Vec<_>>(), target_frr, &proceed);
            lock.map(|lock| Profile::Sample(lock.profile().clone()))
        } else if self.max_template_bytes.is_some() {
            return Err(AuditError::Settings(
                "a template size applies only to a bit table".into(),
            ));
        } else {
            let subjects = samples.feature_vectors(self.set.unwrap_or(FeatureSet::Motion))?;
            let enrolment_samples = super::locks::grid_enrolment_size(&protocol, &subjects);
            let target_frr = self.target_frr.unwrap_or(GridSettings::DEFAULT_FRR);
            let lock = GridSettings {
                source,
                enrolment_samples,
                probes: protocol.probes,
                max_budget: self
                    .max_budget
                    .unwrap_or(GridSettings::default().max_budget),
            }
            .calibrate_with(&subjects.iter().collect::<Vec<_>>(), target_frr, &proceed);
            lock.map(|lock| Profile::Grid(lock.profile().clone()))
        };
        profile.map_err(|error| match error {
            FitError::Refused(reason) => {
                AuditError::Refused(format!("{}: {reason}", summary.label()))
            }
            FitError::Cancelled => AuditError::Cancelled,
            other => other.into(),
        })
    }
}

//! Fitting a lock's profile to a corpus.

use bkg_core::{
    FitError, GridProfile, LockProfile, Provenance, SampleProfile, Template, TemplateError,
    scheme_of,
};
use bkg_features::FeatureSet;
use bkg_schemes::{Calibrate, GridSettings, SampleSettings};

use crate::{AuditError, Corpus, Protocol, Samples};

/// The profile of either lock.
#[derive(Clone, Debug, PartialEq)]
pub enum Profile {
    /// For pen samples and feature tables.
    Grid(GridProfile),
    /// For bit tables.
    Sample(SampleProfile),
}

/// The settings of [`Corpus::calibrate`]. What is `None` takes the lock's own default.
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
    /// For the sample lock, the largest template.
    pub max_template_bytes: Option<usize>,
}

impl Profile {
    /// Decodes a stored profile.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        match scheme_of(bytes)? {
            SampleProfile::SCHEME => SampleProfile::from_bytes(bytes).map(Self::Sample),
            _ => GridProfile::from_bytes(bytes).map(Self::Grid),
        }
    }

    /// The name of the profile's lock.
    pub fn lock(&self) -> &'static str {
        match self {
            Self::Grid(_) => GridProfile::LOCK,
            Self::Sample(_) => SampleProfile::LOCK,
        }
    }

    /// Where the profile came from, and what was measured.
    pub fn provenance(&self) -> &Provenance {
        match self {
            Self::Grid(profile) => profile.provenance(),
            Self::Sample(profile) => profile.provenance(),
        }
    }

    /// Encodes the profile for storage.
    pub fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        match self {
            Self::Grid(profile) => profile.to_bytes(),
            Self::Sample(profile) => profile.to_bytes(),
        }
    }
}

impl Corpus {
    /// Fits the profile of the lock that suits the corpus. One that would be weak is
    /// [refused](AuditError::Refused).
    pub fn calibrate(&self, options: &CalibrationOptions) -> Result<Profile, AuditError> {
        self.check_set(options.set)?;
        let samples = self.samples(options.semantic.as_deref())?;
        let protocol = Protocol {
            enroll: options.enroll,
            target_frr: options.target_frr,
            ..Protocol::default()
        };
        protocol.check()?;
        // A profile is copied into every template, so it gets no path.
        let summary = self.summary(options.semantic.as_deref())?;
        let file = std::path::Path::new(&summary.source)
            .file_name()
            .unwrap_or_default();
        let source = options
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
                enrolment_samples: options.enroll.unwrap_or(defaults.enrolment_samples),
                max_template_bytes: options
                    .max_template_bytes
                    .unwrap_or(defaults.max_template_bytes),
                ..defaults
            };
            let target_frr = options.target_frr.unwrap_or(SampleSettings::DEFAULT_FRR);
            let lock = settings.calibrate(&subjects.iter().collect::<Vec<_>>(), target_frr);
            lock.map(|lock| Profile::Sample(lock.profile().clone()))
        } else if options.max_template_bytes.is_some() {
            return Err(AuditError::Settings(
                "a template size applies only to a bit table".into(),
            ));
        } else {
            let subjects = samples.feature_vectors(options.set.unwrap_or(FeatureSet::Motion))?;
            let enrolment_samples = protocol.grid_enrolment_size(&subjects);
            let target_frr = options.target_frr.unwrap_or(GridSettings::DEFAULT_FRR);
            let lock = GridSettings {
                source,
                enrolment_samples,
            }
            .calibrate(&subjects.iter().collect::<Vec<_>>(), target_frr);
            lock.map(|lock| Profile::Grid(lock.profile().clone()))
        };
        profile.map_err(|error| match error {
            FitError::Refused(reason) => {
                AuditError::Refused(format!("{}: {reason}", summary.label()))
            }
            other => other.into(),
        })
    }
}

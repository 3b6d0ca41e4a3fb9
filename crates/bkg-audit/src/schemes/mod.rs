//! The built-in schemes. Each is one file that sets up an [`Audit`](crate::Audit) through the
//! public traits, and one name in the list below.

use bkg_features::FeatureSet;

use crate::{
    AuditError, AuditReport, Corpus, Profile, Progress, Protocol, Samples, SchemeReport,
    Simulation, simulate_iris, simulate_pen,
};

mod biometric_hash;
mod fuzzy_commitment;
mod hao_wah;
mod locks;

const BUILT_IN: &[BuiltIn] = &[
    biometric_hash::SCHEME,
    hao_wah::SCHEME,
    fuzzy_commitment::PUBLISHED,
    fuzzy_commitment::SOFT,
    locks::GRID_LOCK,
    locks::SAMPLE_LOCK,
];

struct BuiltIn {
    name: &'static str,
    takes: Takes,
    audit: fn(&Job<'_>) -> Result<SchemeReport, AuditError>,
}

impl BuiltIn {
    fn unsuited(&self) -> AuditError {
        AuditError::Unsuited {
            scheme: self.name.into(),
            cause: format!("it takes {}", self.takes.0),
        }
    }
}

/// Some kinds of corpus in words, and the test for them.
type Takes = (&'static str, fn(&Samples) -> bool);

const PEN_SAMPLES: Takes = ("pen samples", |samples| matches!(samples, Samples::Pen(_)));
const FEATURE_VECTORS: Takes = ("pen samples or a feature table", |samples| {
    matches!(samples, Samples::Pen(_) | Samples::Features(_))
});

struct Job<'a> {
    samples: &'a Samples,
    set: Option<FeatureSet>,
    max_template_bytes: Option<usize>,
    profile: Option<&'a Profile>,
    protocol: &'a Protocol,
    progress: Progress<'a>,
}

/// Which built-in schemes to audit, on what, and how.
#[derive(Clone, Debug, Default)]
pub struct AuditOptions {
    /// Names from [`scheme_names`]. With none, every scheme that suits the corpus is audited.
    pub schemes: Vec<String>,
    /// The features of pen samples, in place of each scheme's own set.
    pub set: Option<FeatureSet>,
    /// The semantic, in place of the first.
    pub semantic: Option<String>,
    /// The sample lock's largest template, in place of 6 MB.
    pub max_template_bytes: Option<usize>,
    /// Audits this profile's lock as it is, fitting nothing. It must have been fitted on other
    /// people. Other schemes are then audited only if they are named.
    pub profile: Option<Profile>,
    /// How the corpus is split and judged.
    pub protocol: Protocol,
}

/// The names of the built-in schemes.
pub fn scheme_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|scheme| scheme.name)
}

impl AuditOptions {
    /// Audits on the built-in simulated corpora that suit the schemes. To be quick, the sample lock
    /// gets templates of 1.5 MB unless told otherwise.
    pub fn audit_simulated(&self, progress: Progress<'_>) -> Result<Vec<AuditReport>, AuditError> {
        self.check_names()?;
        if self.profile.is_some() {
            return Err(AuditError::Settings(
                "a profile is audited on a corpus of your own".into(),
            ));
        }
        let seed = self.protocol.seed;
        let pens = simulate_pen(Simulation {
            subjects: 30,
            samples: 16,
            seed,
        })?;
        let eyes = simulate_iris(Simulation {
            subjects: 30,
            samples: 6,
            seed,
        })?;
        // A feature set and a semantic mean something for handwriting alone.
        let for_eyes = Self {
            set: None,
            semantic: None,
            max_template_bytes: self.max_template_bytes.or(Some(1_500_000)),
            ..self.clone()
        };
        let mut reports = Vec::new();
        for (corpus, mut options) in [(pens, self.clone()), (eyes, for_eyes)] {
            let samples = corpus.samples(None)?;
            let suits = |name: &String| {
                BUILT_IN
                    .iter()
                    .any(|s| s.name == name && (s.takes.1)(samples))
            };
            options.schemes.retain(suits);
            if self.schemes.is_empty() || !options.schemes.is_empty() {
                reports.push(corpus.audit(&options, progress)?);
            }
        }
        Ok(reports)
    }

    /// The schemes that were asked for, or else all that take `samples`.
    fn chosen(&self, samples: &Samples) -> Result<Vec<&'static BuiltIn>, AuditError> {
        let named = |scheme: &&BuiltIn| self.named().any(|name| name == scheme.name);
        let suits = |scheme: &&BuiltIn| (scheme.takes.1)(samples);
        match BUILT_IN.iter().filter(named).find(|scheme| !suits(scheme)) {
            Some(scheme) => Err(scheme.unsuited()),
            None if self.named().count() == 0 => Ok(BUILT_IN.iter().filter(suits).collect()),
            None => Ok(BUILT_IN.iter().filter(named).collect()),
        }
    }

    fn named(&self) -> impl Iterator<Item = &str> {
        self.schemes
            .iter()
            .map(String::as_str)
            .chain(self.profile.as_ref().map(Profile::lock))
    }

    fn check_names(&self) -> Result<(), AuditError> {
        let is_unknown = |name: &&String| scheme_names().all(|known| known != *name);
        self.schemes.iter().find(is_unknown).map_or(Ok(()), |name| {
            let known = scheme_names().collect::<Vec<_>>().join(", ");
            Err(AuditError::Settings(format!(
                "there is no scheme {name:?}; there are {known}"
            )))
        })
    }
}

impl Corpus {
    /// Audits built-in schemes. One that cannot be fitted or run is [skipped](AuditReport::skipped),
    /// unless that leaves none. One that was named and does not take this kind of corpus is an error.
    pub fn audit(
        &self,
        options: &AuditOptions,
        progress: Progress<'_>,
    ) -> Result<AuditReport, AuditError> {
        options.check_names()?;
        options.protocol.check()?;
        let semantic = options.semantic.as_deref();
        let job = Job {
            samples: self.samples(semantic)?,
            set: options.set,
            max_template_bytes: options.max_template_bytes,
            profile: options.profile.as_ref(),
            protocol: &options.protocol,
            progress,
        };
        self.check_set(options.set)?;
        let summary = self.summary(semantic)?;
        let mut report = AuditReport::new(summary, options.protocol.clone(), Vec::new());
        let mut first_error = None;
        for scheme in options.chosen(job.samples)? {
            match (scheme.audit)(&job) {
                Ok(audited) => report.schemes.push(audited),
                Err(fatal @ (AuditError::Cancelled | AuditError::WrongPrediction { .. })) => {
                    return Err(fatal);
                }
                Err(error) => {
                    let cause = match &error {
                        AuditError::Unsuited { cause, .. } => cause.clone(),
                        other => other.to_string(),
                    };
                    report.skipped.insert(scheme.name.into(), cause);
                    first_error.get_or_insert(error);
                }
            }
        }
        first_error
            .filter(|_| report.schemes.is_empty())
            .map_or(Ok(report), Err)
    }
}

//! The built-in schemes. Each is one file that sets up an [`Audit`](crate::Audit) through the
//! public traits, and one name in the list below.

use bkg_features::FeatureSet;

use crate::{
    AuditError, AuditReport, Corpus, Progress, Protocol, Samples, SchemeReport, Simulation,
    simulate_iris, simulate_pen,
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
    /// Audits built-in schemes. One that was named and does not suit the corpus is an error.
    pub fn audit(
        &self,
        options: &AuditOptions,
        progress: Progress<'_>,
    ) -> Result<AuditReport, AuditError> {
        options.check_names()?;
        let semantic = options.semantic.as_deref();
        let job = Job {
            samples: self.samples(semantic)?,
            set: options.set,
            max_template_bytes: options.max_template_bytes,
            protocol: &options.protocol,
            progress,
        };
        self.check_set(options.set)?;
        let summary = self.summary(semantic)?;
        let mut report = AuditReport::new(summary, options.protocol.clone(), Vec::new());
        for scheme in BUILT_IN {
            let named = options.schemes.iter().any(|name| name == scheme.name);
            let (_, takes) = scheme.takes;
            let outcome = match (takes(job.samples), named) {
                (true, _) if named || options.schemes.is_empty() => (scheme.audit)(&job),
                (false, true) => Err(scheme.unsuited()),
                _ => continue,
            };
            match outcome {
                Err(AuditError::Unsuited { scheme, cause }) if !named => {
                    report.skipped.insert(scheme, cause);
                }
                outcome => report.schemes.push(outcome?),
            }
        }
        match report.skipped.first().filter(|_| report.schemes.is_empty()) {
            Some((scheme, cause)) => Err(AuditError::Unsuited {
                scheme: scheme.clone(),
                cause: cause.clone(),
            }),
            None => Ok(report),
        }
    }
}

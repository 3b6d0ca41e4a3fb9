//! Measures what the keys of a biometric key generator are worth to an attacker who holds the
//! template and knows the population.
//!
//! [`Corpus::audit`] runs the built-in schemes, and [`Audit`] runs yours. Both give error rates,
//! each subject's guessing cost, and a verdict on each of Ballard, Kamara and Reiter's three
//! requirements.
//!
//! ```
//! use bkg_audit::{Audit, Protocol, Simulation, Verdict, quiet, simulate_pen};
//! use bkg_features::FeatureSet;
//! use bkg_schemes::published::BiometricHashSettings;
//!
//! let corpus = simulate_pen(Simulation { subjects: 12, samples: 10, seed: 1 })?;
//! let subjects = corpus.samples(None)?.feature_vectors(FeatureSet::Vielhauer69)?;
//!
//! // Any type that implements `Fit` goes here. `Audit::new` takes a scheme with nothing to fit.
//! let report = Audit::fitted("mine", BiometricHashSettings)
//!     .guessing_elements()
//!     .run(&subjects, &Protocol { target_frr: Some(0.1), ..Protocol::default() }, &quiet)?;
//!
//! assert_eq!(report.requirements.kr.verdict, Verdict::Broken);
//! println!("{}", report.requirements.kr.evidence);
//! # Ok::<(), bkg_audit::AuditError>(())
//! ```
//!
//! To bring your own attack, implement [`Adversary`] or [`PrivacyAttack`].

mod attack;
mod audit;
mod bit_statistics;
mod calibration;
mod corpus;
mod document;
mod error;
mod guess;
mod inspection;
mod key_trials;
mod numeric;
mod population;
mod prediction;
mod pricing;
mod privacy;
mod progress;
mod protocol;
mod rates;
mod report;
mod run;
mod schemes;
mod seed;
mod simulate;
mod statistics;
mod study;

pub use attack::{Adversary, Attack, Clues, Guesses};
pub use audit::{Audit, Auditable, Enrolled};
pub use calibration::{CalibrationOptions, Profile};
pub use corpus::{Corpus, CorpusSummary, LeftOut, Samples, read_bit_strings, read_feature_vectors};
pub use document::{CsvWriter, Document};
pub use error::AuditError;
pub use guess::{GuessReport, TargetCost};
pub use inspection::inspect;
pub use key_trials::KeyTrials;
pub use numeric::Numeric;
pub use population::{Member, Population};
pub use prediction::{Prediction, Predictor};
pub use pricing::{Pricer, RefereePricing};
pub use privacy::{Exposed, Inference, Privacy, PrivacyAttack};
pub use progress::{Progress, Step, quiet};
pub use protocol::{EnrollFrom, Protocol};
pub use rates::RatesReport;
pub use report::{
    AuditReport, Cost, ErrorRates, Finding, PasswordGain, PrivacyResult, Requirements,
    SchemeReport, TrialCounts, Verdict,
};
pub use schemes::{AuditOptions, scheme_names};
pub use simulate::{Simulation, simulate_iris, simulate_pen};
pub use study::{Figures, Fusion, SemanticStudy, StudyOptions, StudyReport, SweepPoint};

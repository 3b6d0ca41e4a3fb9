use std::path::PathBuf;

use bkg_audit::{AuditOptions, AuditReport, Document, EnrollFrom, Protocol, scheme_names};
use bkg_features::FeatureSet;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::inputs::Inputs;
use crate::output::Output;
use crate::progress::with_bar;
use crate::source::Source;
use crate::storage;

/// Measure what each scheme's keys really cost an attacker, beside what it claims
///
/// Enrols each subject with a scheme fitted on the other subjects, measures the error rates, and
/// attacks each template. Then it gives a verdict on three requirements: the key cannot be guessed
/// (REQ-KR), the template hides the reading (REQ-WBP), and it does so even if the key leaks
/// (REQ-SBP).
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  bkg audit\n  \
    bkg audit signatures/ --scheme biometric-hash --target-frr 0.25")]
pub(crate) struct Audit {
    /// An SVC2004 folder, a folder of SUBJECT/[SEMANTIC/]SAMPLE, an .npz or .npy file, or a table with a `subject`
    /// column [default: built-in simulated corpora]
    #[arg(group = "input")]
    corpus: Option<PathBuf>,

    /// Audit a scheme written elsewhere, from a table with a row per trial: template, subject, kind
    /// (enroll, genuine, random, skilled or population), and the integer key elements
    #[arg(long, value_name = "TABLE", group = "input")]
    #[arg(conflicts_with_all = ["scheme", "set", "semantic", "enroll", "enroll_from", "probes", "folds", "target_frr", "exhaustive"])]
    keys: Option<PathBuf>,

    /// A scheme to audit; repeat for several [default: all that suit the corpus]
    #[arg(long, value_name = "NAME", value_parser = PossibleValuesParser::new(scheme_names()))]
    scheme: Vec<String>,

    /// Audit a lock with this profile as it is, fitting nothing: a file from `bkg calibrate`, or
    /// `built-in` for the pen profile. It must have been fitted on other people
    #[arg(long, value_name = "FILE|built-in", requires = "corpus")]
    #[arg(conflicts_with_all = ["keys", "set", "target_frr", "template_size"])]
    profile: Option<PathBuf>,

    /// The features of pen samples; join sets with + [default: each scheme's own]
    #[arg(long, value_name = "NAME", value_parser = super::SetNames)]
    set: Option<FeatureSet>,

    /// Which of the things written to audit [default: the first]
    #[arg(long, value_name = "NAME")]
    semantic: Option<String>,

    #[command(flatten)]
    source: Source,

    /// Genuine samples that enrol; the rest probe [default: half, at most 10, and at least 3 for the grid lock; 1 for the fuzzy commitment, 3 for the sample lock]
    #[arg(long, value_name = "N", help_heading = "Protocol")]
    enroll: Option<usize>,

    /// Enrol on the first samples, or on samples spread over all sessions, which flatters
    #[arg(
        long,
        value_name = "WHERE",
        default_value = "first",
        help_heading = "Protocol"
    )]
    #[arg(value_parser = PossibleValuesParser::new(["first", "spread"]).map(enroll_from))]
    enroll_from: EnrollFrom,

    /// Samples in one attempt, which succeeds if any of them does or, for a lock, their mean
    #[arg(long, value_name = "N", default_value_t = 1, help_heading = "Protocol")]
    probes: usize,

    /// The most guesses in one search of a lock [default: 56000000, or 4194304 with no corpus]
    #[arg(long, value_name = "N", conflicts_with_all = ["keys", "profile"], help_heading = "Protocol")]
    budget: Option<u32>,

    /// Each subject is scored by a scheme fitted on the other folds [default: 10, or 3 with no corpus]
    #[arg(long, value_name = "N", help_heading = "Protocol")]
    folds: Option<usize>,

    /// Really run searches for up to 2^BITS guesses, and estimate dearer costs [default: 20, or 14
    /// with no corpus]
    #[arg(long, value_name = "BITS", help_heading = "Protocol")]
    search: Option<u8>,

    /// The sample lock's largest template [default: 6000000, or 1500000 with no corpus]
    #[arg(
        long,
        value_name = "BYTES",
        conflicts_with = "keys",
        help_heading = "Protocol"
    )]
    template_size: Option<usize>,

    /// Tune each scheme on the training folds to reject this share of owners, such as 0.25
    #[arg(long, value_name = "F", help_heading = "Protocol")]
    target_frr: Option<f64>,

    /// A requirement is broken when an attack wins within 2^BITS guesses
    #[arg(long, value_name = "BITS", default_value_t = Protocol::default().floor_bits, help_heading = "Protocol")]
    floor: f64,

    /// Run every trial, even those that can be predicted exactly (hours, for a lock)
    #[arg(long, help_heading = "Protocol")]
    exhaustive: bool,

    /// One seed gives one report, on any number of threads
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Protocol")]
    seed: u64,

    #[command(flatten)]
    output: Output,
}

impl Audit {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let inputs = [&self.corpus, &self.keys, &self.profile]
            .into_iter()
            .flatten();
        let output = self
            .output
            .check(Inputs::new(inputs, &self.source.files.layout()))?;
        let defaults = match self.corpus.is_some() || self.keys.is_some() {
            true => Protocol::default(),
            false => Protocol::quick(),
        };
        let options = AuditOptions {
            max_template_bytes: self.template_size,
            max_budget: self.budget,
            schemes: self.scheme,
            profile: self
                .profile
                .map(|path| storage::read_profile(Some(&path)))
                .transpose()?,
            set: self.set,
            semantic: self.semantic,
            protocol: Protocol {
                enroll: self.enroll,
                enroll_from: self.enroll_from,
                probes: self.probes,
                folds: self.folds.unwrap_or(defaults.folds),
                search_bits: self.search.unwrap_or(defaults.search_bits),
                target_frr: self.target_frr,
                floor_bits: self.floor,
                exhaustive: self.exhaustive,
                seed: self.seed,
            },
        };
        if let Some(path) = &self.keys {
            let trials = self.source.read_keys(path)?;
            let report = with_bar(|progress| trials.audit(&options.protocol, progress))?;
            return output.show(&report, &report.document());
        }
        let Some(path) = self.corpus else {
            self.source.check_unused()?;
            crate::tell("No corpus was given, so this audits built-in simulated ones.");
            let reports = with_bar(|progress| options.audit_simulated(progress))?;
            let document: Document = reports.iter().map(AuditReport::document).collect();
            return output.show(&reports, &document);
        };
        let corpus = self.source.read(&path)?;
        let report = with_bar(|progress| corpus.audit(&options, progress))?;
        output.show(&report, &report.document())
    }
}

fn enroll_from(name: String) -> EnrollFrom {
    match name.as_str() {
        "spread" => EnrollFrom::Spread,
        _ => EnrollFrom::First,
    }
}

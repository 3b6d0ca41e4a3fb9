use std::path::PathBuf;

use bkg_audit::{Simulation, StudyOptions, simulate_pen};
use bkg_features::FeatureSet;

use crate::inputs::Inputs;
use crate::output::Output;
use crate::progress::with_bar;
use crate::set_names::SetNames;
use crate::source::Source;

/// Run Scheidat and Vielhauer's experiment on the biometric hash
///
/// Reports entropy-based feature selection, reproducibility, collisions and the equal error rate,
/// for each semantic and each fused pair, and sweeps the tolerance factor from 1 to 40. The first
/// fifth of the subjects train. Each subject needs ten genuine samples.
#[derive(clap::Args)]
pub(crate) struct Study {
    /// An SVC2004 folder, a folder of SUBJECT/[SEMANTIC/]SAMPLE, an .npz or .npy file, or a table with a `subject`
    /// column [default: built-in simulated handwriting]
    #[arg(group = "input")]
    corpus: Option<PathBuf>,

    /// The features of pen samples; join sets with + [default: vielhauer69]
    #[arg(long, value_name = "NAME", value_parser = SetNames)]
    set: Option<FeatureSet>,

    /// The tolerance factor for all but the sweep
    #[arg(long, value_name = "TF", default_value_t = StudyOptions::default().tolerance_factor)]
    tolerance_factor: f64,

    /// Select the features whose entropy exceeds this
    #[arg(long, value_name = "BITS", default_value_t = StudyOptions::default().entropy_threshold)]
    entropy_threshold: f64,

    /// Give each user a tolerance vector of their own, from their reference samples
    #[arg(long)]
    user_tolerance: bool,

    /// Select in three steps: a feature must also be steady within a user, and tell impostors apart
    #[arg(long)]
    three_step: bool,

    /// The most entropy that a steady feature has within one user
    #[arg(long, value_name = "BITS", requires = "three_step", default_value_t = StudyOptions::STEADY_BITS)]
    steady_entropy: f64,

    /// One seed gives one report
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    source: Source,

    #[command(flatten)]
    output: Output,
}

impl Study {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let output = self
            .output
            .check(Inputs::new(&self.corpus, &self.source.files.layout()))?;
        let corpus = match &self.corpus {
            Some(path) => self.source.read(path)?,
            None => {
                self.source.check_unused()?;
                crate::messages::tell(
                    "No corpus was given, so this studies built-in simulated handwriting.",
                );
                simulate_pen(Simulation {
                    seed: self.seed,
                    ..Simulation::default()
                })?
            }
        };
        let options = StudyOptions {
            set: self.set,
            tolerance_factor: self.tolerance_factor,
            entropy_threshold: self.entropy_threshold,
            user_tolerance: self.user_tolerance,
            three_step: self.three_step.then_some(self.steady_entropy),
            seed: self.seed,
        };
        let report = with_bar(|progress| options.study(&corpus, progress))?;
        output.show(&report, &report.document())
    }
}

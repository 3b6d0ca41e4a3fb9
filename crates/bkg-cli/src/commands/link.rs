use std::path::PathBuf;

use bkg_audit::LinkReport;

use crate::inputs::Inputs;
use crate::layout::{LayoutOptions, showing};
use crate::output::Output;

/// Unlinkability from scores: how well they tell whether two templates share an owner
///
/// Gives D_sys and maximal linkability, each from 0 to 1. A score may be a similarity or a distance.
/// Either file may be text or a NumPy array.
#[derive(clap::Args)]
#[command(mut_args = showing(&["columns", "ignore"]))]
pub(crate) struct Link {
    /// Scores of pairs of templates with one owner
    mated: PathBuf,

    /// Scores of pairs with two owners
    #[arg(value_name = "NONMATED")]
    non_mated: PathBuf,

    /// Seeds the shuffles of the labels
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,

    #[command(flatten)]
    files: LayoutOptions,

    #[command(flatten)]
    output: Output,
}

impl Link {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let layout = self.files.layout();
        let output = self
            .output
            .check(Inputs::new([&self.mated, &self.non_mated], &layout))?;
        let mated = layout.read_scores(&self.mated)?;
        let non_mated = layout.read_scores(&self.non_mated)?;
        mated
            .notes
            .iter()
            .chain(&non_mated.notes)
            .for_each(crate::messages::tell);
        let report = LinkReport::new(&mated.scores, &non_mated.scores, self.seed)?;
        output.show(&report, &report.document())
    }
}

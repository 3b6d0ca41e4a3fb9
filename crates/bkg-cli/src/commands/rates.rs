use std::path::PathBuf;

use bkg_audit::RatesReport;
use bkg_features::read_numbers;
use bkg_metrics::Direction;
use clap::ArgGroup;

use crate::output::Output;

/// Error rates from two files of scores: the EER, FNMR at usual FMRs, and the DET curve
///
/// Each file has one score a line, under an optional header.
#[derive(clap::Args)]
#[command(group = ArgGroup::new("direction").required(true))]
pub(crate) struct Rates {
    /// Scores of comparisons within a subject
    genuine: PathBuf,

    /// Scores of comparisons between subjects
    impostor: PathBuf,

    /// A higher score is a better match
    #[arg(long, group = "direction")]
    similarity: bool,

    /// A lower score is a better match
    #[arg(long, group = "direction")]
    distance: bool,

    #[command(flatten)]
    output: Output,
}

impl Rates {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let direction = if self.similarity {
            Direction::Similarity
        } else {
            Direction::Distance
        };
        let report = RatesReport::new(
            read_numbers(&self.genuine)?,
            read_numbers(&self.impostor)?,
            direction,
        )?;
        if report.eer > 0.5 {
            crate::tell(
                "The EER is over 50%: the files or the score direction may be the wrong way round.",
            );
        }
        self.output.show(&report, &report.document())
    }
}

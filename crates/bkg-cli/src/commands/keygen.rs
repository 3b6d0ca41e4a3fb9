use std::path::PathBuf;

use anyhow::{Context, bail};
use bkg::Error;

use crate::layout::{LayoutOptions, OF_SAMPLES, showing};
use crate::output::print_key;
use crate::secret_source::SecretSource;
use crate::storage;

/// Print a template's key in hex, given a fresh sample and the second secret
///
/// A wrong sample and a wrong password give the same message, and exit status 1.
#[derive(clap::Args)]
#[command(mut_args = showing(OF_SAMPLES))]
pub(crate) struct Keygen {
    /// A template from `bkg enroll`
    template: PathBuf,

    /// Pen samples, or the rows of arrays or tables. Each is tried
    #[arg(required = true, value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    #[command(flatten)]
    secret: SecretSource,

    #[command(flatten)]
    files: LayoutOptions,
}

/// Past this share of the budget, the owner is told that they may be drifting.
const DRIFTING: f64 = 0.1;

impl Keygen {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let bytes = storage::read(&self.template)?;
        let place = self.template.display();
        let inspection = bkg::inspect(&bytes).with_context(|| place.to_string())?;
        let Some((profile, kind)) = inspection.profile.zip(inspection.secret) else {
            bail!(
                "{place}: expected a lock's template, found a file of kind {:?}",
                inspection.scheme
            );
        };
        let samples = self.files.read_samples(&self.samples, &profile)?;
        if let Some(mend) = self.secret.mend_for(kind) {
            return Err(Error::Mismatch).context(mend);
        }
        let opened = match bkg::key_gen(&bytes, &samples, &self.secret.secret(false)?) {
            Err(error @ Error::Mismatch) => {
                self.secret.check_not_blank()?;
                Err(error).context("the sample or the second secret is wrong")?
            }
            opened => opened?,
        };
        if opened.budget_used > DRIFTING {
            crate::tell(format_args!(
                "That took {:.0}% of the search budget. If it often does, enrol again with --key-file.",
                100.0 * opened.budget_used
            ));
        }
        print_key(&opened.key)
    }
}

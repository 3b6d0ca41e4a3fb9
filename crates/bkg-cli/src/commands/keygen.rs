use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use bkg::{Error, Sample};

use crate::output::print_key;
use crate::secret_source::SecretSource;
use crate::storage;

/// Print a template's key in hex, given a fresh sample and the second secret
///
/// A wrong sample and a wrong password give the same message, and exit status 1.
#[derive(clap::Args)]
pub(crate) struct Keygen {
    /// A template from `bkg enroll`
    template: PathBuf,

    /// A pen sample, or a table of one row
    sample: PathBuf,

    #[command(flatten)]
    secret: SecretSource,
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
        let samples = Sample::read(&self.sample, &profile)?;
        ensure!(
            samples.len() == 1,
            "{}: expected one reading, found {} rows",
            self.sample.display(),
            samples.len()
        );
        if let Some(mend) = self.secret.mend_for(kind) {
            return Err(Error::Mismatch).context(mend);
        }
        let opened = match bkg::key_gen(&bytes, &samples, &self.secret.secret(false)?) {
            Err(error @ Error::Mismatch) => {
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

use std::path::PathBuf;

use anyhow::{Context, bail};
use bkg_audit::{read_bit_strings, read_feature_vectors};
use bkg_core::{GridTemplate, KeyGenError, LockTemplate, SampleTemplate, Template, scheme_of};
use bkg_schemes::{GridLock, Lock, SampleLock};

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
        let place = || self.template.display().to_string();
        if scheme_of(&bytes).with_context(place)? == SampleTemplate::SCHEME {
            let template = SampleTemplate::from_bytes(&bytes).with_context(place)?;
            let readings = read_bit_strings(&self.sample, template.profile())?;
            self.open(
                SampleLock::new(template.profile().clone()),
                &template,
                &readings,
            )
        } else {
            let template = GridTemplate::from_bytes(&bytes).with_context(place)?;
            let readings = read_feature_vectors(&self.sample, template.profile())?;
            self.open(
                GridLock::new(template.profile().clone()),
                &template,
                &readings,
            )
        }
    }

    fn open<L: Lock>(
        &self,
        lock: L,
        template: &LockTemplate<L::Profile>,
        readings: &[L::Reading],
    ) -> anyhow::Result<()> {
        let [reading] = readings else {
            bail!(
                "{}: expected one reading, found {} rows",
                self.sample.display(),
                readings.len()
            );
        };
        if let Some(mend) = self.secret.mend_for(template.seal().secret) {
            return Err(KeyGenError::Mismatch).context(mend);
        }
        let opened = match self
            .secret
            .guard(lock, false)?
            .open(reading, template, || false)
        {
            Err(error @ KeyGenError::Mismatch) => {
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

use std::path::PathBuf;

use anyhow::{Context, anyhow, bail};
use bkg::{Error, RefreshOptions, Sample};

use crate::inputs::Inputs;
use crate::layout::{LayoutOptions, OF_SAMPLES, showing};
use crate::output::print_key;
use crate::secret_source::{NewPassword, SecretSource};
use crate::storage::{self, Destination};
use crate::tell;

/// Print a template's key in hex, given a fresh sample and the second secret
///
/// A wrong sample and a wrong password give the same message, and exit status 1.
#[derive(clap::Args)]
#[command(mut_args = showing(OF_SAMPLES))]
pub(crate) struct Keygen {
    /// A template from `bkg enroll`
    template: PathBuf,

    /// Pen samples, or the rows of arrays or tables. Their mean is tried, and then each
    #[arg(required = true, value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    /// After a match, replace the template with one that has moved towards these samples. The key
    /// stays the same
    #[arg(long)]
    refresh: bool,

    /// Search on at most so many threads [default: one for each core]
    #[arg(long, value_name = "N", conflicts_with_all = ["refresh", "new_password", "new_password_file"])]
    threads: Option<std::num::NonZeroUsize>,

    #[command(flatten)]
    new_password: NewPassword,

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
        if self.refresh || self.new_password.is_wanted() {
            return self.replace(&bytes, &samples);
        }
        let (cores, secret) = (
            std::thread::available_parallelism().map_or(1, usize::from),
            self.secret.secret(false)?,
        );
        let opened = self.explained(bkg::key_gen_on(
            self.threads.map_or(cores, usize::from),
            &bytes,
            &samples,
            &secret,
            |_| false,
        ))?;
        if opened.budget_used > DRIFTING {
            tell(format_args!(
                "That took {:.0}% of the search budget. If it often does, pass --refresh, or enrol again with --key-file.",
                100.0 * opened.budget_used,
            ));
        }
        print_key(&opened.key)
    }

    fn replace(&self, template: &[u8], samples: &[Sample]) -> anyhow::Result<()> {
        let (destination, place) = (
            Destination::replacing(self.template.clone()),
            self.template.display(),
        );
        let inputs = self
            .samples
            .iter()
            .chain(self.secret.files())
            .chain(&self.new_password.new_password_file);
        destination.check(&Inputs::new(inputs, &self.files.layout()))?;
        let secret = self.secret.secret(false)?;
        let mut options = RefreshOptions::default().following(self.refresh);
        if let Some(new) = self.new_password.secret()? {
            options = options.new_secret(new);
        }
        let refreshed = match options.refresh(template, samples, &secret) {
            Err(error @ Error::FirstFormat) => bail!("{place}: {error}: `bkg enroll --key-file`"),
            Err(error @ Error::Refused(_)) => Err(error).with_context(|| {
                format!("{place} was left as it was, and still opens without a refresh")
            })?,
            outcome => self.explained(outcome)?,
        };
        let draft = destination.draft(&refreshed.template)?;
        print_key(&refreshed.key)
            .map_err(|cause| anyhow!("cannot print the key, so nothing was written: {cause}"))?;
        draft.keep().context(
            "the key printed above is right, but the template and its password are unchanged",
        )?;
        tell(format_args!(
            "Replaced {place}. The key is the same. Copies of the old template still open{}.",
            if self.new_password.is_wanted() {
                " as they did before, so delete them"
            } else {
                ""
            },
        ));
        Ok(())
    }

    fn explained<T>(&self, outcome: Result<T, Error>) -> anyhow::Result<T> {
        if let Err(Error::Mismatch) = outcome {
            self.secret.check_not_blank()?;
            return outcome.context("the sample or the second secret is wrong");
        }
        Ok(outcome?)
    }
}

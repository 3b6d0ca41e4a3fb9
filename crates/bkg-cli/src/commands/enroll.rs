use std::path::PathBuf;

use anyhow::{Context, anyhow};
use bkg::{EnrollOptions, Key};

use crate::inputs::Inputs;
use crate::layout::{LayoutOptions, OF_SAMPLES, showing};
use crate::output::print_key;
use crate::secret_source::{SecretSource, read_key};
use crate::storage::{self, Destination};
use crate::tell;

/// Lock a key under your samples and a password: write a template, and print the key in hex
///
/// The samples add bits to the password; they do not replace it. Write the key down: it is the
/// recovery code. To enrol again without losing the key, pass it as --key-file.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  bkg enroll -o me.bkg signature-*.csv")]
#[command(mut_args = showing(OF_SAMPLES))]
pub(crate) struct Enroll {
    /// Pen samples of one private phrase, at least 3 and better 10. With a profile fitted on a table,
    /// arrays or tables with the same columns
    #[arg(required = true, value_name = "SAMPLE")]
    samples: Vec<PathBuf>,

    #[command(flatten)]
    destination: Destination,

    /// A profile from `bkg calibrate` [default: built-in, the pen profile]
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Bind this existing key, a file of 64 hex digits, in place of a fresh one
    #[arg(long, value_name = "F")]
    key_file: Option<PathBuf>,

    #[command(flatten)]
    secret: SecretSource,

    #[command(flatten)]
    files: LayoutOptions,
}

impl Enroll {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let inputs = self
            .samples
            .iter()
            .chain(&self.profile)
            .chain(&self.key_file)
            .chain(self.secret.files());
        self.destination
            .check(&Inputs::new(inputs, &self.files.layout()))?;
        let profile = storage::read_profile(self.profile.as_deref())?;
        let samples = self.files.read_samples(&self.samples, &profile)?;
        let mut options = EnrollOptions::default().profile(profile);
        if let Some(file) = &self.key_file {
            options = options.key(Key::new(read_key(file)?.as_slice()));
        }
        let enrolled = options.enroll(&samples, &self.secret.secret(true)?)?;
        let draft = self.destination.draft(&enrolled.template)?;
        // The key goes out first: if nobody receives it, no template is written or replaced.
        print_key(&enrolled.key)
            .map_err(|cause| anyhow!("cannot print the key, so nothing was written: {cause}"))?;
        draft.keep().context(match self.key_file {
            None => "the key printed above is void, since its template was not written; do not use it",
            Some(_) => "this enrolment is void, since its template was not written; only earlier templates give the key printed above",
        })?;
        tell(format_args!(
            "Wrote {}. Keep it, and write the key down as the recovery code.",
            self.destination.output.display()
        ));
        enrolled.advice.iter().for_each(tell);
        Ok(())
    }
}

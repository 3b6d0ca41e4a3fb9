use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;

use crate::storage;

/// Say what a template or profile holds, and what it gives away
#[derive(clap::Args)]
pub(crate) struct Inspect {
    /// A template or a profile
    template: PathBuf,
}

impl Inspect {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let document = bkg_audit::inspect(&storage::read(&self.template)?);
        let document = document.with_context(|| self.template.display().to_string())?;
        Ok(write!(io::stdout(), "{document}")?)
    }
}

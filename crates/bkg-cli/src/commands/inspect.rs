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
        show(&storage::read(&self.template)?).with_context(|| self.template.display().to_string())
    }
}

pub(super) fn show(bytes: &[u8]) -> anyhow::Result<()> {
    let inspection = bkg::inspect(bytes)?;
    let mut page =
        bkg_report::Document::new(format!("{}, {} bytes", inspection.scheme, bytes.len()));
    page.heading("It holds");
    page.list(inspection.holds);
    page.heading("It gives away");
    page.list(inspection.gives_away);
    Ok(write!(io::stdout(), "{page}")?)
}

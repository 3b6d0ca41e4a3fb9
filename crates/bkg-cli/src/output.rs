use std::io::{self, Write};

use bkg_audit::Document;
use serde::Serialize;

/// Where a report goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Print one JSON document in place of the tables
    #[arg(long)]
    json: bool,
}

impl Output {
    pub(crate) fn show(&self, report: &impl Serialize, document: &Document) -> anyhow::Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(report)? + "\n",
            false => document.to_string(),
        };
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

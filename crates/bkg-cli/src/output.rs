use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use bkg_audit::Document;
use serde::Serialize;

/// Where a report goes.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Output {
    /// Print one JSON document in place of the tables
    #[arg(long)]
    json: bool,

    /// Also write a self-contained web page, with the plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Also write each plot as SVG, with its data as CSV
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
}

impl Output {
    /// A file that cannot be written does not lose the printed report, nor the reverse.
    pub(crate) fn show(&self, report: &impl Serialize, document: &Document) -> anyhow::Result<()> {
        let text = match self.json {
            true => serde_json::to_string_pretty(report)? + "\n",
            false => document.to_string(),
        };
        let printed = io::stdout().write_all(text.as_bytes());
        if let Some(folder) = &self.figures {
            let plots = document
                .write_figures(folder)
                .with_context(|| folder.display().to_string())?;
            crate::tell(format_args!(
                "Plots written to {}: {}.",
                folder.display(),
                plots.len()
            ));
        }
        if let Some(file) = &self.html {
            fs::write(file, document.html()?).with_context(|| file.display().to_string())?;
        }
        Ok(printed?)
    }
}

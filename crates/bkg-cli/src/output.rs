use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bkg::Key;
use bkg_audit::Document;
use serde::Serialize;
use zeroize::Zeroizing;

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
            let page = document.html()?;
            ensure!(
                holds_no_data(file),
                "{}: it exists and is not a web page, so it was left alone",
                file.display()
            );
            fs::write(file, page).with_context(|| file.display().to_string())?;
        }
        Ok(printed?)
    }
}

/// An earlier page may be replaced, but not a corpus that was named by a slip.
fn holds_no_data(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = path
        .is_file()
        .then(|| fs::File::open(path)?.take(1).read_to_end(&mut start));
    path.extension().is_some_and(|e| e == "html" || e == "htm") || matches!(start[..], [] | [b'<'])
}

/// The key alone, as one line of lower-case hex.
pub(crate) fn print_key(key: &Key) -> anyhow::Result<()> {
    let hex = Zeroizing::new(hex::encode(key.expose_secret()));
    Ok(writeln!(io::stdout(), "{}", *hex)?)
}

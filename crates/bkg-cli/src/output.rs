use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bkg::Key;
use bkg_audit::Document;
use serde::Serialize;
use zeroize::Zeroizing;

use crate::inputs::Inputs;
use crate::storage::draft_beside;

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

/// An [`Output`] whose paths can be written, and are none of the command's inputs.
pub(crate) struct CheckedOutput<'a> {
    output: &'a Output,
    inputs: Inputs,
}

impl Output {
    /// Fails early, before any work.
    pub(crate) fn check(&self, inputs: Inputs) -> anyhow::Result<CheckedOutput<'_>> {
        if let Some(folder) = &self.figures {
            let absolute = std::path::absolute(folder)?;
            let nearest = absolute
                .ancestors()
                .find(|path| path.exists())
                .unwrap_or(folder);
            ensure!(
                nearest.is_dir(),
                "{}: it is not a folder",
                nearest.display()
            );
            draft_beside(&nearest.join("figure")).with_context(|| folder.display().to_string())?;
        }
        if let Some(file) = &self.html {
            let place = || file.display().to_string();
            inputs.check(file)?;
            ensure!(!file.is_dir(), "{}: it is a folder", place());
            ensure!(
                holds_no_data(file),
                "{}: it exists and is not a web page, so it was left alone",
                place()
            );
            let is_among_figures = file
                .parent()
                .zip(self.figures.as_deref())
                .is_some_and(|(own, figures)| figures.starts_with(own) && own != "");
            if file.is_file() {
                fs::File::options()
                    .append(true)
                    .open(file)
                    .with_context(place)?;
            } else if !file.exists() && !is_among_figures {
                draft_beside(file).with_context(place)?;
            }
        }
        Ok(CheckedOutput {
            output: self,
            inputs,
        })
    }
}

impl CheckedOutput<'_> {
    /// A file that cannot be written does not lose the printed report, nor the reverse.
    pub(crate) fn show(&self, report: &impl Serialize, document: &Document) -> anyhow::Result<()> {
        let text = match self.output.json {
            true => serde_json::to_string_pretty(report)? + "\n",
            false => document.to_string(),
        };
        let printed = io::stdout().write_all(text.as_bytes());
        if let Some(folder) = &self.output.figures {
            for svg in document.figure_paths(folder) {
                self.inputs.check(&svg)?;
                self.inputs.check(&svg.with_extension("csv"))?;
            }
            let plots = document
                .write_figures(folder)
                .with_context(|| folder.display().to_string())?;
            crate::tell(format_args!(
                "Plots written to {}: {}.",
                folder.display(),
                plots.len()
            ));
        }
        if let Some(file) = &self.output.html {
            fs::write(file, document.html()?).with_context(|| file.display().to_string())?;
        }
        Ok(printed?)
    }
}

/// An earlier page may be replaced, but not a corpus that was named by a slip.
fn holds_no_data(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = path
        .is_file()
        .then(|| fs::File::open(path)?.take(14).read_to_end(&mut start));
    path.extension().is_some_and(|e| e == "html" || e == "htm")
        || start.is_empty()
        || start.eq_ignore_ascii_case(b"<!doctype html")
}

/// The key alone, as one line of lower-case hex.
pub(crate) fn print_key(key: &Key) -> anyhow::Result<()> {
    let hex = Zeroizing::new(hex::encode(key.expose_secret()));
    Ok(writeln!(io::stdout(), "{}", *hex)?)
}

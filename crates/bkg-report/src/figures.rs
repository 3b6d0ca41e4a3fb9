use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::document::{Block, Document};

impl Document {
    /// Writes each plot into `folder` as SVG, with its data as CSV, and returns the SVG paths.
    ///
    /// # Errors
    ///
    /// If a file cannot be written.
    pub fn write_figures(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        fs::create_dir_all(folder)?;
        let (mut paths, mut taken) = (Vec::new(), HashSet::new());
        for block in &self.blocks {
            let Block::Plot(plot) = block else { continue };
            // The name holds users' text, which must not choose a path.
            let words = plot.name.split(|c: char| !c.is_ascii_alphanumeric());
            let words = plot
                .simulated
                .then_some("simulated")
                .into_iter()
                .chain(words);
            let mut stem = words
                .filter(|word| !word.is_empty())
                .collect::<Vec<_>>()
                .join("-");
            stem.make_ascii_lowercase();
            stem.truncate(100);
            let mut name = stem.clone();
            for copy in 2.. {
                if taken.insert(name.clone()) {
                    break;
                }
                name = format!("{stem}-{copy}");
            }
            let path = folder.join(name).with_extension("svg");
            fs::write(&path, plot.svg()?)?;
            plot.write_csv(File::create(path.with_extension("csv"))?)?;
            paths.push(path);
        }
        Ok(paths)
    }
}

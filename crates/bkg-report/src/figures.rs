use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bkg_core::overwrite;

use crate::Plot;
use crate::document::{Block, Document};

impl Document {
    /// Writes each plot into `folder` as SVG, with its data as CSV, and returns the SVG paths.
    ///
    /// # Errors
    ///
    /// If a file cannot be written. Each is then whole, either as it was or as it should be.
    pub fn write_figures(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        fs::create_dir_all(folder)?;
        let paths = self.figure_paths(folder);
        for (plot, path) in self.plots().zip(&paths) {
            let mut table = Vec::new();
            plot.write_csv(&mut table)?;
            overwrite(path, plot.svg()?.as_bytes())?;
            overwrite(path.with_extension("csv"), &table)?;
        }
        Ok(paths)
    }

    /// The SVG paths that [`write_figures`](Self::write_figures) would write.
    pub fn figure_paths(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut paths, mut taken) = (Vec::new(), HashSet::new());
        for plot in self.plots() {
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
            paths.push(folder.join(name).with_extension("svg"));
        }
        paths
    }

    fn plots(&self) -> impl Iterator<Item = &Plot> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Plot(plot) => Some(&**plot),
            _ => None,
        })
    }
}

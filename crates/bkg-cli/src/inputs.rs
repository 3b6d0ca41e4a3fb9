use std::path::{Path, PathBuf};

use anyhow::ensure;
use bkg::Layout;

/// The files that a command reads, none of which it may write.
pub(crate) struct Inputs(Vec<PathBuf>);

impl Inputs {
    /// A folder stands for its samples. One that cannot be listed is reported when it is read.
    pub(crate) fn new<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, layout: &Layout) -> Self {
        let mut files: Vec<PathBuf> = layout.labels.iter().cloned().collect();
        for path in paths {
            match path.is_dir() {
                true => files.extend(
                    bkg_corpus::sample_files(path, layout)
                        .into_iter()
                        .flatten()
                        .map(|file| file.path),
                ),
                false => files.push(path.clone()),
            }
        }
        Self(files)
    }

    /// Refuses `output` if it is an input under any name, a link's included.
    pub(crate) fn check(&self, output: &Path) -> anyhow::Result<()> {
        // Opening a pipe to compare it would block, or take its data.
        let is_same = |input: &&PathBuf| {
            output.is_file()
                && input.is_file()
                && same_file::is_same_file(input, output).unwrap_or(false)
        };
        let input = self.0.iter().find(is_same);
        ensure!(
            input.is_none(),
            "{}: this command also reads that file{}, so it was left alone; name another output",
            output.display(),
            input
                .filter(|input| *input != output)
                .map(|input| format!(", as {}", input.display()))
                .unwrap_or_default()
        );
        Ok(())
    }
}

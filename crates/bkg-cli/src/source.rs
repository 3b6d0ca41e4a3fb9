use std::path::Path;

use bkg_audit::{Corpus, KeyTrials};

use crate::layout::LayoutOptions;

/// How a corpus is read.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// Label the corpus as simulated, as happens anyway if its name or its subjects' names say so
    #[arg(long, requires = "input")]
    simulated: bool,

    #[command(flatten)]
    pub(crate) files: LayoutOptions,
}

impl Source {
    pub(crate) fn read(&self, path: &Path) -> anyhow::Result<Corpus> {
        let mut corpus = Corpus::read_with(path, &self.files.layout())?;
        if self.simulated {
            corpus.mark_simulated();
        }
        Ok(corpus)
    }

    pub(crate) fn read_keys(&self, path: &Path) -> anyhow::Result<KeyTrials> {
        let mut trials = KeyTrials::read(path, &self.files.layout())?;
        if self.simulated {
            trials.mark_simulated();
        }
        Ok(trials)
    }

    /// Refuses a layout where there is no file for it to describe.
    pub(crate) fn check_unused(&self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.files.layout() == Default::default(),
            "a layout was stated, and no corpus was given"
        );
        Ok(())
    }
}

use std::path::Path;

use bkg_audit::{AuditError, Corpus, KeyTrials};

/// How a corpus is read.
#[derive(clap::Args)]
pub(crate) struct Source {
    /// Table columns to leave out
    #[arg(
        long,
        value_name = "COLUMN,...",
        value_delimiter = ',',
        requires = "input"
    )]
    ignore: Vec<String>,

    /// Label the corpus as simulated, as happens anyway if its name or its subjects' names say so
    #[arg(long, requires = "input")]
    simulated: bool,
}

impl Source {
    pub(crate) fn read(&self, path: &Path) -> Result<Corpus, AuditError> {
        let mut corpus = Corpus::read(path, &self.ignore)?;
        if self.simulated {
            corpus.mark_simulated();
        }
        Ok(corpus)
    }

    pub(crate) fn read_keys(&self, path: &Path) -> Result<KeyTrials, AuditError> {
        let mut trials = KeyTrials::read(path, &self.ignore)?;
        if self.simulated {
            trials.mark_simulated();
        }
        Ok(trials)
    }
}

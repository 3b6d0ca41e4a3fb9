use std::path::Path;

use bkg_audit::{AuditError, Corpus, CorpusError, KeyTrials};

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
    pub(crate) fn read(&self, path: &Path) -> anyhow::Result<Corpus> {
        let mut corpus = Corpus::read(path, &self.ignore).map_err(with_option)?;
        if self.simulated {
            corpus.mark_simulated();
        }
        Ok(corpus)
    }

    pub(crate) fn read_keys(&self, path: &Path) -> anyhow::Result<KeyTrials> {
        let mut trials = KeyTrials::read(path, &self.ignore).map_err(with_option)?;
        if self.simulated {
            trials.mark_simulated();
        }
        Ok(trials)
    }
}

/// Names the option that does what the error advises.
fn with_option(error: impl Into<AuditError>) -> anyhow::Error {
    match error.into() {
        AuditError::Corpus(error @ CorpusError::PerhapsNotData(_)) => {
            anyhow::anyhow!("{error} with --ignore")
        }
        AuditError::Corpus(error @ CorpusError::KeyTable(_)) => {
            anyhow::anyhow!("{error}, with --keys")
        }
        other => other.into(),
    }
}

use bkg_core::ReadingError;
use bkg_features::SampleError;
use bkg_io::ReadError;
use rayon::prelude::*;

/// Why there is no corpus, or no samples of the kind asked for.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CorpusError {
    /// A file, a folder or the subjects given do not make a corpus.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// A setting is out of range, or does not suit this kind of corpus.
    #[error("{0}")]
    Settings(&'static str),
    /// A sample gives no reading.
    #[error(transparent)]
    Reading(#[from] ReadingError),
    /// A simulator drew no valid sample.
    #[error(transparent)]
    Sample(#[from] SampleError),
}

/// Collects parallel results. The error is the first in order, not the first in time.
pub(crate) fn in_order<T: Send>(
    results: impl IndexedParallelIterator<Item = Result<T, CorpusError>>,
) -> Result<Vec<T>, CorpusError> {
    results.collect::<Vec<_>>().into_iter().collect()
}

pub(crate) fn fault(path: impl AsRef<std::path::Path>, cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(path, None, cause)
}

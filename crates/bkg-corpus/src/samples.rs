use bkg_core::{BitString, FeatureVector, ReadingError, Subject};
use bkg_features::{Channels, FeatureSet, PenSample};
use rayon::prelude::*;

use crate::CorpusError;
use crate::error::in_order;

/// Every subject's samples of one semantic, with the subjects in natural order of their names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Samples {
    /// Handwriting. All samples have the same channels.
    Pen(Vec<Subject<PenSample>>),
    /// Rows of a feature table.
    Features(Vec<Subject<FeatureVector>>),
    /// Rows of a bit table, such as iris codes. All have the same length.
    Bits(Vec<Subject<BitString>>),
}

impl Samples {
    /// The samples as feature vectors. Pen samples are measured with `set`.
    ///
    /// # Errors
    ///
    /// If the samples are bit strings.
    pub fn feature_vectors(
        &self,
        set: FeatureSet,
    ) -> Result<Vec<Subject<FeatureVector>>, CorpusError> {
        self.feature_vectors_with(set, Channels::ALL)
    }

    /// The same, from no other channels of a pen than `channels`.
    ///
    /// # Errors
    ///
    /// If the samples are bit strings.
    pub fn feature_vectors_with(
        &self,
        set: FeatureSet,
        channels: Channels,
    ) -> Result<Vec<Subject<FeatureVector>>, CorpusError> {
        self.measured(|pen| set.reading(&pen.clone().with_channels(channels)))
    }

    /// The same with pen samples measured by `reading`, such as [`FeatureSet::bare_reading`].
    ///
    /// # Errors
    ///
    /// If the samples are bit strings, or `reading` fails.
    pub fn measured(
        &self,
        reading: impl Fn(&PenSample) -> Result<FeatureVector, ReadingError> + Sync,
    ) -> Result<Vec<Subject<FeatureVector>>, CorpusError> {
        match self {
            Self::Pen(subjects) => in_order(
                subjects
                    .par_iter()
                    .map(|subject| Ok(subject.try_map(&reading)?)),
            ),
            Self::Features(subjects) => Ok(subjects.clone()),
            Self::Bits(_) => Err(CorpusError::Settings(
                "this takes pen samples or a feature table, not a bit table",
            )),
        }
    }

    /// Checks that every reading is of the first one's kind, or says whose is not.
    pub(crate) fn check_alike(&self) -> Result<(), String> {
        fn all<T>(
            subjects: &[Subject<T>],
            is_like: fn(&T, &T) -> Result<(), ReadingError>,
        ) -> Result<(), String> {
            let mut readings = subjects.iter().flat_map(|s| {
                s.genuine
                    .iter()
                    .chain(&s.forgeries)
                    .map(move |r| (&s.id, r))
            });
            let Some((_, first)) = readings.next() else {
                return Ok(());
            };
            readings.try_for_each(|(id, reading)| {
                is_like(reading, first).map_err(|cause| format!("subject {id:?}: {cause}"))
            })
        }
        match self {
            Self::Pen(_) => Ok(()),
            Self::Features(s) => all(s, |r, first| {
                r.values_of(first.set(), first.values().len()).map(drop)
            }),
            Self::Bits(s) => all(s, |r, first| r.bytes_of(first.bit_len()).map(drop)),
        }
    }

    /// Each subject's name, genuine samples and forgeries.
    pub(crate) fn counts(&self) -> Vec<(&str, usize, usize)> {
        fn of<T>(subject: &Subject<T>) -> (&str, usize, usize) {
            (&subject.id, subject.genuine.len(), subject.forgeries.len())
        }
        match self {
            Self::Pen(subjects) => subjects.iter().map(of).collect(),
            Self::Features(subjects) => subjects.iter().map(of).collect(),
            Self::Bits(subjects) => subjects.iter().map(of).collect(),
        }
    }
}

//! The one list of the kinds of sample, and what a profile may ask of each.

use std::fmt;

use bkg_core::{BitString, FeatureVector, ReadingError, Subject};
use serde::{Deserialize, Serialize};

use crate::{PenFeatures, PenSample, Views};

/// A row is a kind, the type of its samples, and the type in which a profile says which of those it takes.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident($sample:ty, $wanted:ty),)+) => {
        /// What one capture gives. It is wiped on drop and never printed.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Sample {
            $($(#[$doc])* $kind($sample),)+
        }

        /// Many subjects' samples, all of one kind.
        #[derive(Clone, Debug, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Samples {
            $($(#[$doc])* $kind(Vec<Subject<$sample>>),)+
        }

        /// The samples that a profile takes. This one value turns a sample into a lock's reading.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Takes {
            $($(#[$doc])* $kind($wanted),)+
        }

        $(impl From<$sample> for Sample {
            fn from(sample: $sample) -> Self {
                Self::$kind(sample)
            }
        })+

        impl Samples {
            /// `None` unless there are some samples, and all are of one kind.
            pub fn of(subjects: Vec<Subject<Sample>>) -> Option<Self> {
                let first = subjects.iter().flat_map(Subject::all).next()?;
match first {
                    $(Sample::$kind(_) => {
                        let own = |sample| if let Sample::$kind(own) = sample { Some(own) } else { None };
                        let subjects = subjects.into_iter().map(|subject| subject.convert(own));
                        subjects.collect::<Option<_>>().map(Self::$kind)
                    })+
                }
            }

            /// The same subjects, with no regard to the kind.
            pub fn into_subjects(self) -> Vec<Subject<Sample>> {
                match self {
                    $(Self::$kind(all) => all.into_iter().filter_map(|s| s.convert(|own| Some(own.into()))).collect(),)+
                }
            }

            /// Each subject's name, and their numbers of genuine samples and of forgeries.
            pub fn counts(&self) -> Vec<(&str, usize, usize)> {
                match self {
                    $(Self::$kind(all) => all.iter().map(|s| (&*s.id, s.genuine.len(), s.forgeries.len())).collect(),)+
                }
            }

            /// Whether they are of the kind that a profile `takes`.
            pub fn are(&self, takes: &Takes) -> bool {
                matches!((self, takes), $((Self::$kind(_), Takes::$kind(_)))|+)
            }
        }

        impl fmt::Display for Takes {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self {
                    $(Self::$kind(wanted) => wanted.fmt(f),)+
                }
            }
        }
    };
}

kinds! {
    /// Handwriting.
    Pen(PenSample, PenFeatures),
    /// Numbers, such as a face embedding or a row of a table. If their set has no name, they take a profile's.
    Features(FeatureVector, Numbers),
    /// Bits, such as an iris code.
    Bits(BitString, BitCount),
}

/// So many numbers of one feature set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Numbers {
    /// The set's name.
    pub set: String,
    /// How many.
    pub len: usize,
}

/// So many bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitCount(pub usize);

impl Takes {
    /// What gives `len` features of the set with this `tag`.
    pub fn features(tag: &str, len: usize) -> Self {
        match PenFeatures::of_tag(tag) {
            Some(features) => Self::Pen(features),
            None => Self::Features(Numbers {
                set: tag.into(),
                len,
            }),
        }
    }

    /// `sample` as features.
    ///
    /// # Errors
    ///
    /// If it is of another kind, set or length than is taken.
    pub fn views(&self, sample: &Sample) -> Result<Views, ReadingError> {
        let views = match (self, sample) {
            (Self::Pen(features), Sample::Pen(pen)) => features.reading(pen)?,
            (Self::Features(Numbers { set, .. }), Sample::Features(own))
                if own.set().is_empty() =>
            {
                FeatureVector::new(set, own.values().iter().copied())?.into()
            }
            (_, Sample::Features(own)) if !own.set().is_empty() => own.clone().into(),
            _ => return Err(self.misfit()),
        };
        match self {
            Self::Pen(own) => views.values_of(
                &own.set.tag_under(own.rules, own.channels),
                own.set.present(own.channels).count(),
            )?,
            Self::Features(Numbers { set, len }) => views.values_of(set, *len)?,
            _ => return Err(self.misfit()),
        };
        Ok(views)
    }

    /// `sample` as bits.
    ///
    /// # Errors
    ///
    /// If it is of another kind or length than is taken.
    pub fn bits(&self, sample: &Sample) -> Result<BitString, ReadingError> {
        match (self, sample) {
            (Self::Bits(BitCount(len)), Sample::Bits(bits)) => {
                bits.bytes_of(*len).map(|_| bits.clone())
            }
            _ => Err(self.misfit()),
        }
    }

    /// The error for a sample of another kind.
    pub fn misfit(&self) -> ReadingError {
        ReadingError::WrongKind(self.to_string())
    }
}

#[cfg(feature = "rayon")]
impl Samples {
    /// The samples as feature vectors. Handwriting is measured with `set`.
    ///
    /// # Errors
    ///
    /// If they are neither handwriting nor numbers.
    pub fn feature_vectors(
        &self,
        set: crate::FeatureSet,
    ) -> Result<Vec<Subject<FeatureVector>>, ReadingError> {
        self.measured(|pen| set.bare_reading(pen))
    }

    /// The same with handwriting measured by `reading`, such as [`PenFeatures::reading`] for the grid lock.
    ///
    /// # Errors
    ///
    /// If they are neither handwriting nor numbers, or `reading` fails.
    pub fn measured<R: From<FeatureVector> + Send>(
        &self,
        reading: impl Fn(&PenSample) -> Result<R, ReadingError> + Sync,
    ) -> Result<Vec<Subject<R>>, ReadingError> {
        use rayon::prelude::*;
        match self {
            Self::Pen(all) => all.par_iter().map(|own| own.try_map(&reading)).collect(),
            Self::Features(all) => all
                .iter()
                .map(|own| own.try_map(|row| Ok(row.clone().into())))
                .collect(),
            _ => Err(ReadingError::WrongKind("handwriting or numbers".into())),
        }
    }
}

impl fmt::Display for PenFeatures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("handwriting")
    }
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "embeddings of {} numbers", self.len)
    }
}

impl fmt::Display for BitCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "strings of {} bits", self.0)
    }
}

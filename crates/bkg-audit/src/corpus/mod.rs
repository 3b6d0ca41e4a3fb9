//! Subjects and their samples, from folders and tables.

mod bit_table;
mod feature_table;
mod folder;
mod labels;
mod pen_table;
mod sample_files;
mod summary;
mod writing;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use bkg_core::{BitString, FeatureVector, Subject};
use bkg_features::{Channels, FeatureSet, PenSample, ReadError, Table};
use indexmap::IndexMap;
use rayon::prelude::*;

pub use self::sample_files::{read_bit_strings, read_feature_vectors};
pub use self::summary::{CorpusSummary, LeftOut};
use crate::run::in_order;
use crate::{AuditError, Numeric};

/// Subjects, each with genuine samples in capture order, perhaps skilled forgeries, and perhaps
/// several semantics (what was written). There are at least two subjects.
#[derive(Clone, Debug)]
pub struct Corpus {
    source: String,
    simulated: bool,
    /// At least one, and all of one kind.
    semantics: IndexMap<String, Samples>,
    /// The channels or columns used.
    columns: Vec<String>,
    left_out: Vec<LeftOut>,
    notes: Vec<String>,
}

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

/// Subjects by semantic.
pub(crate) type Semantics<T> = IndexMap<String, Vec<Subject<T>>>;

/// The semantic of samples that name none.
const UNNAMED: &str = "samples";

impl Corpus {
    /// Reads an SVC2004 folder, a folder tree, or a table, leaving out the columns in `ignore`.
    ///
    /// It counts as simulated if its own name, its folder's or every subject's has "simulated"
    /// in it.
    pub fn read(path: impl AsRef<Path>, ignore: &[String]) -> Result<Self, AuditError> {
        let path = path.as_ref();
        let mut corpus = if path.is_dir() {
            if !ignore.is_empty() {
                return Err(fault(path, "only a table has columns to ignore").into());
            }
            folder::read(path)?
        } else {
            let table = Table::open(path, &["subject"])?;
            if let Some(unknown) = ignore.iter().find(|name| table.column(name).is_none()) {
                let cause = format!("there is no column {unknown:?} to ignore");
                return Err(table.header_error(cause).into());
            }
            let ignored: Vec<usize> = ignore
                .iter()
                .filter_map(|name| table.column(name))
                .collect();
            let has = |name| table.column(name).is_some_and(|c| !ignored.contains(&c));
            if has("template") && has("kind") {
                return Err(table
                    .header_error("this is a table of key elements; audit it as such, with --keys")
                    .into());
            } else if has("stroke") && (has("x") || has("y")) {
                pen_table::read(table, &ignored)?
            } else if has("code") {
                bit_table::read(table, &ignored)?
            } else {
                feature_table::read(table, &ignored)?
            }
        };
        let ids = corpus.semantics.values().flat_map(Samples::counts);
        corpus.simulated = is_called_simulated(path, ids.map(|(id, ..)| id));
        Ok(corpus)
    }

    /// The names of the semantics, in natural order.
    pub fn semantics(&self) -> impl Iterator<Item = &str> {
        self.semantics.keys().map(String::as_str)
    }

    /// The samples of `semantic`, or of the first one.
    pub fn samples(&self, semantic: Option<&str>) -> Result<&Samples, AuditError> {
        Ok(self.semantic(semantic)?.1)
    }

    /// Labels the corpus as simulated, whatever its names say.
    pub fn mark_simulated(&mut self) {
        self.simulated = true;
    }

    pub(crate) fn check_set(&self, set: Option<FeatureSet>) -> Result<(), AuditError> {
        match (set, self.samples(None)?) {
            (None, _) | (_, Samples::Pen(_)) => Ok(()),
            _ => Err(AuditError::Settings(
                "a feature set applies only to pen samples".into(),
            )),
        }
    }

    fn semantic(&self, name: Option<&str>) -> Result<(&String, &Samples), AuditError> {
        let found = match name {
            Some(name) => self.semantics.get_key_value(name),
            None => self.semantics.first(),
        };
        found.ok_or_else(|| {
            let known = self.semantics().collect::<Vec<_>>().join(", ");
            let name = name.unwrap_or_default();
            fault(
                &self.source,
                format!("there is no semantic {name:?}; it has {known}"),
            )
            .into()
        })
    }

    /// Sorts the names, and leaves out what cannot be audited.
    fn new<T: Numeric + PartialEq>(
        source: &Path,
        mut semantics: Semantics<T>,
        kind: fn(Vec<Subject<T>>) -> Samples,
        mut left_out: Vec<LeftOut>,
    ) -> Result<Self, ReadError> {
        semantics.sort_by(|a, _, b, _| natural(a, b));
        for subjects in semantics.values_mut() {
            subjects.sort_by(|a, b| natural(&a.id, &b.id));
            for subject in subjects.iter_mut() {
                if drop_copies(&mut subject.genuine) + drop_copies(&mut subject.forgeries) > 0 {
                    let reason = "repeated copies of a sample, which count as one sample";
                    left_out.push(LeftOut::new(format!("part of {}", subject.id), reason));
                }
            }
            let unusable = subjects.extract_if(.., |subject| subject.genuine.is_empty());
            left_out.extend(unusable.map(|s| LeftOut::new(s.id, "no genuine samples")));
        }
        let most = semantics.values().map(Vec::len).max().unwrap_or(0);
        if most < 2 {
            let cause = format!("a corpus needs samples of at least 2 subjects, found {most}");
            return Err(fault(source, cause));
        }
        let lonely = semantics.extract_if(.., |_, subjects| subjects.len() < 2);
        left_out
            .extend(lonely.map(|(name, _)| LeftOut::new(name, "a semantic of under 2 subjects")));
        Ok(Self {
            source: source.display().to_string(),
            simulated: false,
            semantics: semantics
                .into_iter()
                .map(|(name, s)| (name, kind(s)))
                .collect(),
            columns: Vec::new(),
            left_out,
            notes: Vec::new(),
        })
    }

    pub(crate) fn of_simulated_bits(
        source: &Path,
        subjects: Vec<Subject<BitString>>,
    ) -> Result<Self, ReadError> {
        let semantics = Semantics::from([(UNNAMED.into(), subjects)]);
        Ok(Self {
            simulated: true,
            columns: vec!["code".into(), "mask".into()],
            ..Self::new(source, semantics, Samples::Bits, Vec::new())?
        })
    }

    /// Keeps the channels that are `wanted` and that every sample has.
    pub(crate) fn of_pen_samples(
        source: &Path,
        mut semantics: Semantics<PenSample>,
        wanted: Channels,
        mut left_out: Vec<LeftOut>,
    ) -> Result<Self, ReadError> {
        let samples = || {
            let subjects = semantics.values().flatten();
            subjects.flat_map(|s| {
                s.genuine
                    .iter()
                    .chain(&s.forgeries)
                    .map(move |p| (&s.id, p))
            })
        };
        let shared = samples().fold(wanted, |all, (_, pen)| all.intersection(pen.channels()));
        for channel in [Channels::PRESSURE, Channels::AZIMUTH, Channels::ALTITUDE] {
            let has = |pen: &PenSample| pen.channels().contains(channel);
            let lacking = samples().find(|(_, pen)| !has(pen));
            if let Some((id, _)) = lacking.filter(|_| samples().any(|(_, pen)| has(pen))) {
                let name: String = channel.names().collect();
                left_out.push(LeftOut::new(
                    name,
                    format!("a sample of {id} lacks this channel"),
                ));
            }
        }
        let untimed = samples().filter(|(_, pen)| pen.has_nominal_time()).count();
        let time = (untimed < samples().count()).then_some("time");
        for subject in semantics.values_mut().flatten() {
            for samples in [&mut subject.genuine, &mut subject.forgeries] {
                *samples = samples
                    .drain(..)
                    .map(|pen| pen.with_channels(shared))
                    .collect();
            }
        }
        let mut corpus = Self::new(source, semantics, Samples::Pen, left_out)?;
        let channels = ["x", "y"].into_iter().chain(time).chain(shared.names());
        corpus.columns = channels.map(String::from).collect();
        corpus.notes.extend((untimed > 0).then(|| {
            format!("{untimed} samples have no time, so their points get a nominal step of 10 ms.")
        }));
        Ok(corpus)
    }
}

impl Samples {
    /// The samples as feature vectors. Pen samples are measured with `set`.
    pub fn feature_vectors(
        &self,
        set: FeatureSet,
    ) -> Result<Vec<Subject<FeatureVector>>, AuditError> {
        self.feature_vectors_with(set, Channels::ALL)
    }

    /// The same, from no other channels of a pen than `channels`.
    pub(crate) fn feature_vectors_with(
        &self,
        set: FeatureSet,
        channels: Channels,
    ) -> Result<Vec<Subject<FeatureVector>>, AuditError> {
        let reading = |pen: &PenSample| set.reading(&pen.clone().with_channels(channels));
        match self {
            Self::Pen(subjects) => in_order(
                subjects
                    .par_iter()
                    .map(|subject| Ok(subject.try_map(reading)?)),
            ),
            Self::Features(subjects) => Ok(subjects.clone()),
            Self::Bits(_) => Err(AuditError::Settings(
                "this takes pen samples or a feature table, not a bit table".into(),
            )),
        }
    }

    /// Each subject's name, genuine samples and forgeries.
    fn counts(&self) -> Vec<(&str, usize, usize)> {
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

/// Keeps the first of each set of equal samples, and returns how many it dropped.
fn drop_copies<T: Numeric + PartialEq>(samples: &mut Vec<T>) -> usize {
    let (count, hasher) = (samples.len(), RandomState::new());
    let mut places: HashMap<u64, Vec<usize>> = HashMap::new();
    for sample in std::mem::take(samples) {
        let numbers: Vec<u64> = sample.numbers().into_iter().map(f64::to_bits).collect();
        let alike = places.entry(hasher.hash_one(numbers)).or_default();
        if alike.iter().all(|&place| samples[place] != sample) {
            alike.push(samples.len());
            samples.push(sample);
        }
    }
    count - samples.len()
}

/// Whether the name of `path`, of its folder or of every subject has "simulated" in it.
pub(crate) fn is_called_simulated<'a>(path: &Path, mut ids: impl Iterator<Item = &'a str>) -> bool {
    let says_so = |name: &str| name.to_lowercase().contains("simulated");
    let absolute = std::path::absolute(path).unwrap_or_default();
    absolute
        .iter()
        .rev()
        .take(2)
        .any(|name| says_so(&name.to_string_lossy()))
        || ids.all(says_so)
}

/// For a bad cell in a column that was taken to be data only because its name is no label's.
pub(crate) fn suggest_ignoring(error: ReadError) -> ReadError {
    let cause = format!(
        "{}; if the column is not data, leave it out with --ignore",
        error.cause()
    );
    ReadError::new(error.path(), error.line(), cause)
}

/// S2 comes before S10.
pub(crate) fn natural(a: &str, b: &str) -> std::cmp::Ordering {
    alphanumeric_sort::compare_str(a.to_lowercase(), b.to_lowercase()).then_with(|| a.cmp(b))
}

fn fault(path: impl AsRef<Path>, cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(path, None, cause)
}

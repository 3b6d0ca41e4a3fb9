use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use bkg_core::{ReadingError, Rings, Subject};
use bkg_features::{Channels, FeatureSet, PenSample, Sample};
use bkg_io::{ReadError, natural};
use indexmap::{IndexMap, IndexSet};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use unicode_normalization::UnicodeNormalization;

use crate::error::fault;
use crate::{CorpusError, CorpusSummary, LeftOut, Numeric, Samples};

/// Subjects, each with genuine samples in capture order, perhaps skilled forgeries, and perhaps
/// several semantics (what was written). There are at least two subjects.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Corpus {
    source: String,
    simulated: bool,
    /// At least one, and all of one kind.
    pub(crate) semantics: IndexMap<String, Samples>,
    /// The channels or columns used.
    pub(crate) columns: Vec<String>,
    left_out: Vec<LeftOut>,
    notes: Vec<String>,
    /// How bit strings turn, or why that must be stated.
    rings: Result<Rings, String>,
}

/// Subjects by semantic.
pub(crate) type Semantics<T> = IndexMap<String, Vec<Subject<T>>>;

/// The semantic of samples that name none.
pub(crate) const UNNAMED: &str = "samples";

/// How many samples enrol unless that is stated: half of the median subject's, and at most 10.
pub fn usual_enrolment<R>(subjects: &[Subject<R>]) -> usize {
    let mut counts: Vec<usize> = subjects.iter().map(|s| s.genuine.len()).collect();
    counts.sort_unstable();
    let mut usual = 1;
    // Subjects who are too short to enrol have no say. Dropping them only raises the median.
    while let Some(median) = counts.get(counts.len() / 2)
        && (median / 2).min(10) > usual
    {
        usual = (median / 2).min(10);
        counts.retain(|&count| count >= usual);
    }
    usual
}

impl Corpus {
    /// A corpus of `samples` that are in memory, under the name `source`. The same rules apply as to
    /// one that is [read](Self::read): subjects are sorted by name, and copies of a sample count once.
    ///
    /// # Errors
    ///
    /// If there are under two subjects, two have one name, or readings differ in set or length.
    pub fn new(source: &str, samples: Samples) -> Result<Self, CorpusError> {
        fn unnamed<T>(subjects: Vec<Subject<T>>) -> Semantics<T> {
            Semantics::from([(UNNAMED.into(), subjects)])
        }
        let (source, mut ids) = (Path::new(source), HashSet::new());
        if let Some((id, ..)) = samples
            .counts()
            .into_iter()
            .find(|count| !ids.insert(count.0))
        {
            return Err(fault(source, format!("two subjects are named {id:?}")).into());
        }
        check_alike(&samples).map_err(|cause| fault(source, cause))?;
        Ok(match samples {
            Samples::Pen(all) => Self::of_pen_samples(source, unnamed(all), Vec::new()),
            other => Self::of(source, unnamed(other.into_subjects()), Vec::new()),
        }?)
    }

    /// The names of the semantics, in natural order.
    pub fn semantics(&self) -> impl Iterator<Item = &str> {
        self.semantics.keys().map(String::as_str)
    }

    /// The samples of `semantic`, or of the first one.
    ///
    /// # Errors
    ///
    /// If there is no such semantic.
    pub fn samples(&self, semantic: Option<&str>) -> Result<&Samples, CorpusError> {
        Ok(self.semantic(semantic)?.1)
    }

    /// Labels the corpus as simulated, whatever its names say.
    pub fn mark_simulated(&mut self) {
        self.simulated = true;
    }

    /// How the bit strings turn: as stated, or else as comparing each subject's readings shows.
    ///
    /// # Errors
    ///
    /// If they turn otherwise than the usual iris code does, and how was not stated.
    pub fn rings(&self) -> Result<Rings, CorpusError> {
        self.rings
            .clone()
            .map_err(|cause| fault(&self.source, cause).into())
    }

    /// States how the bit strings turn.
    ///
    /// # Errors
    ///
    /// If the samples are not bit strings, or are not a whole number of such rings.
    pub fn state_rings(&mut self, rings: Rings) -> Result<(), CorpusError> {
        let Samples::Bits(subjects) = self.samples(None)? else {
            return Err(fault(&self.source, "`Layout::rings` applies only to bit strings").into());
        };
        let (len, ring) = (subjects[0].genuine[0].bit_len(), rings.ring_bits());
        if !len.is_multiple_of(ring) {
            let cause = format!(
                "`Layout::rings`: codes of {len} bits are no whole number of rings of {ring}"
            );
            return Err(fault(&self.source, cause).into());
        }
        self.rings = Ok(rings);
        Ok(())
    }

    /// Checks that a feature set, if one is chosen, can apply.
    ///
    /// # Errors
    ///
    /// If the samples are not handwriting.
    pub fn check_set(&self, set: Option<FeatureSet>) -> Result<(), CorpusError> {
        match (set, self.samples(None)?) {
            (None, _) | (_, Samples::Pen(_)) => Ok(()),
            _ => Err(CorpusError::Settings(
                "a feature set applies only to pen samples",
            )),
        }
    }

    fn semantic(&self, name: Option<&str>) -> Result<(&String, &Samples), CorpusError> {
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
    pub(crate) fn of<T: Numeric + PartialEq + Into<Sample>>(
        source: &Path,
        mut semantics: Semantics<T>,

        mut left_out: Vec<LeftOut>,
    ) -> Result<Self, ReadError> {
        semantics.sort_by(|a, _, b, _| natural(a, b));
        for subjects in semantics.values_mut() {
            subjects.sort_by(|a, b| natural(&a.id, &b.id));
            let can_repeat = T::can_repeat(subjects);
            for subject in subjects.iter_mut().filter(|_| !can_repeat) {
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
        let notes = alike_names(semantics.values().flatten().map(|s| s.id.as_str()));
        let typed = |(name, subjects): (String, Vec<Subject<T>>)| {
            let subjects = subjects
                .into_iter()
                .filter_map(|s| s.convert(|own| Some(own.into())));
            Some((name, Samples::of(subjects.collect())?))
        };
        let semantics: Option<IndexMap<_, _>> = semantics.into_iter().map(typed).collect();
        let semantics = semantics.ok_or_else(|| fault(source, "the samples differ in kind"))?;
        Ok(Self {
            source: source.display().to_string(),
            simulated: false,
            rings: match &semantics[0] {
                Samples::Bits(subjects) => crate::turning::measure(subjects),
                _ => Ok(Rings::NONE),
            },
            semantics,
            columns: Vec::new(),
            left_out,
            notes: notes.into_iter().collect(),
        })
    }

    /// Keeps the channels that every sample has.
    pub(crate) fn of_pen_samples(
        source: &Path,
        mut semantics: Semantics<PenSample>,
        mut left_out: Vec<LeftOut>,
    ) -> Result<Self, ReadError> {
        let samples = || {
            let subjects = semantics.values().flatten();
            subjects.flat_map(|s| s.all().map(move |p| (&s.id, p)))
        };
        let shared = samples().fold(Channels::ALL, |all, (_, pen)| {
            all.intersection(pen.channels())
        });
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
        let mut corpus = Self::of(source, semantics, left_out)?;
        let channels = ["x", "y"].into_iter().chain(time).chain(shared.names());
        corpus.columns = channels.map(String::from).collect();
        corpus.notes.extend((untimed > 0).then(|| {
            format!("{untimed} samples have no time, so their points get a nominal step of 10 ms, unless a rate is stated.")
        }));
        Ok(corpus)
    }
}

impl Corpus {
    /// Describes all the semantics together.
    ///
    /// # Errors
    ///
    /// None is known: a corpus has at least one semantic.
    pub fn summary_of_all(&self) -> Result<CorpusSummary, CorpusError> {
        let counts: Vec<_> = self.semantics.values().flat_map(Samples::counts).collect();
        let ids: HashSet<&str> = counts.iter().map(|count| count.0).collect();
        Ok(CorpusSummary {
            subjects: ids.len(),
            genuine: counts.iter().map(|count| count.1).sum(),
            forgeries: counts.iter().map(|count| count.2).sum(),
            semantic: None,
            notes: self.notes.clone(),
            ..self.summary(None)?
        })
    }

    /// Describes `semantic`, or the first one.
    ///
    /// # Errors
    ///
    /// If there is no such semantic.
    pub fn summary(&self, semantic: Option<&str>) -> Result<CorpusSummary, CorpusError> {
        let (name, samples) = self.semantic(semantic)?;
        let counts = samples.counts();
        let mut notes = self.notes.clone();
        if semantic.is_none() && self.semantics.len() > 1 {
            let all = self.semantics().collect::<Vec<_>>().join(", ");
            notes.push(format!("Of the semantics {all}, this takes the first."));
        }
        if let (Samples::Bits(subjects), Ok(rings)) = (samples, &self.rings) {
            let turning = match *rings {
                Rings::NONE => "do not turn".into(),
                _ => format!(
                    "turn in rings of {}, by steps of {}",
                    rings.ring_bits(),
                    rings.step_bits()
                ),
            };
            notes.push(format!(
                "The codes have {} bits, and {turning}.",
                subjects[0].genuine[0].bit_len()
            ));
        }
        if matches!(samples, Samples::Pen(_)) && name == UNNAMED {
            notes.push(
                "Where people write different texts, as with signatures, the strength includes \
                 the secrecy of the text. Ballard et al. have everyone write the same one."
                    .into(),
            );
        }
        Ok(CorpusSummary {
            source: self.source.clone(),
            subjects: counts.len(),
            genuine: counts.iter().map(|count| count.1).sum(),
            forgeries: counts.iter().map(|count| count.2).sum(),
            simulated: self.simulated,
            semantic: (name != UNNAMED).then(|| name.clone()),
            columns: self.columns.clone(),
            left_out: self.left_out.clone(),
            notes,
        })
    }
}

impl Serialize for Corpus {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

/// The form is for passing a corpus between processes, and may change in any release.
impl<'de> Deserialize<'de> for Corpus {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let corpus = Self::deserialize(deserializer)?;
        for samples in corpus.semantics.values() {
            let counts = samples.counts();
            if counts.len() < 2 || counts.iter().any(|count| count.1 == 0) {
                return Err(de::Error::custom("a corpus has samples of 2 subjects"));
            }
            check_alike(samples).map_err(de::Error::custom)?;
        }
        Ok(corpus)
    }
}

/// Checks that every reading is of the first one's set and length, or says whose is not.
fn check_alike(samples: &Samples) -> Result<(), String> {
    fn all<T>(
        subjects: &[Subject<T>],
        is_like: fn(&T, &T) -> Result<(), ReadingError>,
    ) -> Result<(), String> {
        let mut readings = subjects
            .iter()
            .flat_map(|s| s.all().map(move |r| (&s.id, r)));
        let Some((_, first)) = readings.next() else {
            return Ok(());
        };
        readings.try_for_each(|(id, reading)| {
            is_like(reading, first).map_err(|cause| format!("subject {id:?}: {cause}"))
        })
    }
    match samples {
        Samples::Features(s) => all(s, |r, first| {
            r.values_of(first.set(), first.values().len()).map(drop)
        }),
        Samples::Bits(s) => all(s, |r, first| r.bytes_of(first.bit_len()).map(drop)),
        _ => Ok(()),
    }
}

/// A note on names that differ only in how they were typed, which may be one person's.
fn alike_names<'a>(ids: impl Iterator<Item = &'a str>) -> Option<String> {
    let mut first: HashMap<String, &str> = HashMap::new();
    let mut alike = IndexSet::new();
    for id in ids {
        let plain: String = id
            .trim_end_matches(['.', ','])
            .nfkc()
            .filter(|c| !c.is_whitespace())
            .collect();
        let other = *first.entry(plain.to_lowercase()).or_insert(id);
        alike.extend((other != id).then(|| format!("{other:?} and {id:?}")));
    }
    let pair = alike.first()?;
    let more = (alike.len() > 1).then(|| format!(" So do {} more pairs.", alike.len() - 1));
    Some(format!(
        "The subjects {pair} differ only in letter case or typing, and count as two people; if they are one, spell them alike.{}",
        more.unwrap_or_default()
    ))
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

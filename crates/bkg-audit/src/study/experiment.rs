//! One semantic's references and probes.

use bkg_core::{FeatureVector, Fit, Subject};
use bkg_schemes::published::{BiometricHashSettings, HashVector, ReferenceHash};
use indexmap::IndexMap;

use super::comparison::Comparison;
use super::selection::{Hasher, MAX_IMPOSTORS, REFERENCE_SAMPLES, select};
use super::{HashSize, StudyOptions};
use crate::AuditError;
use bkg_corpus::Seed;

pub(super) const SAMPLES_USED: usize = 10;

pub(super) struct Experiment {
    pub(super) name: String,
    /// Here and in `evaluated`, every subject has exactly ten readings.
    pub(super) training: Vec<Subject<FeatureVector>>,
    pub(super) evaluated: IndexMap<String, Vec<FeatureVector>>,
}

/// An experiment at one tolerance factor, with what the training subjects say about it.
pub(super) struct Setting<'a> {
    experiment: &'a Experiment,
    hasher: Hasher,
    pub(super) entropies: Vec<f64>,
    pub(super) selected: Vec<usize>,
}

/// The same trials, on whole and on reduced hashes.
#[derive(Default)]
pub(super) struct Comparisons {
    pub(super) all: Vec<Comparison>,
    pub(super) reduced: Vec<Comparison>,
    pub(super) size: HashSize,
}

impl Experiment {
    /// `None` if the subjects are too few.
    pub(super) fn new(
        name: &str,
        mut subjects: Vec<Subject<FeatureVector>>,
        training_ids: &[String],
    ) -> Option<Self> {
        subjects
            .iter_mut()
            .for_each(|subject| subject.genuine.truncate(SAMPLES_USED));
        let (training, evaluated): (Vec<_>, Vec<_>) = subjects
            .into_iter()
            .partition(|subject| training_ids.contains(&subject.id));
        (!training.is_empty() && evaluated.len() >= 2).then(|| Self {
            name: name.into(),
            training,
            evaluated: evaluated.into_iter().map(|s| (s.id, s.genuine)).collect(),
        })
    }

    pub(super) fn evaluated_ids(&self) -> Vec<&str> {
        self.evaluated.keys().map(String::as_str).collect()
    }

    pub(super) fn sampling_note(&self) -> Option<String> {
        (self.evaluated.len() > MAX_IMPOSTORS + 1).then(|| {
            format!("Each reference meets the probes of a seeded sample of {MAX_IMPOSTORS} other subjects.")
        })
    }

    /// Fits the tolerance vector, and selects the components, on the training subjects.
    pub(super) fn at(&self, options: &StudyOptions) -> Result<Setting<'_>, AuditError> {
        let training: Vec<_> = self.training.iter().collect();
        let hasher = Hasher {
            scheme: BiometricHashSettings.fit(&training, options.tolerance_factor)?,
            user_tolerance: options.user_tolerance,
        };
        let (entropies, selected) = select(&hasher, &self.training, options)?;
        Ok(Setting {
            experiment: self,
            hasher,
            selected,
            entropies,
        })
    }
}

impl Setting<'_> {
    /// Tries the probes of the evaluated subjects `ids` on their references. The order of trials
    /// depends on `ids` and `seed` alone, so that two semantics' can be fused.
    pub(super) fn compare(&self, ids: &[&str], seed: Seed) -> Result<Comparisons, AuditError> {
        let readings = |subject: usize| &self.experiment.evaluated[ids[subject]];
        let (mut comparisons, mut enrolled) = (Comparisons::default(), Vec::new());
        for owner in 0..ids.len() {
            let others: Vec<usize> = (0..ids.len()).filter(|&other| other != owner).collect();
            let mut probers = seed
                .child("impostors", owner)
                .sample(&others, MAX_IMPOSTORS);
            probers.push(owner);
            for (matrix, whole) in self.hasher.references(readings(owner))? {
                enrolled.push(whole.clone());
                let all = Reference::new(whole.clone());
                let reduced = Reference::new(whole.reduced(&self.selected));
                for &prober in &probers {
                    for probe in &readings(prober)[REFERENCE_SAMPLES..] {
                        let hash = HashVector::of(probe, &matrix)?;
                        comparisons.all.push(all.compare(&hash, owner, prober)?);
                        let hash = hash.reduced(&self.selected);
                        comparisons
                            .reduced
                            .push(reduced.compare(&hash, owner, prober)?);
                    }
                }
            }
        }
        comparisons.size = HashSize::of(&enrolled, &self.selected);
        Ok(comparisons)
    }
}

/// An enrolled hash, for both modes of the scheme.
struct Reference {
    key: HashVector,
    verifier: ReferenceHash,
}

impl Reference {
    fn new(key: HashVector) -> Self {
        let verifier = ReferenceHash::new(key.clone());
        Self { key, verifier }
    }

    fn compare(
        &self,
        hash: &HashVector,
        owner: usize,
        prober: usize,
    ) -> Result<Comparison, AuditError> {
        let pairs = self.key.expose_secret().iter().zip(hash.expose_secret());
        Ok(Comparison {
            owner,
            genuine: owner == prober,
            hamming: pairs.filter(|(a, b)| a != b).count(),
            canberra: self.verifier.distance(hash)?,
        })
    }
}

//! One semantic's references and probes.

use bkg_core::{FeatureVector, Fit, IntervalMatrix, Subject};
use bkg_metrics::{KeyTable, select_by_entropy};
use bkg_schemes::published::{BiometricHash, BiometricHashSettings, HashVector, ReferenceHash};
use indexmap::IndexMap;

use crate::AuditError;
use bkg_corpus::Seed;

pub(super) const SAMPLES_USED: usize = 10;
const REFERENCE_SAMPLES: usize = 5;
/// Comparisons are quadratic, so each subject meets at most this many others.
const MAX_IMPOSTORS: usize = 100;

pub(super) struct Experiment {
    pub(super) name: String,
    /// Here and in `evaluated`, every subject has exactly ten readings.
    pub(super) training: Vec<Subject<FeatureVector>>,
    pub(super) evaluated: IndexMap<String, Vec<FeatureVector>>,
    entropy_threshold: f64,
}

/// An experiment at one tolerance factor, with what the training subjects say about it.
pub(super) struct Setting<'a> {
    experiment: &'a Experiment,
    scheme: BiometricHash,
    pub(super) entropies: Vec<f64>,
    pub(super) selected: Vec<usize>,
}

/// The same trials, on whole and on reduced hashes.
#[derive(Default)]
pub(super) struct Comparisons {
    pub(super) all: Vec<Comparison>,
    pub(super) reduced: Vec<Comparison>,
}

/// One probe's hash against one reference's.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    /// The reference's owner, numbered from 0.
    pub(super) owner: usize,
    pub(super) genuine: bool,
    pub(super) hamming: usize,
    pub(super) canberra: f64,
}

impl Experiment {
    /// `None` if the subjects are too few.
    pub(super) fn new(
        name: &str,
        mut subjects: Vec<Subject<FeatureVector>>,
        training_ids: &[String],
        entropy_threshold: f64,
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
            entropy_threshold,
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

    /// Fits the tolerance vector, and selects by the entropy of the training probes' hashes under
    /// their owners' matrices.
    pub(super) fn at(&self, tolerance_factor: f64) -> Result<Setting<'_>, AuditError> {
        let training: Vec<_> = self.training.iter().collect();
        let scheme = BiometricHashSettings.fit(&training, tolerance_factor)?;
        let mut hashes = Vec::new();
        for subject in training {
            for (matrix, _) in references(&scheme, &subject.genuine)? {
                for probe in &subject.genuine[REFERENCE_SAMPLES..] {
                    hashes.push(HashVector::of(probe, &matrix)?);
                }
            }
        }
        let hashes = KeyTable::from_rows(hashes.iter().map(HashVector::expose_secret))?;
        let entropies = hashes.column_entropies();
        Ok(Setting {
            experiment: self,
            scheme,
            selected: select_by_entropy(&entropies, self.entropy_threshold),
            entropies,
        })
    }
}

impl Setting<'_> {
    /// Tries the probes of the evaluated subjects `ids` on their references. The order of trials
    /// depends on `ids` and `seed` alone, so that two semantics' can be fused.
    pub(super) fn compare(&self, ids: &[&str], seed: Seed) -> Result<Comparisons, AuditError> {
        let readings = |subject: usize| &self.experiment.evaluated[ids[subject]];
        let mut comparisons = Comparisons::default();
        for owner in 0..ids.len() {
            let others: Vec<usize> = (0..ids.len()).filter(|&other| other != owner).collect();
            let mut probers = seed
                .child("impostors", owner)
                .sample(&others, MAX_IMPOSTORS);
            probers.push(owner);
            for (matrix, whole) in references(&self.scheme, readings(owner))? {
                let (all, reduced) = (
                    Reference::new(whole.clone()),
                    Reference::new(whole.reduced(&self.selected)),
                );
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
        Ok(comparisons)
    }
}

impl Comparison {
    /// Hashes are concatenated, so Hamming distances add; scores are averaged.
    pub(super) fn fused(&self, other: &Self) -> Self {
        Self {
            hamming: self.hamming + other.hamming,
            canberra: self.canberra.midpoint(other.canberra),
            ..*self
        }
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

/// A matrix and its hash for each choice of four from the first five `readings`.
fn references(
    scheme: &BiometricHash,
    readings: &[FeatureVector],
) -> Result<Vec<(IntervalMatrix, HashVector)>, AuditError> {
    let without = |left_out| {
        let mut four = readings[..REFERENCE_SAMPLES].to_vec();
        four.remove(left_out);
        let matrix = scheme.interval_matrix(&four)?;
        let hash = HashVector::of(&four[0], &matrix)?;
        Ok((matrix, hash))
    };
    (0..REFERENCE_SAMPLES).map(without).collect()
}

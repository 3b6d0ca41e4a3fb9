//! A subject's references, and the choice of hash components by their entropy.

use bkg_core::templates::IntervalMatrix;
use bkg_core::{FeatureVector, Subject};
use bkg_metrics::{KeyTable, column_means, select_by_entropy};
use bkg_schemes::published::{BiometricHash, HashVector};

use super::StudyOptions;
use crate::AuditError;

pub(super) const REFERENCE_SAMPLES: usize = 5;
/// Comparisons are quadratic, so each subject meets at most this many others.
pub(super) const MAX_IMPOSTORS: usize = 100;

pub(super) struct Hasher {
    pub(super) scheme: BiometricHash,
    pub(super) user_tolerance: bool,
}

impl Hasher {
    /// A matrix and its hash for each choice of four from the first five `readings`.
    pub(super) fn references(
        &self,
        readings: &[FeatureVector],
    ) -> Result<Vec<(IntervalMatrix, HashVector)>, AuditError> {
        let without = |left_out| {
            let mut four = readings[..REFERENCE_SAMPLES].to_vec();
            four.remove(left_out);
            let matrix = match self.user_tolerance {
                true => self.scheme.for_user(&four)?.interval_matrix(&four)?,
                false => self.scheme.interval_matrix(&four)?,
            };
            let hash = HashVector::of(&four[0], &matrix)?;
            Ok((matrix, hash))
        };
        (0..REFERENCE_SAMPLES).map(without).collect()
    }
}

/// Each component's entropy over the hashes of all the `training` subjects' own probes, and the
/// components that are selected.
///
/// In three steps, a component must also be steady within a user, and must tell some impostor from
/// a user. Both are entropies under one reference, averaged over the references.
pub(super) fn select(
    hasher: &Hasher,
    training: &[Subject<FeatureVector>],
    options: &StudyOptions,
) -> Result<(Vec<f64>, Vec<usize>), AuditError> {
    let entropies = |hashes: &[HashVector]| {
        KeyTable::from_rows(hashes.iter().map(HashVector::expose_secret))
            .map(|table| table.column_entropies())
    };
    let (mut all, mut within, mut against_impostors) = (Vec::new(), Vec::new(), Vec::new());
    for (number, subject) in training.iter().enumerate() {
        let others = training
            .iter()
            .cycle()
            .skip(number + 1)
            .take(MAX_IMPOSTORS.min(training.len() - 1));
        let impostors = others
            .flat_map(|other| &other.genuine[REFERENCE_SAMPLES..])
            .chain(&subject.forgeries);
        for (matrix, reference) in hasher.references(&subject.genuine)? {
            let hash = |probe| HashVector::of(probe, &matrix);
            let mut own = subject.genuine[REFERENCE_SAMPLES..]
                .iter()
                .map(hash)
                .collect::<Result<Vec<_>, _>>()?;
            all.extend_from_slice(&own);
            if options.three_step.is_some() {
                own.push(reference.clone());
                within.push(entropies(&own)?);
                let tried = impostors.clone().map(hash).chain([Ok(reference)]);
                against_impostors.push(entropies(&tried.collect::<Result<Vec<_>, _>>()?)?);
            }
        }
    }
    let overall = entropies(&all)?;
    let mut selected = select_by_entropy(&overall, options.entropy_threshold);
    if let Some(limit) = options.three_step {
        let (within, against_impostors) = (column_means(&within), column_means(&against_impostors));
        selected
            .retain(|&component| within[component] <= limit && against_impostors[component] > 0.0);
    }
    Ok((overall, selected))
}

//! Scores each privacy attack on every pairing of a fold's templates with its subjects.

use bkg_core::Template;
use rayon::prelude::*;

use super::run::Run;
use super::target::Target;
use crate::attack::privacy::{LossKind, Losses, Pairings, shares_found};
use crate::{AuditError, Auditable, Exposed, Inference, Population, Privacy};
use bkg_corpus::Seed;
use bkg_metrics::mean;

/// Pairings are quadratic, so a larger fold is represented by its first subjects.
pub(super) const MAX_PAIRED_SUBJECTS: usize = 32;

impl<S: Auditable> Run<'_, S> {
    pub(super) fn infer(
        &self,
        population: &Population<'_, S>,
        targets: &[Target<'_, S>],
        seed: Seed,
    ) -> Result<Vec<Pairings>, AuditError> {
        let targets = &targets[..targets.len().min(MAX_PAIRED_SUBJECTS)];
        let encoded = targets.iter().map(|t| t.enrolled.template.to_bytes());
        let encoded = encoded.collect::<Result<Vec<_>, _>>()?;
        let enrolments: Vec<_> = targets.iter().map(|target| target.enrolment).collect();
        let seconds = self.enrol_again(targets, seed)?;

        let mut all = Vec::new();
        for attack in &self.audit.privacy_attacks {
            let with_key = attack.requirement() == Privacy::Strong;
            let exposed = |index: usize| Exposed {
                template: &targets[index].enrolled.template,
                bytes: &encoded[index],
                key: with_key.then_some(&targets[index].enrolled.key),
            };
            let inference = attack.prepare(population)?;
            let kind = match inference {
                Inference::Estimate { .. } => LossKind::Error,
                Inference::Link { proof, .. } => LossKind::Link(proof),
                Inference::Bytes(_) => LossKind::Missing,
            };
            let losses: Losses = match inference {
                Inference::Estimate { estimate, truth } => {
                    // Every estimate is fixed before the attack's own `truth` sees a reading.
                    let estimates = (0..targets.len())
                        .into_par_iter()
                        .map(|i| estimate(&exposed(i)));
                    let estimates: Vec<_> = estimates.collect();
                    let truths: Vec<_> = enrolments.iter().map(|own| truth(own)).collect();
                    let row = |estimate: &Vec<f64>| {
                        truths.iter().map(|truth| error(estimate, truth)).collect()
                    };
                    estimates.iter().map(row).collect()
                }
                Inference::Link { score, .. } => {
                    let row = |first: &Second<S>| {
                        let first = exposed(first.owner);
                        seconds
                            .iter()
                            .map(|second| -score(&first, &second.exposed()))
                            .collect()
                    };
                    seconds.par_iter().map(row).collect()
                }
                Inference::Bytes(offer) => {
                    let offers = (0..targets.len()).map(|index| offer(&exposed(index)));
                    let missing = |row: Vec<f64>| row.iter().map(|found| 1.0 - found).collect();
                    shares_found(offers, &enrolments)?
                        .into_iter()
                        .map(missing)
                        .collect()
                }
            };
            if !losses.iter().flatten().all(|loss| loss.is_finite()) {
                let fault = "gave a score that is not finite, or an estimate of the wrong length";
                return Err(AuditError::Other(
                    format!("{} {fault}", attack.name()).into(),
                ));
            }
            all.push(Pairings { losses, kind });
        }
        Ok(all)
    }

    /// Enrols each target again from their probes, where that works.
    fn enrol_again(
        &self,
        targets: &[Target<'_, S>],
        seed: Seed,
    ) -> Result<Vec<Second<S>>, AuditError> {
        let mut seconds = Vec::new();
        for (owner, target) in targets.iter().enumerate() {
            let readings = &target.probes[..target.probes.len().min(self.enrolment_size)];
            let rng = &mut seed.child("second enrolment", owner).rng();
            if let Ok(enrolled) = target.scheme.enroll(readings, rng) {
                seconds.push(Second {
                    owner,
                    bytes: enrolled.template.to_bytes()?,
                    template: enrolled.template,
                });
            }
        }
        Ok(seconds)
    }
}

/// A target's second enrolment.
struct Second<S: Auditable> {
    owner: usize,
    template: S::Template,
    bytes: Vec<u8>,
}

impl<S: Auditable> Second<S> {
    fn exposed(&self) -> Exposed<'_, S> {
        Exposed {
            template: &self.template,
            bytes: &self.bytes,
            key: None,
        }
    }
}

/// The mean absolute error, or NaN if the lengths differ.
fn error(estimate: &[f64], truth: &[f64]) -> f64 {
    match estimate.len() == truth.len() {
        true if truth.is_empty() => 0.0,
        true => mean(estimate.iter().zip(truth).map(|(a, b)| (a - b).abs())),
        false => f64::NAN,
    }
}

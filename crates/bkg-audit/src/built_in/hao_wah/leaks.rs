//! What the template says about the signature, with no search.

use bkg_core::templates::{Partition, Shape};
use bkg_schemes::published::{HaoWah, Outline, shape_of};

use super::segments::{mean_features, measure};
use crate::Population;
use crate::Standardiser;
use crate::{AuditError, Exposed, Inference, Privacy, PrivacyAttack};
use bkg_metrics::{column_means, mean};

/// Reads the signature's mean outline off the template.
pub(super) struct StoredShape;

impl PrivacyAttack<HaoWah> for StoredShape {
    fn name(&self) -> &'static str {
        "stored-shape"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Weak
    }

    fn prepare<'a>(
        &self,
        _: &'a Population<'a, HaoWah>,
    ) -> Result<Inference<'a, HaoWah>, AuditError> {
        let mean_outline = |shapes: &[Shape]| {
            let rows = outlines(shapes)
                .into_iter()
                .map(|o| o.coordinates().collect());
            column_means(&rows.collect::<Vec<Vec<f64>>>())
        };
        Ok(Inference::Estimate {
            estimate: Box::new(move |exposed| mean_outline(exposed.template.shapes())),
            truth: Box::new(move |samples| {
                mean_outline(&samples.iter().flat_map(shape_of).collect::<Vec<_>>())
            }),
        })
    }
}

/// Links two enrolments by the warping distance between their shapes.
pub(super) struct ShapeLinking;

impl PrivacyAttack<HaoWah> for ShapeLinking {
    fn name(&self) -> &'static str {
        "shape-linking"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Weak
    }

    fn prepare<'a>(
        &self,
        _: &'a Population<'a, HaoWah>,
    ) -> Result<Inference<'a, HaoWah>, AuditError> {
        Ok(Inference::link(|a: &Exposed<'_, HaoWah>, b| {
            let (first, others) = (
                outlines(&a.template.shapes()[..1]),
                outlines(b.template.shapes()),
            );
            -mean(
                first
                    .iter()
                    .flat_map(|outline| outline.distance_to_nearest(&others)),
            )
        }))
    }
}

/// Reads each feature's σ off its segment width, 2·b·σ.
pub(super) struct Deviations;

impl PrivacyAttack<HaoWah> for Deviations {
    fn name(&self) -> &'static str {
        "feature-spread"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Weak
    }

    fn prepare<'a>(
        &self,
        known: &'a Population<'a, HaoWah>,
    ) -> Result<Inference<'a, HaoWah>, AuditError> {
        let scheme = known.scheme();
        Ok(Inference::Estimate {
            estimate: Box::new(move |exposed| {
                let widths = exposed.template.partitions().iter().map(|p| p.width());
                widths
                    .map(|width| (width / (2.0 * scheme.tolerance())).ln_1p())
                    .collect()
            }),
            truth: Box::new(move |samples| {
                let bessel = (samples.len() as f64 / (samples.len() as f64 - 1.0)).sqrt();
                let spread = Standardiser::fit(&measure(scheme, samples));
                spread
                    .deviations()
                    .iter()
                    .map(|deviation| (bessel * deviation).ln_1p())
                    .collect()
            }),
        })
    }
}

/// Finds the owner's mean of each whole-number feature. It is the centre of a segment, and n times
/// it is a whole number, which hardly any other centre is.
pub(super) struct WholeNumbers;

const MAX_CENTRES: u32 = 100_000;

impl PrivacyAttack<HaoWah> for WholeNumbers {
    fn name(&self) -> &'static str {
        "whole-number-means"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Weak
    }

    fn prepare<'a>(
        &self,
        known: &'a Population<'a, HaoWah>,
    ) -> Result<Inference<'a, HaoWah>, AuditError> {
        let scheme = known.scheme();
        let rows: Vec<_> = known
            .members()
            .flat_map(|member| measure(scheme, member.enrolment))
            .collect();
        let scale = Standardiser::fit(&rows);
        let is_whole = |&index: &usize| rows.iter().all(|row| row[index].fract() == 0.0);
        let whole: Vec<usize> = (0..scale.deviations().len()).filter(is_whole).collect();
        let (scale_too, whole_too) = (scale.clone(), whole.clone());
        Ok(Inference::Estimate {
            estimate: Box::new(move |exposed| {
                let count = exposed.template.shapes().len() as f64;
                let score = |&index: &usize| {
                    let centres = whole_centres(exposed.template.partitions()[index], count);
                    let scores = centres.map(|centre| scale.score(index, centre));
                    scores
                        .min_by(|a, b| a.abs().total_cmp(&b.abs()))
                        .unwrap_or(0.0)
                };
                whole.iter().map(score).collect()
            }),
            truth: Box::new(move |samples| {
                let scores = scale_too.scores(&mean_features(scheme, samples));
                whole_too.iter().map(|&index| scores[index]).collect()
            }),
        })
    }
}

fn whole_centres(partition: Partition, count: f64) -> impl Iterator<Item = f64> {
    let segments = 0..partition.segments().min(MAX_CENTRES);
    let centres = segments.map(move |segment| partition.centre(segment.into()));
    centres.filter(move |centre| (centre * count - (centre * count).round()).abs() < 1e-6)
}

fn outlines(shapes: &[Shape]) -> Vec<Outline> {
    shapes.iter().flat_map(Outline::of).collect()
}

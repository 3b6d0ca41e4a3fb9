//! What the template says about the signature, with no search.

use bkg_core::templates::{Partition, Shape};
use bkg_schemes::published::{HaoWah, Outline, shape_of};

use super::segments::{mean_features, measure};
use crate::{Exposed, Inference, Population, Standardiser};
use bkg_metrics::{column_means, mean};

/// Reads the signature's mean outline off the template.
pub(super) fn stored_shape<'a>(_: &'a Population<'a, HaoWah>) -> Inference<'a, HaoWah> {
    let mean_outline = |shapes: &[Shape]| {
        let rows = outlines(shapes)
            .into_iter()
            .map(|o| o.coordinates().collect());
        column_means(&rows.collect::<Vec<Vec<f64>>>())
    };
    Inference::Estimate {
        estimate: Box::new(move |exposed| mean_outline(exposed.template.shapes())),
        truth: Box::new(move |samples| {
            mean_outline(&samples.iter().flat_map(shape_of).collect::<Vec<_>>())
        }),
    }
}

/// Links two enrolments by the warping distance between their shapes.
pub(super) fn shape_linking<'a>(_: &'a Population<'a, HaoWah>) -> Inference<'a, HaoWah> {
    Inference::link(|a: &Exposed<'_, HaoWah>, b| {
        let first = outlines(&a.template.shapes()[..1]);
        let others = outlines(b.template.shapes());
        -mean(
            first
                .iter()
                .flat_map(|outline| outline.distance_to_nearest(&others)),
        )
    })
}

/// Reads each feature's σ off its segment width, 2·b·σ.
pub(super) fn deviations<'a>(known: &'a Population<'a, HaoWah>) -> Inference<'a, HaoWah> {
    let scheme = known.scheme();
    Inference::Estimate {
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
    }
}

const MAX_CENTRES: u32 = 100_000;

/// Finds the owner's mean of each whole-number feature. It is the centre of a segment, and n times
/// it is a whole number, which hardly any other centre is.
pub(super) fn whole_numbers<'a>(known: &'a Population<'a, HaoWah>) -> Inference<'a, HaoWah> {
    let scheme = known.scheme();
    let rows: Vec<_> = known
        .members()
        .flat_map(|member| measure(scheme, member.enrolment))
        .collect();
    let scale = Standardiser::fit(&rows);
    let is_whole = |&index: &usize| rows.iter().all(|row| row[index].fract() == 0.0);
    let whole: Vec<usize> = (0..scale.deviations().len()).filter(is_whole).collect();
    let (scale_too, whole_too) = (scale.clone(), whole.clone());
    Inference::Estimate {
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

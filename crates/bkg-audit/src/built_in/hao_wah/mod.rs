//! Hao and Wah's scheme, and the attacks that its template invites.

mod leaks;
mod segment_centre;
mod shape_forgery;

use bkg_core::{FeatureVector, HaoWahTemplate, KeyElements, KeyGen, Partition};
use bkg_features::PenSample;
use bkg_metrics::GaussianModel;
use bkg_schemes::published::{HaoWah, HaoWahKey, HaoWahSettings};
use nalgebra::DMatrix;

use self::leaks::{Deviations, ShapeLinking, StoredShape, WholeNumbers};
use self::segment_centre::SegmentCentre;
use self::shape_forgery::ShapeForgery;
use crate::built_in::scheme::{BuiltIn, Job, PEN_SAMPLES};
use crate::built_in::tracing::Pictures;
use crate::{
    Audit, AuditError, Enrolled, Guesses, Population, Prediction, Predictor, Samples, SchemeReport,
};
use bkg_metrics::column_means;

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "hao-wah",
    takes: PEN_SAMPLES,
    audit,
};

type Known<'a> = &'a Population<'a, HaoWah>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let Samples::Pen(subjects) = job.samples else {
        return Err(SCHEME.unsuited());
    };
    let defaults = HaoWahSettings::default();
    let settings = HaoWahSettings {
        features: job.set.unwrap_or(defaults.features),
        enrolment_samples: job.protocol.enrolment_size(subjects, None),
    };
    let pictures = Pictures::of(job, settings.enrolment_samples).map(|pictures| pictures.all());
    let audit = Audit::fitted(SCHEME.name, settings)
        .showing_pictures(pictures.unwrap_or_default())
        .guessing_elements()
        .unhashed()
        .confirming(matches_public_key)
        .rating_elements("without the shape gate")
        .predicting(by_segments)
        .claiming(|_, template| HaoWah::claimed_bits(template))
        .key_space(|_, template| HaoWah::claimed_bits(template))
        .honest_work(|_, _| 1.0)
        .adversary(ShapeForgery::OwnShapes)
        .adversary(ShapeForgery::AnotherWritersShapes)
        .adversary(ShapeForgery::Picture)
        .adversary(SegmentCentre)
        .privacy_attack(StoredShape)
        .privacy_attack(Deviations)
        .privacy_attack(WholeNumbers)
        .privacy_attack(ShapeLinking);
    job.run(&audit, subjects)
}

fn matches_public_key(_: &HaoWah, template: &HaoWahTemplate, elements: &[i64]) -> bool {
    let segments: Result<Vec<u32>, _> = elements.iter().map(|&e| e.try_into()).collect();
    segments.is_ok_and(|segments| HaoWahKey::from_segments(&segments, template).is_ok())
}

/// Other segment numbers give another key, which spares the warping and the exponentiation.
fn by_segments<'a>(
    scheme: &'a HaoWah,
    samples: &'a [PenSample],
    enrolled: &'a Enrolled<HaoWah>,
) -> Result<Predictor<'a, PenSample>, AuditError> {
    let own = scheme.enrolled_elements(samples, enrolled)?;
    let predict = move |&sample: &&PenSample| {
        let elements = scheme
            .elements(sample, &enrolled.template)
            .unwrap_or_default();
        let misses = own.len() - own.iter().zip(elements).filter(|(a, b)| *a == b).count();
        Prediction {
            accepted: misses == 0 && scheme.key_gen(sample, &enrolled.template).is_ok(),
            closeness: -(misses as f64),
        }
    };
    Ok(Box::new(move |samples| {
        Ok(samples.iter().map(&predict).collect())
    }))
}

/// The features of each of `samples`.
fn measure(scheme: &HaoWah, samples: &[PenSample]) -> Vec<Vec<f64>> {
    let readings = samples
        .iter()
        .flat_map(|sample| scheme.features().bare_reading(sample));
    readings
        .map(|reading: FeatureVector| reading.values().to_vec())
        .collect()
}

fn mean_features(scheme: &HaoWah, samples: &[PenSample]) -> Vec<f64> {
    column_means(&measure(scheme, samples))
}

/// Guesses segments under a Gaussian belief about the owner's mean features. `blur` is added to
/// each variance, in segment widths squared: 1/12 spreads the belief over whole segments, and 0
/// weighs their centres alone.
fn guess_segments<'a>(
    partitions: &[Partition],
    mean: &[f64],
    covariance: &DMatrix<f64>,
    blur: f64,
) -> Result<Guesses<'a, HaoWah>, AuditError> {
    let len = partitions.len();
    let in_segments = |(p, mean): (&Partition, &f64)| (mean - p.centre(0.0)) / p.width();
    let mean: Vec<f64> = partitions.iter().zip(mean).map(in_segments).collect();
    let covariance = DMatrix::from_fn(len, len, |row, column| {
        let scaled =
            covariance[(row, column)] / (partitions[row].width() * partitions[column].width());
        // The floor keeps a feature that never varies from making the matrix singular.
        scaled + if row == column { blur + 1e-6 } else { 0.0 }
    });
    let bounds: Vec<_> = partitions
        .iter()
        .map(|p| (0, i64::from(p.segments()) - 1))
        .collect();
    let model = GaussianModel::new(&mean, covariance.as_slice())?.with_bounds(&bounds)?;
    Ok(Guesses::Elements(std::sync::Arc::new(model)))
}

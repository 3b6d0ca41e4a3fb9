//! Hao and Wah's scheme, and the attacks that its template invites.

mod leaks;
mod segment_centre;
mod segments;
mod shape_forgery;

use bkg_core::templates::HaoWahTemplate;
use bkg_core::{KeyElements, KeyGen};
use bkg_features::PenSample;
use bkg_schemes::published::{HaoWah, HaoWahKey, HaoWahSettings};

use self::segment_centre::segment_centre;
use self::shape_forgery::ShapeForgery;
use crate::built_in::scheme::{BuiltIn, Job, PEN_SAMPLES};
use crate::built_in::tracing::Pictures;
use crate::{
    Audit, AuditError, Enrolled, Prediction, Predictor, Privacy, Samples, SchemeReport, adversary,
};

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "hao-wah",
    takes: PEN_SAMPLES,
    audit,
};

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
        .adversary(adversary("segment-centre", segment_centre))
        .privacy_attack(Privacy::Weak.attack("stored-shape", leaks::stored_shape))
        .privacy_attack(Privacy::Weak.attack("feature-spread", leaks::deviations))
        .privacy_attack(Privacy::Weak.attack("whole-number-means", leaks::whole_numbers))
        .privacy_attack(Privacy::Weak.attack("shape-linking", leaks::shape_linking));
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

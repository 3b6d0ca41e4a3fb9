//! Someone who has seen one signature on paper.

use std::collections::HashMap;

use bkg_core::templates::Shape;
use bkg_core::{FeatureVector, Subject};
use bkg_features::{PenFeatures, PenSample, Views};
use bkg_schemes::published::shape_of;

use super::Tracing;
use crate::built_in::scheme::Job;
use crate::{Auditable, Forger, Population, Practice, Samples};

pub(in crate::built_in) const PICTURE_FORGERY: &str = "picture-forgery";

/// A pen corpus, with each subject's first samples being those that enrol.
pub(in crate::built_in) struct Pictures {
    subjects: HashMap<String, Subject<PenSample>>,
    enrolment_size: usize,
}

impl Pictures {
    /// `None` unless the corpus is of handwriting.
    pub(in crate::built_in) fn of(job: &Job<'_>, enrolment_size: usize) -> Option<Self> {
        let Samples::Pen(subjects) = job.samples else {
            return None;
        };
        let arranged = subjects
            .iter()
            .map(|s| (s.id.clone(), job.protocol.arrange(s, enrolment_size)));
        Some(Self {
            subjects: arranged.collect(),
            enrolment_size,
        })
    }

    /// For the referee, who shows each attack its own target's.
    pub(in crate::built_in) fn all(&self) -> HashMap<String, Shape> {
        let picture = |subject: &Subject<_>| {
            Some((
                subject.id.clone(),
                picture_of(subject, self.enrolment_size)?,
            ))
        };
        self.subjects.values().filter_map(picture).collect()
    }
}

/// The shape of an arranged subject's first sample that does not enrol.
pub(in crate::built_in) fn picture_of(
    subject: &Subject<PenSample>,
    enrolment_size: usize,
) -> Option<Shape> {
    shape_of(subject.genuine.get(enrolment_size)?).ok()
}

/// Forges feature vectors from a picture. It looks up the training subjects alone.
pub(in crate::built_in) struct Tracer {
    pub(in crate::built_in) pictures: Pictures,
    pub(in crate::built_in) features: PenFeatures,
}

impl<S: Auditable<Reading: From<Views> + Into<Views>>> Forger<S> for Tracer {
    const NAME: &'static str = PICTURE_FORGERY;
    const USES_PICTURE: bool = true;

    fn practise<'a>(
        &'a self,
        known: &'a Population<'a, S>,
    ) -> Result<Practice<'a, S>, &'static str> {
        let (set, size) = (self.features, known.enrolment_size());
        let pictured = known.members().filter_map(|member| {
            let subject = self.pictures.subjects.get(&member.subject.id)?;
            Some((
                member,
                [picture_of(subject, size)?],
                &subject.genuine[..size],
            ))
        });
        let pictured: Vec<_> = pictured.collect();
        let writers: Vec<_> = pictured
            .iter()
            .map(|(_, picture, samples)| (&picture[..], *samples))
            .collect();
        let views = |reading: &S::Reading| -> Views { reading.clone().into() };
        let example = views(
            &pictured
                .first()
                .ok_or("no training subject has a picture")?
                .0
                .enrolment[0],
        );
        // A scheme that chooses between a reading and its mirror is given both, one after the other.
        let has_mirror = example.mirror().is_some();
        let measure = move |sample: &PenSample| {
            let reading = if has_mirror {
                set.reading(sample)
            } else {
                set.bare_reading(sample).map(Views::from)
            };
            reading.ok().map(both_views)
        };
        let features = |writer: usize| {
            pictured[writer]
                .0
                .enrolment
                .iter()
                .map(views)
                .map(both_views)
                .collect()
        };
        let tracing = Tracing::learn(&writers, features, measure)?;
        let forge = move |picture: &Shape| {
            let values = tracing.forge(std::slice::from_ref(picture))?;
            let mut views = values
                .chunks(example.values().len())
                .map(|view| example.sibling(view.iter().copied()));
            Some(Views::new(views.next()?.ok()?, views.next().transpose().ok()?).into())
        };
        let forged = pictured
            .into_iter()
            .filter_map(|(member, [picture], _)| Some((member, vec![forge(&picture)?])));
        Ok(Practice {
            forged: forged.collect(),
            forge: Box::new(move |clues| clues.picture.and_then(&forge).into_iter().collect()),
        })
    }
}

fn both_views(reading: Views) -> Vec<f64> {
    [
        reading.values(),
        reading.mirror().map_or(&[], FeatureVector::values),
    ]
    .concat()
}

//! Someone who has seen one signature on paper.

use std::collections::HashMap;

use bkg_core::{FeatureVector, Shape, Subject};
use bkg_features::{Channels, FeatureSet, PenSample};
use bkg_schemes::published::shape_of;

use super::Tracing;
use crate::attack::{Forger, Practice};
use crate::built_in::scheme::Job;
use crate::{Auditable, Population, Samples};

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
    pub(in crate::built_in) features: (FeatureSet, Channels),
}

impl<S: Auditable<Reading = FeatureVector>> Forger<S> for Tracer {
    const NAME: &'static str = PICTURE_FORGERY;
    const USES_PICTURE: bool = true;

    fn practise<'a>(
        &'a self,
        known: &'a Population<'a, S>,
    ) -> Result<Practice<'a, S>, &'static str> {
        let ((set, channels), size) = (self.features, known.enrolment_size());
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
        let example = &pictured
            .first()
            .ok_or("no training subject has a picture")?
            .0
            .enrolment[0];
        // A scheme that chooses between a reading and its mirror is given both, one after the other.
        let measure = move |sample: &PenSample| {
            let sample = sample.clone().with_channels(channels);
            let reading = example
                .mirror()
                .map_or_else(|| set.bare_reading(&sample), |_| set.reading(&sample))
                .ok()?;
            Some(both_views(&reading))
        };
        let features = |writer: usize| {
            pictured[writer]
                .0
                .enrolment
                .iter()
                .map(both_views)
                .collect()
        };
        let tracing = Tracing::learn(&writers, features, measure)?;
        let forge = move |picture: &Shape| {
            let values = tracing.forge(std::slice::from_ref(picture))?;
            let views = values.chunks(example.values().len());
            let views =
                views.map(|view| FeatureVector::new(example.set(), view.iter().copied()).ok());
            views.reduce(|reading, mirror| Some(reading?.with_mirror(mirror?)))?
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

fn both_views(reading: &FeatureVector) -> Vec<f64> {
    [
        reading.values(),
        reading.mirror().map_or(&[], FeatureVector::values),
    ]
    .concat()
}

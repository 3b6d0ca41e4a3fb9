use bkg_core::templates::Shape;
use bkg_features::PenSample;
use bkg_schemes::published::HaoWah;

use super::segments::guess_segments;
use crate::built_in::statistics::shrunk_covariance;
use crate::built_in::tracing::{PICTURE_FORGERY, Tracing, picture_of};
use crate::{Adversary, Attack, AuditError, Guesses, Member, Population, inapplicable};

/// Rebuilds the dynamics from shapes, and guesses by the joint probability of what that leaves open.
pub(super) enum ShapeForgery {
    /// From those that the template stores.
    OwnShapes,
    /// The control: the same attack on the same partitions, with a training subject's shapes.
    AnotherWritersShapes,
    /// From one sample that was not enrolled.
    Picture,
}

const SHRINKAGE: f64 = 0.15;

impl Adversary<HaoWah> for ShapeForgery {
    fn name(&self) -> &'static str {
        match self {
            Self::OwnShapes => "shape-forgery",
            Self::AnotherWritersShapes => "shape-forgery-control",
            Self::Picture => PICTURE_FORGERY,
        }
    }

    fn uses_picture(&self) -> bool {
        matches!(self, Self::Picture)
    }

    fn prepare<'a>(
        &'a self,
        known: &'a Population<'a, HaoWah>,
    ) -> Result<Attack<'a, HaoWah>, AuditError> {
        let members: Vec<_> = known.members().collect();
        let seen = |member: &Member<'_, HaoWah>| match self {
            Self::Picture => picture_of(member.subject, known.enrolment_size())
                .into_iter()
                .collect(),
            _ => member.enrolled.template.shapes().to_vec(),
        };
        let shapes: Vec<Vec<Shape>> = members.iter().map(seen).collect();
        let writers: Vec<_> = shapes
            .iter()
            .zip(&members)
            .map(|(shapes, member)| (&shapes[..], member.enrolment))
            .collect();
        let measure = |sample: &PenSample| {
            Some(
                known
                    .scheme()
                    .features()
                    .bare_reading(sample)
                    .ok()?
                    .values()
                    .to_vec(),
            )
        };
        let features = |writer: usize| writers[writer].1.iter().filter_map(measure).collect();
        let tracing = match Tracing::learn(&writers, features, measure) {
            Ok(tracing) => tracing,
            Err(reason) => return Ok(inapplicable(reason)),
        };
        let covariance = shrunk_covariance(&tracing.residuals, SHRINKAGE);

        Ok(Box::new(move |clues| {
            let shapes = match self {
                Self::OwnShapes => clues.template.shapes(),
                // The public key is as good as a random number, so each target gets another writer.
                Self::AnotherWritersShapes => {
                    let pick = clues
                        .template
                        .public_key()
                        .last()
                        .map_or(0, |&byte| usize::from(byte));
                    &shapes[pick % shapes.len()]
                }
                Self::Picture => clues.picture.map_or(&[][..], std::slice::from_ref),
            };
            match tracing.forge(shapes) {
                Some(mean) => {
                    guess_segments(clues.template.partitions(), &mean, &covariance, 1.0 / 12.0)
                }
                None => Ok(Guesses::Inapplicable("the shapes cannot be forged".into())),
            }
        }))
    }
}

use bkg_core::Shape;
use bkg_schemes::published::HaoWah;

use super::timing::Timing;
use super::{Known, guess_segments, measure};
use crate::built_in::statistics::shrunk_covariance;
use crate::inapplicable;
use crate::{Adversary, Attack, AuditError, Guesses};
use bkg_metrics::{column_means, mean};

/// Rebuilds the dynamics from the stored shapes (Ballard et al., Section 6).
///
/// It lends the shapes the population's timing, measures the result, corrects each forged feature
/// by a line fitted on the population, and guesses by the joint probability of what is left.
pub(super) enum ShapeForgery {
    OwnShapes,
    /// The control: the same attack on the same partitions, with a training subject's shapes.
    AnotherWritersShapes,
}

const SHRINKAGE: f64 = 0.15;

impl Adversary<HaoWah> for ShapeForgery {
    fn name(&self) -> &'static str {
        match self {
            Self::OwnShapes => "shape-forgery",
            Self::AnotherWritersShapes => "shape-forgery-control",
        }
    }

    fn prepare<'a>(&'a self, known: Known<'a>) -> Result<Attack<'a, HaoWah>, AuditError> {
        let scheme = known.scheme();
        let members: Vec<_> = known.members().collect();
        let samples: Vec<_> = members.iter().flat_map(|member| member.enrolment).collect();
        let Some(timing) = Timing::learn(&samples) else {
            return Ok(inapplicable("the training samples show no timing"));
        };
        let forge = move |shapes: &[Shape]| {
            let forgeries: Vec<_> = shapes
                .iter()
                .filter_map(|shape| timing.perform(shape))
                .collect();
            column_means(&measure(scheme, &forgeries))
        };

        // Each training sample's real features, beside those forged from its owner's shapes.
        let mut pairs: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        for member in &members {
            let forged = forge(member.enrolled.template.shapes());
            let real = measure(scheme, member.enrolment).into_iter();
            pairs.extend(
                real.filter(|real| real.len() == forged.len())
                    .map(|real| (forged.clone(), real)),
            );
        }
        let Some(len) = pairs.first().map(|(forged, _)| forged.len()) else {
            return Ok(inapplicable("no training subject's shapes can be forged"));
        };
        let lines: Vec<Line> = (0..len).map(|index| Line::fit(&pairs, index)).collect();
        let calibrate = move |forged: &[f64]| -> Vec<f64> {
            lines
                .iter()
                .zip(forged)
                .map(|(line, &value)| line.at(value))
                .collect()
        };
        let residual = |(forged, real): &(Vec<f64>, Vec<f64>)| {
            real.iter()
                .zip(calibrate(forged))
                .map(|(real, estimate)| real - estimate)
                .collect()
        };
        let covariance = shrunk_covariance(
            &pairs.iter().map(residual).collect::<Vec<Vec<f64>>>(),
            SHRINKAGE,
        );

        Ok(Box::new(move |clues| {
            let template = match self {
                Self::OwnShapes => clues.template,
                // The public key is as good as a random number, so each target gets another writer.
                Self::AnotherWritersShapes => {
                    let pick = clues
                        .template
                        .public_key()
                        .last()
                        .map_or(0, |&byte| usize::from(byte));
                    &members[pick % members.len()].enrolled.template
                }
            };
            match calibrate(&forge(template.shapes())) {
                mean if mean.len() == len => {
                    guess_segments(clues.template.partitions(), &mean, &covariance, 1.0 / 12.0)
                }
                _ => Ok(Guesses::Inapplicable("the shapes cannot be forged".into())),
            }
        }))
    }
}

/// The least-squares line from a forged feature to the real one.
struct Line {
    through: (f64, f64),
    slope: f64,
}

impl Line {
    fn fit(pairs: &[(Vec<f64>, Vec<f64>)], index: usize) -> Self {
        let points = || {
            pairs
                .iter()
                .map(|(forged, real)| (forged[index], real[index]))
        };
        let (x, y) = (mean(points().map(|p| p.0)), mean(points().map(|p| p.1)));
        let variance = mean(points().map(|p| (p.0 - x).powi(2)));
        let covariance = mean(points().map(|p| (p.0 - x) * (p.1 - y)));
        // Forged pressure and tilt are constant up to rounding, and predict nothing.
        let varies = variance > 1e-12 * (1.0 + x * x);
        Self {
            through: (x, y),
            slope: if varies { covariance / variance } else { 0.0 },
        }
    }

    fn at(&self, forged: f64) -> f64 {
        self.through.1 + self.slope * (forged - self.through.0)
    }
}

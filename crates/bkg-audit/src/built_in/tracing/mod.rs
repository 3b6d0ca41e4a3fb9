//! Forgeries from a shape alone (Ballard et al., Section 6).

mod picture;
mod timing;

use bkg_core::templates::Shape;
use bkg_features::PenSample;
use bkg_metrics::{column_means, mean};

pub(super) use self::picture::{PICTURE_FORGERY, Pictures, Tracer, picture_of};
use self::timing::Timing;

/// Lends shapes the population's timing, measures the result, and corrects each forged feature by a
/// line that is fitted on the population.
pub(super) struct Tracing<M> {
    timing: Timing,
    measure: M,
    lines: Vec<Line>,
    /// Per training sample, its real features less those forged from its writer's shapes.
    pub(super) residuals: Vec<Vec<f64>>,
}

impl<M: Fn(&PenSample) -> Option<Vec<f64>>> Tracing<M> {
    /// Learns from each writer's shapes and real samples. `features` gives those of the writer with this number.
    pub(super) fn learn(
        writers: &[(&[Shape], &[PenSample])],
        features: impl Fn(usize) -> Vec<Vec<f64>>,
        measure: M,
    ) -> Result<Self, &'static str> {
        let samples: Vec<_> = writers.iter().flat_map(|&(_, samples)| samples).collect();
        let timing = Timing::learn(&samples).ok_or("the training samples show no timing")?;
        let mut tracing = Self {
            timing,
            measure,
            lines: Vec::new(),
            residuals: Vec::new(),
        };
        let mut pairs: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        for (writer, (shapes, _)) in writers.iter().enumerate() {
            let forged = tracing.performed(shapes);
            let real = features(writer).into_iter();
            pairs.extend(
                real.filter(|real| real.len() == forged.len())
                    .map(|real| (forged.clone(), real)),
            );
        }
        let len = pairs
            .first()
            .ok_or("no training subject's shapes can be forged")?
            .0
            .len();
        tracing.lines = (0..len).map(|index| Line::fit(&pairs, index)).collect();
        let residual = |(forged, real): &(Vec<f64>, Vec<f64>)| {
            real.iter()
                .zip(tracing.corrected(forged))
                .map(|(real, estimate)| real - estimate)
                .collect()
        };
        tracing.residuals = pairs.iter().map(residual).collect();
        Ok(tracing)
    }

    /// The features that the writer of `shapes` is expected to have.
    pub(super) fn forge(&self, shapes: &[Shape]) -> Option<Vec<f64>> {
        Some(self.corrected(&self.performed(shapes)))
            .filter(|forged| forged.len() == self.lines.len())
    }

    fn performed(&self, shapes: &[Shape]) -> Vec<f64> {
        let features = |shape| (self.measure)(&self.timing.perform(shape)?);
        column_means(&shapes.iter().filter_map(features).collect::<Vec<_>>())
    }

    fn corrected(&self, forged: &[f64]) -> Vec<f64> {
        self.lines
            .iter()
            .zip(forged)
            .map(|(line, &value)| line.at(value))
            .collect()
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

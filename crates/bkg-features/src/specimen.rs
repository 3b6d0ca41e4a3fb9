use bkg_core::testing::Specimen;

use crate::{InkPoint, PenSample, Point};

/// Lets the laws of `bkg_core::testing` run on schemes that take pen samples.
impl Specimen for PenSample {
    fn contents(&self) -> String {
        let point = |p: &InkPoint| (p.x, p.y, p.t, p.pressure, p.azimuth, p.altitude);
        let strokes = self
            .strokes()
            .map(|stroke| stroke.iter().map(point).collect());
        format!("{:?}", strokes.collect::<Vec<Vec<_>>>())
    }

    /// The sample shrunk to a point and blown up to the largest floats, and its first point alone.
    fn extremes(&self) -> Vec<Self> {
        let scaled = |factor: f64| {
            let scale = move |value: f64| (value * factor).clamp(f64::MIN, f64::MAX);
            let point = move |&p: &InkPoint| Point {
                x: scale(p.x),
                y: scale(p.y),
                ..p.into()
            };
            Self::new(self.strokes().map(|stroke| stroke.iter().map(point)))
        };
        let dot = Self::new([self.points().first().map(|&point| point.into())]);
        [0.0, 1e-300, 1e30, f64::MAX]
            .map(scaled)
            .into_iter()
            .chain([dot])
            .flatten()
            .collect()
    }
}

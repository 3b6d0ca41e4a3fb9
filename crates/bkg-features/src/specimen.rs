use std::f64::consts::TAU;
use std::ops::{Range, RangeInclusive};

use bkg_core::testing::proptest::array::uniform;
use bkg_core::testing::proptest::collection::vec;
use bkg_core::testing::proptest::strategy::Strategy;
use bkg_core::testing::{Shown, Specimen};

use crate::{Channels, InkPoint, PenSample, Point, Views};

const STROKES: RangeInclusive<usize> = 1..=3;
const POINTS_PER_STROKE: RangeInclusive<u32> = 60..=120;
const STEP_MS: f64 = 10.0;
const PAUSE_MS: f64 = 150.0;
/// The pen's drift to the right, in tablet units per millisecond.
const DRIFT: f64 = 2.0;
/// Of each of a channel's two waves, as a share of the channel's reach.
const AMPLITUDE: Range<f64> = 0.2..0.5;
const HERTZ: Range<f64> = 1.0..6.0;
/// The middle and the reach of x, y, pressure, azimuth and altitude.
const SWINGS: [(f64, f64); 5] = [
    (1000.0, 1000.0),
    (1000.0, 1000.0),
    (500.0, 400.0),
    (1300.0, 200.0),
    (550.0, 100.0),
];

/// Samples of one to three looping strokes with `channels`, in whole tablet units at 100 Hz.
/// They shrink towards one short stroke.
///
/// # Formula
///
/// Within a stroke each channel is `middle + reach · Σ a·sin(2π·f·t + φ)`, over two random waves.
/// x also drifts to the right.
pub fn pen_samples(channels: Channels) -> impl Strategy<Value = Shown<PenSample>> {
    let wave = (AMPLITUDE, HERTZ, 0.0..TAU);
    let stroke = (POINTS_PER_STROKE, uniform(uniform(wave)));
    vec(stroke, STROKES).prop_filter_map("a valid sample", move |strokes| {
        let mut next_ms = 0.0;
        let strokes = strokes.into_iter().map(|(points, waves)| {
            let start_ms = next_ms;
            next_ms += STEP_MS * f64::from(points) + PAUSE_MS;
            (0..points).map(move |step| point_at(start_ms + STEP_MS * f64::from(step), &waves))
        });
        Some(Shown(PenSample::new(strokes).ok()?.with_channels(channels)))
    })
}

/// Samples whose points each differ from those of `sample` by at most `shift` in x and in y.
/// They shrink towards `sample`.
pub fn pen_samples_near(
    sample: &PenSample,
    shift: f64,
) -> impl Strategy<Value = Shown<PenSample>> + use<> {
    let sample = sample.clone();
    let shares = vec([-1.0..=1.0, -1.0..=1.0], sample.points().len());
    shares.prop_filter_map("finite points", move |shares: Vec<[f64; 2]>| {
        let moved = |index: usize| {
            let (point, [right, up]) = (sample.points()[index], shares[index]);
            Point {
                x: point.x + right * shift,
                y: point.y + up * shift,
                t: (!sample.has_nominal_time()).then_some(point.t),
                ..point.into()
            }
        };
        let strokes = sample.stroke_ranges().iter().cloned();
        let near = PenSample::new(strokes.map(|stroke| stroke.map(moved))).ok()?;
        Some(Shown(near.with_hover_points(sample.hover_points())))
    })
}

/// Amplitude, frequency in hertz, and phase.
type Wave = (f64, f64, f64);

fn point_at(ms: f64, waves: &[[Wave; 2]; SWINGS.len()]) -> Point {
    let height =
        |(amplitude, hertz, phase): Wave| amplitude * libm::sin(TAU * hertz * ms / 1000.0 + phase);
    let [x, y, pressure, azimuth, altitude] = std::array::from_fn(|channel| {
        let ((middle, reach), [first, second]) = (SWINGS[channel], waves[channel]);
        libm::round(middle + reach * (height(first) + height(second)))
    });
    Point {
        pressure: Some(pressure),
        azimuth: Some(azimuth),
        altitude: Some(altitude),
        ..Point::new(x + DRIFT * ms, y, ms)
    }
}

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

/// Lets them run on the grid lock.
impl Specimen for Views {
    fn contents(&self) -> String {
        (**self).contents()
    }

    fn misshapen(&self) -> Vec<Self> {
        (**self).misshapen().into_iter().map(Self::from).collect()
    }

    fn extremes(&self) -> Vec<Self> {
        (**self).extremes().into_iter().map(Self::from).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_near_sample_differs_only_in_position_and_within_the_shift(
            (own, near) in pen_samples(Channels::ALL)
                .prop_flat_map(|own| (Just(own.clone()), pen_samples_near(&own, 3.0))),
        ) {
            prop_assert!(*own != *near && near.channels() == Channels::ALL);
            prop_assert_eq!(own.stroke_ranges(), near.stroke_ranges());
            for (a, b) in own.points().iter().zip(near.points()) {
                prop_assert!((a.x - b.x).abs() <= 3.0 && (a.y - b.y).abs() <= 3.0);
                prop_assert_eq!(InkPoint { x: a.x, y: a.y, ..*b }, *a);
            }
        }
    }
}

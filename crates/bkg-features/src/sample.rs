//! A pen sample, and the rules that fix its units.
//!
//! These rules feed keys: changing one means a new version of every feature set.

use std::fmt;
use std::ops::Range;

use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::Channels;
use crate::clock::{Clock, Timing};
use crate::rules::Rules;
use crate::statistics::saturate;

const FULL_PRESSURE: f64 = 1023.0;

/// A point as a device reports it. A channel that the device lacks is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    /// Horizontal position, in the device's units.
    pub x: f64,
    /// Vertical position, in the device's units.
    pub y: f64,
    /// Time in milliseconds from any origin. Seconds are recognised too.
    pub t: Option<f64>,
    /// Pressure, in the device's units or from 0 to 1.
    pub pressure: Option<f64>,
    /// Azimuth, in tenths of a degree.
    pub azimuth: Option<f64>,
    /// Altitude, in tenths of a degree.
    pub altitude: Option<f64>,
}

impl Point {
    /// A point with a position and a time, and no other channel.
    pub fn new(x: f64, y: f64, t_ms: f64) -> Self {
        Self {
            x,
            y,
            t: Some(t_ms),
            ..Self::default()
        }
    }

    fn fields(&self) -> [(&'static str, Option<f64>); 6] {
        [
            ("x", Some(self.x)),
            ("y", Some(self.y)),
            ("t", self.t),
            ("pressure", self.pressure),
            ("azimuth", self.azimuth),
            ("altitude", self.altitude),
        ]
    }
}

impl zeroize::DefaultIsZeroes for Point {}

/// A point of a [`PenSample`], in fixed units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InkPoint {
    /// Horizontal position, in the device's units.
    pub x: f64,
    /// Vertical position, in the device's units.
    pub y: f64,
    /// Milliseconds since the sample's first point, to the microsecond.
    pub t: f64,
    /// Pressure, in the device's units or from 0 to 1023.
    pub pressure: Option<f64>,
    /// Azimuth, in tenths of a degree.
    pub azimuth: Option<f64>,
    /// Altitude, in tenths of a degree.
    pub altitude: Option<f64>,
}

impl zeroize::DefaultIsZeroes for InkPoint {}

impl From<InkPoint> for Point {
    fn from(point: InkPoint) -> Self {
        let InkPoint {
            x,
            y,
            t,
            pressure,
            azimuth,
            altitude,
        } = point;
        Self {
            x,
            y,
            t: Some(t),
            pressure,
            azimuth,
            altitude,
        }
    }
}

/// One piece of handwriting: a list of strokes.
///
/// There is at least one stroke and none is empty. Every value is finite, time starts at 0
/// and never decreases, and every point has the same channels. The points are wiped on
/// drop, and `Debug` does not print them.
#[derive(Clone)]
pub struct PenSample {
    points: Vec<InkPoint>,
    strokes: Vec<Range<usize>>,
    channels: Channels,
    timing: Timing,
    hover_points: usize,
    /// What version 1 of the feature sets makes of the same file, if that differs.
    pub(crate) under_first_rules: Option<Box<Self>>,
}

impl PenSample {
    /// The most points that a sample may have.
    pub const MAX_POINTS: usize = 1_000_000;

    /// Builds a sample from strokes of points. Empty strokes are dropped.
    ///
    /// - Points with no time get a nominal step of 10 ms.
    /// - A median time step under 0.5 means that time is in seconds.
    /// - Time is held at its running maximum.
    /// - Pressure that never exceeds 1 is multiplied by 1023.
    ///
    /// # Errors
    ///
    /// If there are no points or too many, a value is not finite, the points differ in
    /// their channels, or time steps back by more than a second.
    pub fn new(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
    ) -> Result<Self, SampleError> {
        Self::with_time_unit(strokes, None)
    }

    /// The same, where the unit of time may be known to be so many milliseconds.
    pub(crate) fn with_time_unit(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
        unit_ms: Option<f64>,
    ) -> Result<Self, SampleError> {
        let mut points = Zeroizing::new(Vec::new());
        let mut ranges = Vec::new();
        for stroke in strokes {
            let start = points.len();
            for point in stroke {
                check(&point, points.first().unwrap_or(&point), points.len())?;
                push_wiping(&mut points, point);
            }
            if points.len() > start {
                ranges.push(start..points.len());
            }
        }
        let first = *points.first().ok_or(SampleError::Empty)?;
        let Clock { times, timing } = Clock::new(&points, &ranges, unit_ms)?;
        let normalised = points.iter().filter_map(|p| p.pressure).all(|p| p <= 1.0);
        let gain = if normalised { FULL_PRESSURE } else { 1.0 };
        let stored = points.iter().zip(times.iter()).map(|(point, &t)| InkPoint {
            x: point.x,
            y: point.y,
            t,
            pressure: point.pressure.map(|p| saturate(p * gain)),
            azimuth: point.azimuth.map(saturate),
            altitude: point.altitude.map(saturate),
        });
        Ok(Self {
            points: stored.collect(),
            strokes: ranges,
            channels: Channels {
                pressure: first.pressure.is_some(),
                azimuth: first.azimuth.is_some(),
                altitude: first.altitude.is_some(),
            },
            timing,
            hover_points: 0,
            under_first_rules: None,
        })
    }

    /// The strokes, in the order of writing.
    pub fn strokes(
        &self,
    ) -> impl ExactSizeIterator<Item = &[InkPoint]> + DoubleEndedIterator + Clone {
        self.strokes.iter().map(|range| &self.points[range.clone()])
    }

    /// The points of all strokes, in the order of writing.
    pub fn points(&self) -> &[InkPoint] {
        &self.points
    }

    /// The optional channels that the points have.
    pub fn channels(&self) -> Channels {
        self.channels
    }

    /// Whether the points came with no time, so that timing features say little.
    pub fn has_nominal_time(&self) -> bool {
        self.timing == Timing::Absent
    }

    /// Whether the points' times cannot be those of the writing: they stand still, as after a
    /// spreadsheet has rounded them, or they start again or jump about.
    pub fn has_lost_time(&self) -> bool {
        self.timing == Timing::Lost
    }

    /// The sample as the version of the feature set in `tag` reads its file. Use it wherever a
    /// stored template is compared with the points themselves.
    pub fn as_read_for(&self, tag: &str) -> &Self {
        match (&self.under_first_rules, Rules::of_tag(tag)) {
            (Some(sample), Rules::First) => sample,
            _ => self,
        }
    }

    /// How many points the device recorded with the pen in the air.
    pub fn hover_points(&self) -> usize {
        self.hover_points
    }

    /// The same sample, noting that the device also recorded `count` points in the air.
    #[must_use]
    pub fn with_hover_points(mut self, count: usize) -> Self {
        self.hover_points = count;
        self
    }

    /// The same sample without the channels that are not in `keep`.
    #[must_use]
    pub fn with_channels(mut self, keep: Channels) -> Self {
        self.channels = self.channels.intersection(keep);
        for point in &mut self.points {
            point.pressure = point.pressure.filter(|_| keep.pressure);
            point.azimuth = point.azimuth.filter(|_| keep.azimuth);
            point.altitude = point.altitude.filter(|_| keep.altitude);
        }
        let earlier = self.under_first_rules.take();
        self.under_first_rules = earlier.map(|sample| Box::new(sample.with_channels(keep)));
        self
    }

    /// The same sample with each point in another place.
    pub(crate) fn moved(&self, place: impl Fn(f64, f64) -> (f64, f64)) -> Self {
        let moved = |point: &InkPoint| {
            let (x, y) = place(saturate(point.x), saturate(point.y));
            InkPoint { x, y, ..*point }
        };
        Self {
            points: self.points.iter().map(moved).collect(),
            strokes: self.strokes.clone(),
            under_first_rules: None,
            ..*self
        }
    }

    pub(crate) fn stroke_ranges(&self) -> &[Range<usize>] {
        &self.strokes
    }
}

impl PartialEq for PenSample {
    fn eq(&self, other: &Self) -> bool {
        (&self.points, &self.strokes, self.timing, self.hover_points)
            == (
                &other.points,
                &other.strokes,
                other.timing,
                other.hover_points,
            )
    }
}

impl fmt::Debug for PenSample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PenSample").finish_non_exhaustive()
    }
}

impl Drop for PenSample {
    fn drop(&mut self) {
        self.points.zeroize();
    }
}

impl ZeroizeOnDrop for PenSample {}

/// Why points do not make a sample. `point` counts from 0 across all strokes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described above")]
pub enum SampleError {
    /// No stroke has a point.
    #[error("the sample has no ink points")]
    Empty,
    /// There are more than [`PenSample::MAX_POINTS`] points.
    #[error("the sample is over the limit of 1,000,000 points")]
    TooManyPoints,
    /// A value is NaN or infinite.
    #[error("{channel} is not finite at point {}", point + 1)]
    NotFinite { point: usize, channel: &'static str },
    /// A point has a channel that the first point lacks, or lacks one that it has.
    #[error("{channel} must be given for every point or for none, but points 1 and {} differ", point + 1)]
    MixedChannels { point: usize, channel: &'static str },
    /// A point is over a second earlier than one before it.
    #[error("time steps back by more than a second at point {}; points must be in the order of writing, on one clock", point + 1)]
    TimeStepsBack { point: usize },
}

impl SampleError {
    /// The point at fault, counted from 0 across all strokes.
    pub fn point(&self) -> Option<usize> {
        match *self {
            Self::Empty | Self::TooManyPoints => None,
            Self::NotFinite { point, .. }
            | Self::MixedChannels { point, .. }
            | Self::TimeStepsBack { point } => Some(point),
        }
    }
}

/// Pushes without leaving a copy of the points in a buffer that was outgrown.
pub(crate) fn push_wiping(points: &mut Zeroizing<Vec<Point>>, point: Point) {
    if points.len() == points.capacity() {
        let mut larger = Vec::with_capacity((2 * points.len()).max(64));
        larger.extend_from_slice(points);
        *points = Zeroizing::new(larger);
    }
    points.push(point);
}

fn check(candidate: &Point, first: &Point, point: usize) -> Result<(), SampleError> {
    if point == PenSample::MAX_POINTS {
        return Err(SampleError::TooManyPoints);
    }
    for ((channel, value), (_, expected)) in candidate.fields().into_iter().zip(first.fields()) {
        if value.is_some_and(|value| !value.is_finite()) {
            return Err(SampleError::NotFinite { point, channel });
        }
        if value.is_some() != expected.is_some() {
            return Err(SampleError::MixedChannels { point, channel });
        }
    }
    Ok(())
}

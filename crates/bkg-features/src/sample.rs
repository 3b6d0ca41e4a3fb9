//! A pen sample, and the rules that fix its units and its clock.
//!
//! These rules feed keys: changing one means a new version of every feature set.

use std::fmt;
use std::ops::Range;

use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::Channels;
use crate::statistics::{saturate, snap};

const NOMINAL_STEP_MS: f64 = 10.0;
const MAX_STEP_BACK_MS: f64 = 1000.0;
/// No tablet samples at 2 kHz, so a smaller median step is in seconds.
const MIN_MEDIAN_STEP_MS: f64 = 0.5;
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
#[derive(Clone, PartialEq)]
pub struct PenSample {
    points: Vec<InkPoint>,
    strokes: Vec<Range<usize>>,
    channels: Channels,
    nominal_time: bool,
    hover_points: usize,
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
        let times = clock(&points, &ranges)?;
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
            nominal_time: first.t.is_none(),
            hover_points: 0,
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
        self.nominal_time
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
        self
    }

    pub(crate) fn stroke_ranges(&self) -> &[Range<usize>] {
        &self.strokes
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

/// The median of the positive time steps within strokes or, among dots, between them.
///
/// Repeated times are left out: a clock that repeats half the time has not stopped.
pub(crate) fn median_step(times: &[f64], strokes: &[Range<usize>]) -> Option<f64> {
    let steps = |range: Range<usize>| {
        times[range]
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|&step| step > 0.0)
    };
    let mut found: Vec<f64> = strokes.iter().cloned().flat_map(steps).collect();
    if found.is_empty() {
        found.extend(steps(0..times.len()));
    }
    let middle = found.len() / 2;
    (!found.is_empty()).then(|| *found.select_nth_unstable_by(middle, f64::total_cmp).1)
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

/// Each point's time in milliseconds since the first, held at its running maximum.
fn clock(points: &[Point], strokes: &[Range<usize>]) -> Result<Zeroizing<Vec<f64>>, SampleError> {
    let origin = points.first().and_then(|point| point.t).unwrap_or(0.0);
    let elapsed = points.iter().enumerate().map(|(index, point)| {
        point
            .t
            .map_or(index as f64 * NOMINAL_STEP_MS, |t| saturate(t - origin))
    });
    let mut times = Zeroizing::new(elapsed.collect::<Vec<_>>());
    let in_seconds = median_step(&times, strokes).is_some_and(|step| step < MIN_MEDIAN_STEP_MS);
    let scale = if in_seconds { 1000.0 } else { 1.0 };
    let mut latest = 0.0;
    for (point, time) in times.iter_mut().enumerate() {
        // Whole microseconds, so that neither the unit nor the origin leaves rounding noise.
        let ms = snap(*time * scale, 1e3);
        if latest - ms > MAX_STEP_BACK_MS {
            return Err(SampleError::TimeStepsBack { point });
        }
        if ms > latest {
            latest = ms;
        }
        *time = latest;
    }
    Ok(times)
}

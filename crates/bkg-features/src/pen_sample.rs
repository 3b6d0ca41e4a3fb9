//! A pen sample, and the rules that fix its units.
//!
//! These rules feed keys: changing one means a new version of every feature set.

use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::clock::{Clock, Timing};
use crate::point::push_wiping;
use crate::statistics::saturate;
use crate::{Channels, InkPoint, Point, SampleError};

const FULL_PRESSURE: f64 = 1023.0;

/// One piece of handwriting: a list of strokes.
///
/// There is at least one stroke and none is empty. Every value is finite, time starts at 0
/// and never decreases, and every point has the same channels. The points are wiped on
/// drop, and `Debug` does not print them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct PenSample {
    points: Vec<InkPoint>,
    strokes: Vec<Range<usize>>,
    channels: Channels,
    timing: Timing,
    hover_points: usize,
    /// Reads the same file again, as version 1 of the feature sets does. Only an old template asks for that.
    reread: Option<Arc<dyn Fn() -> Option<Self> + Send + Sync + RefUnwindSafe>>,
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
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn with_time_unit(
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
            reread: None,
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

    /// The same sample, with a way to read its file under the [first rules](crate::reader::Rules::First).
    #[must_use]
    pub fn rereading(
        mut self,
        reread: impl Fn() -> Option<Self> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        self.reread = Some(Arc::new(reread));
        self
    }

    pub(crate) fn under_first_rules(&self) -> Option<Self> {
        self.reread.as_ref()?()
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
        match self.reread.take() {
            Some(reread) => self.rereading(move || Some(reread()?.with_channels(keep))),
            None => self,
        }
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
            reread: None,
            ..*self
        }
    }

    pub(crate) fn stroke_ranges(&self) -> &[Range<usize>] {
        &self.strokes
    }
}

/// The strokes, their timing, the points in the air, and the sample under the first rules if that differs.
type Stored = (Vec<Vec<InkPoint>>, Timing, usize, Option<Box<PenSample>>);

impl From<PenSample> for Stored {
    fn from(sample: PenSample) -> Self {
        let first = sample.under_first_rules().filter(|first| *first != sample);
        (
            sample.strokes().map(Vec::from).collect(),
            sample.timing,
            sample.hover_points,
            first.map(Box::new),
        )
    }
}

impl TryFrom<Stored> for PenSample {
    type Error = SampleError;

    fn try_from((strokes, timing, hover_points, first): Stored) -> Result<Self, SampleError> {
        let strokes = Zeroizing::new(strokes);
        let points = strokes
            .iter()
            .map(|stroke| stroke.iter().map(|&point| point.into()));
        let mut sample = Self::with_time_unit(points, Some(1.0))?;
        // Pressure that was scaled once must not be scaled again.
        for (point, stored) in sample.points.iter_mut().zip(strokes.iter().flatten()) {
            point.pressure = stored.pressure.map(saturate);
        }
        (sample.timing, sample.hover_points) = (timing, hover_points);
        Ok(sample.rereading(move || first.as_deref().cloned()))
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

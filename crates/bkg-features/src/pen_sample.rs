//! A pen sample.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::clock::{Clock, Timing};
use crate::point::push_wiping;
use crate::rules::Rules;
use crate::statistics::saturate;
use crate::units::Units;
use crate::{Channels, InkPoint, Point, SampleError};

type Reread = dyn Fn(Rules) -> Option<PenSample> + Send + Sync + RefUnwindSafe;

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
    /// Gives the same input under other rules, if it may differ there. An old template asks for that.
    reread: Option<Arc<Reread>>,
}

impl PenSample {
    /// The most points that a sample may have.
    pub const MAX_POINTS: usize = 1_000_000;

    /// Builds a sample from strokes of points. Empty strokes are dropped.
    ///
    /// - Points with no time get a nominal step of 10 ms.
    /// - Time is in milliseconds. A median step under 0.05 is too short for any pen, and means seconds.
    /// - Time is held at its running maximum.
    /// - Pressure in fractions, where 1 is a full or a normal touch, is multiplied by 1023.
    ///
    /// # Errors
    ///
    /// If there are no points or too many, a value is not finite, the points differ in
    /// their channels, or time steps back by more than a second.
    pub fn new(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
    ) -> Result<Self, SampleError> {
        let (points, strokes) = Self::checked(strokes)?;
        let [earlier, units] =
            [Rules::Second, Rules::NEWEST].map(|rules| Units::usual(rules, &points, &strokes));
        let earlier =
            (earlier != units).then(|| Self::of_checked(&points, strokes.clone(), earlier).ok());
        let sample = Self::of_checked(&points, strokes, units)?;
        Ok(match earlier.flatten() {
            Some(earlier) => {
                sample.rereading(move |rules| (rules <= Rules::Second).then(|| earlier.clone()))
            }
            None => sample,
        })
    }

    /// The same for a reader of files, which finds the `units` of all the points and their strokes.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new).
    pub fn in_units(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
        units: impl FnOnce(&[Point], &[Range<usize>]) -> Units,
    ) -> Result<Self, SampleError> {
        let (points, strokes) = Self::checked(strokes)?;
        let units = units(&points, &strokes);
        Self::of_checked(&points, strokes, units)
    }

    #[expect(
        clippy::type_complexity,
        reason = "they are the points, and their strokes"
    )]
    fn checked(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
    ) -> Result<(Zeroizing<Vec<Point>>, Vec<Range<usize>>), SampleError> {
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
        Ok((points, ranges))
    }

    fn of_checked(
        points: &[Point],
        strokes: Vec<Range<usize>>,
        units: Units,
    ) -> Result<Self, SampleError> {
        let first = *points.first().ok_or(SampleError::Empty)?;
        let Clock { times, timing } = Clock::new(points, &strokes, units.time)?;
        let stored = points.iter().zip(times.iter()).map(|(point, &t)| InkPoint {
            x: point.x,
            y: point.y,
            t,
            pressure: point.pressure.map(|p| saturate(p * units.pressure)),
            azimuth: point.azimuth.map(saturate),
            altitude: point.altitude.map(saturate),
        });
        Ok(Self {
            points: stored.collect(),
            strokes,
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

    /// The same sample, with a way to read its input under other rules. `None` stands for the sample itself.
    #[must_use]
    pub fn rereading(
        mut self,
        reread: impl Fn(Rules) -> Option<Self> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        self.reread = Some(Arc::new(reread));
        self
    }

    pub(crate) fn under(&self, rules: Rules) -> Option<Self> {
        self.reread.as_ref()?(rules)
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
            Some(reread) => self.rereading(move |rules| Some(reread(rules)?.with_channels(keep))),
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

/// The strokes, their timing, and the points in the air.
type Plain = (Vec<Vec<InkPoint>>, Timing, usize);
/// The sample, and what it is under any rules that differ.
type Stored = (Plain, Vec<(Rules, Plain)>);

impl From<PenSample> for Stored {
    fn from(sample: PenSample) -> Self {
        let plain = |own: &PenSample| {
            (
                own.strokes().map(Vec::from).collect(),
                own.timing,
                own.hover_points,
            )
        };
        let other = |rules| {
            Some((
                rules,
                plain(&sample.under(rules).filter(|own| *own != sample)?),
            ))
        };
        (
            plain(&sample),
            Rules::ALL.into_iter().filter_map(other).collect(),
        )
    }
}

impl TryFrom<Stored> for PenSample {
    type Error = SampleError;

    fn try_from((own, others): Stored) -> Result<Self, SampleError> {
        let restored = |(strokes, timing, hover_points): Plain| {
            let strokes = Zeroizing::new(strokes);
            let points = strokes
                .iter()
                .map(|stroke| stroke.iter().map(|&point| point.into()));
            let mut sample = Self::in_units(points, |_, _| Units {
                time: 1.0,
                pressure: 1.0,
            })?;
            (sample.timing, sample.hover_points) = (timing, hover_points);
            Ok(sample)
        };
        let others = others
            .into_iter()
            .map(|(rules, plain)| Ok((rules, restored(plain)?)));
        let others: BTreeMap<_, _> = others.collect::<Result<_, SampleError>>()?;
        Ok(restored(own)?.rereading(move |rules| others.get(&rules).cloned()))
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

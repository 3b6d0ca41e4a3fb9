//! A sample moved to the corner of its bounding box, and the measures that sets share.

use std::ops::Range;

use zeroize::Zeroizing;

use crate::hull::Hull;
use crate::statistics::{Summary, length, peaks, ratio, snap};
use crate::{InkPoint, PenSample};

/// One of a point's values.
pub(crate) type Field = fn(&InkPoint) -> f64;

pub(crate) const X: Field = |point| point.x;
pub(crate) const Y: Field = |point| point.y;
// An absent channel reads as 0 here; `FeatureSet::values` drops the features that need it.
pub(crate) const PRESSURE: Field = |point| point.pressure.unwrap_or(0.0);
pub(crate) const AZIMUTH: Field = |point| point.azimuth.unwrap_or(0.0);
pub(crate) const ALTITUDE: Field = |point| point.altitude.unwrap_or(0.0);

/// A sample's points, with positions from 0 to `width` and `height`.
pub(crate) struct Ink<'a> {
    pub(crate) points: Zeroizing<Vec<InkPoint>>,
    pub(crate) ranges: &'a [Range<usize>],
    pub(crate) width: f64,
    pub(crate) height: f64,
    /// In milliseconds.
    pub(crate) duration: f64,
}

impl<'a> Ink<'a> {
    pub(crate) fn new(sample: &'a PenSample) -> Self {
        let left = sample.points().iter().map(X).least();
        let bottom = sample.points().iter().map(Y).least();
        // Nine decimals, so that the subtraction leaves no trace of where the sample lay.
        let moved = sample.points().iter().map(|point| InkPoint {
            x: snap(point.x - left, 1e9),
            y: snap(point.y - bottom, 1e9),
            ..*point
        });
        let points = Zeroizing::new(moved.collect::<Vec<_>>());
        Self {
            width: points.iter().map(X).greatest(),
            height: points.iter().map(Y).greatest(),
            duration: points.last().map_or(0.0, |point| point.t),
            ranges: sample.stroke_ranges(),
            points,
        }
    }

    /// The strokes, of which none is empty.
    pub(crate) fn strokes(&self) -> impl Iterator<Item = &[InkPoint]> + Clone {
        self.ranges.iter().map(|range| &self.points[range.clone()])
    }

    pub(crate) fn all(&self, field: Field) -> impl Iterator<Item = f64> + Clone {
        self.points.iter().map(field)
    }

    pub(crate) fn at_stroke_starts(&self, field: Field) -> impl Iterator<Item = f64> {
        self.strokes().filter_map(<[_]>::first).map(field)
    }

    pub(crate) fn at_stroke_ends(&self, field: Field) -> impl Iterator<Item = f64> {
        self.strokes().filter_map(<[_]>::last).map(field)
    }

    pub(crate) fn point_count(&self) -> f64 {
        self.points.len() as f64
    }

    pub(crate) fn stroke_count(&self) -> f64 {
        self.ranges.len() as f64
    }

    /// In milliseconds.
    pub(crate) fn stroke_durations(&self) -> impl Iterator<Item = f64> {
        self.at_stroke_starts(|p| p.t)
            .zip(self.at_stroke_ends(|p| p.t))
            .map(|(start, end)| end - start)
    }

    /// The gaps between strokes, in milliseconds.
    pub(crate) fn pauses(&self) -> impl Iterator<Item = f64> {
        let starts = self.at_stroke_starts(|p| p.t).skip(1);
        starts
            .zip(self.at_stroke_ends(|p| p.t))
            .map(|(start, end)| start - end)
    }

    pub(crate) fn path_length(&self) -> f64 {
        let steps = self.strokes().flat_map(|stroke| stroke.windows(2));
        steps
            .map(|step| length(step[1].x - step[0].x, step[1].y - step[0].y))
            .total()
    }

    /// The number of peaks within strokes.
    pub(crate) fn peak_count(&self, field: Field) -> f64 {
        self.strokes()
            .flat_map(|stroke| peaks(stroke.iter().map(field)))
            .count() as f64
    }

    /// The number of points in each cell of a grid over the box, from the minimum corner.
    ///
    /// A point on a line belongs to the higher cell, and one on the far edge to the last.
    pub(crate) fn grid<const ROWS: usize, const COLUMNS: usize>(&self) -> [[f64; COLUMNS]; ROWS] {
        let cell = |position: f64, extent: f64, cells: usize| {
            (ratio(position * cells as f64, extent) as usize).min(cells - 1)
        };
        let mut counts = [[0.0; COLUMNS]; ROWS];
        for point in self.points.iter() {
            counts[cell(point.y, self.height, ROWS)][cell(point.x, self.width, COLUMNS)] += 1.0;
        }
        counts
    }

    /// The integral over time in seconds, in each of `PARTS` equal parts of the duration.
    ///
    /// Points are joined by straight lines, across pauses too.
    pub(crate) fn integrals<const PARTS: usize>(&self, field: Field) -> [f64; PARTS] {
        let edge = |part: usize| self.duration * part as f64 / PARTS as f64;
        std::array::from_fn(|part| {
            let (from, to) = (edge(part), edge(part + 1));
            let areas = self.points.windows(2).filter_map(|step| {
                let (a, b) = (&step[0], &step[1]);
                let (start, end) = (a.t.max(from), b.t.min(to));
                let at = |t: f64| field(a) + (field(b) - field(a)) * (t - a.t) / (b.t - a.t);
                (end > start).then(|| (at(start) + at(end)) / 2.0 * (end - start))
            });
            areas.total() / 1000.0
        })
    }

    /// The slope of the least-squares line of y on x.
    pub(crate) fn baseline_slope(&self) -> f64 {
        let (x, y) = (self.all(X).mean(), self.all(Y).mean());
        let covariance = self.points.iter().map(|p| (p.x - x) * (p.y - y)).total();
        ratio(
            covariance,
            self.points.iter().map(|p| (p.x - x) * (p.x - x)).total(),
        )
    }

    pub(crate) fn hull(&self) -> Hull {
        Hull::of(self.points.iter().map(|point| [point.x, point.y]))
    }

    /// The hulls of the single strokes, summed.
    pub(crate) fn stroke_hulls(&self) -> Hull {
        self.strokes().fold(Hull::default(), |sum, stroke| {
            let hull = Hull::of(stroke.iter().map(|point| [point.x, point.y]));
            Hull {
                area: sum.area + hull.area,
                perimeter: sum.perimeter + hull.perimeter,
            }
        })
    }
}

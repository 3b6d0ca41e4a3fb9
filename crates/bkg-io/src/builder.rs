//! From a file's points to a sample: which are ink, where strokes break, and what the clock means.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use crate::{Layout, ReadError, TimeUnit};
use bkg_features::reader::{Rules, median_step, push_wiping, usual_unit_ms};
use bkg_features::{Channels, PenSample, Point, SampleError};

/// A gap in time is a pause if it is over this many median steps, and over [`MIN_PAUSE_MS`].
const PAUSE_STEPS: f64 = 3.0;
const MIN_PAUSE_MS: f64 = 30.0;

/// What a file says of the pen at one point.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tip {
    StartsStroke,
    Down,
    Up,
    /// A clear bit in SVC2004's status, which marks hover and also a stroke's first point.
    Clear,
    /// Pressure and pauses must tell.
    Unstated,
}

/// Gathers one sample's rows into strokes, and remembers their lines for errors.
///
/// ```
/// use bkg_io::{PointColumns, SampleBuilder, Table};
///
/// let text = b"subject,stroke,x,y\nann,1,0,0\nann,1,5,5\nann,2,9,0\n";
/// let mut table = Table::from_bytes("pens.csv", text, &["subject"])?;
/// let columns = PointColumns::find(&table)?;
/// let mut builder = SampleBuilder::new(table.path());
/// while let Some(row) = table.next_row()? {
///     builder.push(&columns, &row)?;
/// }
/// assert_eq!(builder.finish()?.strokes().len(), 2);
/// # Ok::<(), bkg_io::ReadError>(())
/// ```
pub struct SampleBuilder {
    path: PathBuf,
    rules: Rules,
    pub(crate) time_unit: Option<TimeUnit>,
    pub(crate) rate: Option<f64>,
    pub(crate) points: Zeroizing<Vec<Point>>,
    /// For each point, its tip and its line.
    marks: Vec<(Tip, Option<u64>)>,
    pub(crate) stroke: Option<i64>,
    pub(crate) strokes_seen: HashSet<i64>,
}

impl SampleBuilder {
    /// An empty sample from the file at `path`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::under(path.as_ref(), &Layout::default(), Rules::Second)
    }

    pub(crate) fn under(path: &Path, layout: &Layout, rules: Rules) -> Self {
        Self {
            path: path.to_owned(),
            rules,
            time_unit: layout.time_unit,
            rate: layout.rate,
            points: Zeroizing::default(),
            marks: Vec::new(),
            stroke: None,
            strokes_seen: HashSet::new(),
        }
    }

    /// The sample, by the rules of [`PenSample::new`]. An error names the line at fault.
    ///
    /// # Errors
    ///
    /// If the points break one of those rules or there are none, or if their time is lost or its
    /// unit is in doubt.
    pub fn finish(mut self) -> Result<PenSample, ReadError> {
        let has_pressure = self
            .points
            .iter()
            .any(|p| p.pressure.is_some_and(|p| p != 0.0));
        let strokes = self.strokes(has_pressure);
        let mut sample = self.sample(&strokes, self.time_unit);
        let is_first = self.rules == Rules::First;
        let ink: usize = strokes.iter().map(Range::len).sum();
        if !is_first
            && self.points.len() >= 10
            && 2 * ink < self.points.len()
            && strokes.iter().all(|stroke| stroke.len() <= 2)
        {
            return Err(self.error(
                "the pen would be in the air for all but a few dots, so its column may mark events and \
                 not its state; leave that column out with `Layout::ignore`, or with `_` in `Layout::columns`",
            ));
        }
        let is_lost = sample.as_ref().is_ok_and(PenSample::has_lost_time);
        let lacks_clock = is_lost
            || self.counts_points(&strokes)
            || sample.as_ref().map_or_else(
                |cause| matches!(cause, SampleError::TimeStepsBack { .. }),
                PenSample::has_nominal_time,
            );
        match (self.doubt_about_clock(&strokes, is_lost), self.rate) {
            (_, Some(rate)) if !(rate > 0.0 && rate.is_finite()) => {
                return Err(
                    self.error("`Layout::rate` must be a positive number of points a second")
                );
            }
            (_, Some(rate)) if lacks_clock => {
                let numbered = self.points.iter_mut().zip(0..);
                numbered
                    .for_each(|(point, index)| point.t = Some(f64::from(index) * 1000.0 / rate));
                sample = self.sample(&self.strokes(has_pressure), Some(TimeUnit::Milliseconds));
            }
            (Some(doubt), _) if !is_first => return Err(self.error(doubt)),
            _ => {}
        }
        let keep = Channels {
            pressure: has_pressure || is_first,
            ..Channels::ALL
        };
        Ok(sample
            .map_err(|cause| self.error_at(&strokes, cause))?
            .with_channels(keep))
    }

    pub(crate) fn add(
        &mut self,
        point: Point,
        tip: Tip,
        line: Option<u64>,
    ) -> Result<(), ReadError> {
        if self.points.len() == PenSample::MAX_POINTS {
            return Err(ReadError::new(&self.path, line, SampleError::TooManyPoints));
        }
        push_wiping(&mut self.points, point);
        self.marks.push((tip, line));
        Ok(())
    }

    /// Takes back every point from `start` on.
    pub(crate) fn truncate(&mut self, start: usize) {
        self.points.truncate(start);
        self.marks.truncate(start);
    }

    /// The runs of ink among the points.
    fn strokes(&self, has_pressure: bool) -> Vec<Range<usize>> {
        let step = self.median_step(std::slice::from_ref(&(0..self.points.len())));
        let unit_ms = self.time_unit.map_or(usual_unit_ms(step), TimeUnit::in_ms);
        // The margin keeps a gap of exactly three steps the same in every unit.
        let pause = (PAUSE_STEPS * step.unwrap_or(0.0)).max(MIN_PAUSE_MS / unit_ms) * 1.001;
        let mut strokes: Vec<Range<usize>> = Vec::new();
        for (index, (point, &(tip, _))) in self.points.iter().zip(&self.marks).enumerate() {
            let presses = point.pressure.is_none_or(|pressure| pressure > 0.0)
                || !has_pressure && self.rules != Rules::First;
            let next_is_down = self.marks.get(index + 1).is_some_and(|m| m.0 == Tip::Down);
            let starts = match tip {
                Tip::StartsStroke => true,
                Tip::Down => false,
                Tip::Clear if presses && next_is_down => true,
                Tip::Unstated if presses => {
                    let before = self.points[index.saturating_sub(1)].t;
                    point
                        .t
                        .zip(before)
                        .is_some_and(|(t, before)| t - before > pause)
                }
                _ => continue,
            };
            match strokes.last_mut() {
                Some(stroke) if !starts && stroke.end == index => stroke.end += 1,
                _ => strokes.push(index..index + 1),
            }
        }
        strokes
    }

    fn sample(
        &self,
        strokes: &[Range<usize>],
        unit: Option<TimeUnit>,
    ) -> Result<PenSample, SampleError> {
        let ink = strokes
            .iter()
            .map(|stroke| self.points[stroke.clone()].iter().copied());
        let sample = PenSample::with_time_unit(ink, unit.map(TimeUnit::in_ms))?;
        let hover_points = self.points.len() - sample.points().len();
        Ok(sample.with_hover_points(hover_points))
    }

    fn median_step(&self, strokes: &[Range<usize>]) -> Option<f64> {
        let times = self.points.iter().map(|point| point.t.unwrap_or(0.0));
        median_step(&Zeroizing::new(times.collect::<Vec<_>>()), strokes)
    }

    /// From the first ink to the last, in the file's own unit.
    fn duration(&self, strokes: &[Range<usize>]) -> Option<f64> {
        Some(self.points[strokes.last()?.end - 1].t? - self.points[strokes[0].start].t?)
    }

    /// Whether the time rises by 1 at every point, so that as milliseconds it would be a scribble of
    /// under a second, at 1 kHz and with no pause.
    fn counts_points(&self, strokes: &[Range<usize>]) -> bool {
        let span = strokes
            .first()
            .zip(strokes.last())
            .map(|(first, last)| last.end - 1 - first.start);
        self.time_unit.is_none()
            && span.is_some_and(|span| (20..1000).contains(&span))
            && self.duration(strokes) == span.map(|span| span as f64)
            && self.median_step(strokes) == Some(1.0)
    }

    fn doubt_about_clock(&self, strokes: &[Range<usize>], is_lost: bool) -> Option<&'static str> {
        let unit_ms = self.time_unit.map_or(1.0, TimeUnit::in_ms);
        let step = self.median_step(strokes).map(|step| step * unit_ms);
        Some(
            if self.time_unit.is_some() && step.is_some_and(|step| step < 0.05) {
                "the points would be under 50 microseconds apart, so the time is in a coarser unit; state it with `Layout::time_unit`"
            } else if is_lost {
                "the time is lost: it stands still or starts again, as when a spreadsheet has rounded it \
             or each stroke has its own clock; export it again, or space the points evenly with `Layout::rate = HZ`"
            } else if self.counts_points(strokes) {
                "the time rises by 1 at every point, so it may only count them; pass `Layout::rate = HZ`, or `Layout::time_unit = ms`"
            } else if step? >= 500.0 && self.duration(strokes)? * unit_ms >= 60_000.0 {
                "the points would be over half a second apart, so the time is in a finer unit; state it with `Layout::time_unit = us` or ns"
            } else {
                return None;
            },
        )
    }

    fn error(&self, cause: &str) -> ReadError {
        ReadError::new(&self.path, None, cause)
    }

    fn error_at(&self, strokes: &[Range<usize>], cause: SampleError) -> ReadError {
        let index = cause
            .point()
            .and_then(|point| strokes.iter().cloned().flatten().nth(point));
        ReadError::new(
            &self.path,
            index.and_then(|index| self.marks[index].1),
            cause,
        )
    }
}

impl fmt::Debug for SampleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampleBuilder")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// A pen file's name and text, and how to read it.
pub(crate) type PenFile<'a> = (&'a Path, &'a [u8], &'a Layout, Rules);

//! From a file's points to a sample: which are ink, where strokes break, and what the clock means.

use std::collections::HashSet;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use crate::pointers::Pointers;
use crate::tip::{self, Tip};
use crate::{Layout, PressureUnit, ReadError, TimeUnit};
use bkg_features::reader::{Rules, Units, median_step, push_wiping};
use bkg_features::{Channels, PenSample, Point, SampleError};

/// A gap in time is a pause if it is over this many median steps, and over [`MIN_PAUSE_MS`].
const PAUSE_STEPS: f64 = 3.0;
const MIN_PAUSE_MS: f64 = 30.0;
/// A step of 0.05 to 0.5 may be a slow device's seconds or a fast one's milliseconds. No writing is over
/// within the first of these as milliseconds, or lasts the second as seconds.
const DOUBTFUL_DURATION: Range<f64> = 20.0..100.0;
pub(crate) const TENTHS_IN_A_RADIAN: f64 = 1800.0 / PI;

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
    /// With any unit of time that the file itself states.
    pub(crate) layout: Layout,
    pub(crate) have_angle_units: [bool; 2],
    pub(crate) points: Zeroizing<Vec<Point>>,
    tips: Vec<Tip>,
    lines: Vec<Option<u64>>,
    pub(crate) pointers: Pointers,
    pub(crate) stroke: Option<i64>,
    pub(crate) strokes_seen: HashSet<i64>,
}

impl SampleBuilder {
    /// An empty sample from the file at `path`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self::under(path.as_ref(), &Layout::default())
    }

    /// The same for a file of this `layout`.
    pub fn under(path: &Path, layout: &Layout) -> Self {
        Self {
            path: path.to_owned(),
            layout: layout.clone(),
            have_angle_units: [false; 2],
            points: Zeroizing::default(),
            tips: Vec::new(),
            lines: Vec::new(),
            pointers: Pointers::default(),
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
        if self.layout.rules() >= Rules::Third {
            self.keep_one_pointer()?;
            self.convert_radians();
            self.check_pressure()?;
        }
        let has_pressure = self
            .points
            .iter()
            .any(|p| p.pressure.is_some_and(|p| p != 0.0));
        let strokes = self.strokes(has_pressure);
        let mut sample = self.sample(&strokes, self.layout.time_unit);
        let is_first = self.layout.rules() == Rules::First;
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
        match (self.doubt_about_clock(&strokes, is_lost), self.layout.rate) {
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
        self.tips.push(tip);
        self.lines.push(line);
        Ok(())
    }

    fn keep_one_pointer(&mut self) -> Result<(), ReadError> {
        fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            items.retain(|_| kept.next() == Some(&true));
        }
        let writing = self.pointers.writing(self.layout.pointer.as_deref());
        if let Some(kept) = writing.map_err(|cause| self.error(&cause))? {
            retain(&mut self.points, &kept);
            retain(&mut self.tips, &kept);
            retain(&mut self.lines, &kept);
        }
        Ok(())
    }

    /// In tenths of a degree, angles this small would be those of a pen that lies flat and never turns.
    fn convert_radians(&mut self) {
        let is_open = |which: usize| !self.have_angle_units[which];
        let angles = || {
            let bounded = self
                .points
                .iter()
                .flat_map(|point| [(0, point.azimuth, TAU), (1, point.altitude, FRAC_PI_2)]);
            bounded
                .filter_map(|(which, angle, most)| Some((angle.filter(|_| is_open(which))?, most)))
        };
        if angles().all(|(angle, most)| angle.abs() < 1.02 * most)
            && angles().any(|(angle, _)| angle.fract() != 0.0)
        {
            let angles = self.points.iter_mut().flat_map(|point| {
                [&mut point.azimuth, &mut point.altitude]
                    .into_iter()
                    .zip(self.have_angle_units)
            });
            angles
                .filter(|own| !own.1)
                .flat_map(|own| own.0)
                .for_each(|angle| *angle *= TENTHS_IN_A_RADIAN);
        }
    }

    /// Refuses fractions that are just too large for a touch, since a lighter sample of the same device would be scaled.
    fn check_pressure(&self) -> Result<(), ReadError> {
        let pressures = || self.points.iter().filter_map(|point| point.pressure);
        let hardest = pressures().fold(0.0, f64::max) / Units::HARDEST_TOUCH;
        let is_doubtful =
            hardest > 1.0 && hardest < 4.0 && pressures().any(|own| own.fract() != 0.0);
        match is_doubtful && self.layout.pressure_unit.is_none() && self.layout.needs_pressure() {
            true => Err(self.error(
                "the pressure's unit is in doubt; pass `Layout::pressure_unit = fraction` if 1 is a normal touch, or \
                 `Layout::pressure_unit = levels`, for every sample of this device",
            )),
            false => Ok(()),
        }
    }

    fn strokes(&self, has_pressure: bool) -> Vec<Range<usize>> {
        let all = std::slice::from_ref(&(0..self.points.len())).to_vec();
        let unit_ms = self.units(self.layout.time_unit, &self.points, &all).time;
        // The margin keeps a gap of exactly three steps the same in every unit.
        let pause = (PAUSE_STEPS * self.median_step(&all).unwrap_or(0.0))
            .max(MIN_PAUSE_MS / unit_ms)
            * 1.001;
        let ignores_pressure = !has_pressure && self.layout.rules() != Rules::First;
        let presses = |point: &Point| {
            ignores_pressure || point.pressure.is_none_or(|pressure| pressure > 0.0)
        };
        tip::strokes(&self.points, &self.tips, presses, pause)
    }

    fn units(&self, time: Option<TimeUnit>, points: &[Point], strokes: &[Range<usize>]) -> Units {
        let mut usual = Units::usual(self.layout.rules(), points, strokes);
        if duration(points, strokes).is_some_and(|duration| duration < DOUBTFUL_DURATION.start) {
            usual.time = Units::usual(Rules::Second, points, strokes).time;
        }
        Units {
            time: time.map_or(usual.time, TimeUnit::in_ms),
            pressure: self
                .layout
                .pressure_unit
                .map_or(usual.pressure, PressureUnit::in_levels),
        }
    }

    fn sample(
        &self,
        strokes: &[Range<usize>],
        time: Option<TimeUnit>,
    ) -> Result<PenSample, SampleError> {
        let ink = strokes
            .iter()
            .map(|stroke| self.points[stroke.clone()].iter().copied());
        let sample = PenSample::in_units(ink, |points, strokes| self.units(time, points, strokes))?;
        let hover_points = self.points.len() - sample.points().len();
        Ok(sample.with_hover_points(hover_points))
    }

    fn median_step(&self, strokes: &[Range<usize>]) -> Option<f64> {
        let times = self.points.iter().map(|point| point.t.unwrap_or(0.0));
        median_step(&Zeroizing::new(times.collect::<Vec<_>>()), strokes)
    }

    /// Whether the time rises by 1 at every point, so that as milliseconds it would be a scribble of
    /// under a second, at 1 kHz and with no pause.
    fn counts_points(&self, strokes: &[Range<usize>]) -> bool {
        let span = strokes
            .first()
            .zip(strokes.last())
            .map(|(first, last)| last.end - 1 - first.start);
        self.layout.time_unit.is_none()
            && span.is_some_and(|span| (20..1000).contains(&span))
            && duration(&self.points, strokes) == span.map(|span| span as f64)
            && self.median_step(strokes) == Some(1.0)
    }

    fn doubt_about_clock(&self, strokes: &[Range<usize>], is_lost: bool) -> Option<&'static str> {
        if is_lost {
            return Some(
                "the time is lost: it stands still or starts again, as when a spreadsheet has rounded it \
                 or each stroke has its own clock; export it again, or space the points evenly with `Layout::rate = HZ`",
            );
        }
        let (step, duration) = (self.median_step(strokes)?, duration(&self.points, strokes)?);
        Some(match () {
            _ if self.layout.time_unit.is_some() => return None,
            _ if self.counts_points(strokes) => {
                "the time rises by 1 at every point, so it may only count them; pass `Layout::rate = HZ`, or `Layout::time_unit = ms`"
            }
            _ if step >= 500.0 && duration >= 60_000.0 => {
                "the points would be over half a second apart, so the time is in a finer unit; state it with `Layout::time_unit = us` or ns"
            }
            _ if self.layout.rules() >= Rules::Third
                && (0.05..0.5).contains(&step)
                && DOUBTFUL_DURATION.contains(&duration) =>
            {
                "the time may be a slow device's seconds or a fast one's milliseconds; pass `Layout::time_unit = s` or ms"
            }
            _ => return None,
        })
    }

    fn error(&self, cause: &str) -> ReadError {
        ReadError::new(&self.path, None, cause)
    }

    fn error_at(&self, strokes: &[Range<usize>], cause: SampleError) -> ReadError {
        let index = cause
            .point()
            .and_then(|point| strokes.iter().cloned().flatten().nth(point));
        ReadError::new(&self.path, index.and_then(|index| self.lines[index]), cause)
    }
}

/// From the first time in the `strokes` to the last, in the file's own unit.
fn duration(points: &[Point], strokes: &[Range<usize>]) -> Option<f64> {
    let mut times = strokes
        .iter()
        .flat_map(|own| &points[own.clone()])
        .filter_map(|point| point.t);
    Some(times.next_back()? - times.next()?)
}

impl fmt::Debug for SampleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampleBuilder")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// A pen file's name and text, and how to read it.
pub(crate) type PenFile<'a> = (&'a Path, &'a [u8], &'a Layout);

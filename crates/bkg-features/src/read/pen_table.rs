//! Pen samples as tables with a row per point.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use zeroize::Zeroizing;

use super::{ReadError, Row, Table};
use crate::sample::push_wiping;
use crate::{PenSample, Point, SampleError};

/// Where a table keeps `stroke, x, y` and any of `t, pressure, azimuth, altitude`.
#[derive(Clone, Copy, Debug)]
pub struct PointColumns {
    stroke: usize,
    x: usize,
    y: usize,
    t: Option<usize>,
    pressure: Option<usize>,
    azimuth: Option<usize>,
    altitude: Option<usize>,
}

impl PointColumns {
    /// Finds the columns by name. `t` may also be called `time` or `timestamp`.
    ///
    /// # Errors
    ///
    /// If `stroke`, `x` or `y` is missing.
    pub fn find(table: &Table) -> Result<Self, ReadError> {
        Ok(Self {
            stroke: table.require("stroke")?,
            x: table.require("x")?,
            y: table.require("y")?,
            t: table
                .column("t")
                .or_else(|| table.headers().iter().position(|name| names_time(name))),
            pressure: table.column("pressure"),
            azimuth: table.column("azimuth"),
            altitude: table.column("altitude"),
        })
    }

    /// The number of the row's stroke.
    ///
    /// # Errors
    ///
    /// If the cell is not a whole number.
    pub fn stroke(&self, row: &Row) -> Result<i64, ReadError> {
        row.integer(self.stroke)
    }

    /// The row's point. An empty cell is an absent channel.
    ///
    /// # Errors
    ///
    /// If x or y is empty, or a cell is not a finite number.
    pub fn point(&self, row: &Row) -> Result<Point, ReadError> {
        let optional =
            |column: Option<usize>| column.map_or(Ok(None), |column| row.optional_number(column));
        Ok(Point {
            x: row.number(self.x)?,
            y: row.number(self.y)?,
            t: optional(self.t)?,
            pressure: optional(self.pressure)?,
            azimuth: optional(self.azimuth)?,
            altitude: optional(self.altitude)?,
        })
    }
}

/// Gathers one sample's rows into strokes, and remembers their lines for errors.
///
/// ```
/// use bkg_features::{PointColumns, SampleBuilder, Table};
///
/// let text = b"subject,stroke,x,y\nann,1,0,0\nann,1,5,5\nann,2,9,0\n";
/// let mut table = Table::from_bytes("pens.csv", text, &["subject"])?;
/// let columns = PointColumns::find(&table)?;
/// let mut builder = SampleBuilder::new(table.path());
/// while let Some(row) = table.next_row()? {
///     builder.push(&columns, &row)?;
/// }
/// assert_eq!(builder.finish()?.strokes().len(), 2);
/// # Ok::<(), bkg_features::ReadError>(())
/// ```
pub struct SampleBuilder {
    path: PathBuf,
    points: Zeroizing<Vec<Point>>,
    lines: Vec<Option<u64>>,
    /// The index of each stroke's first point.
    starts: Vec<usize>,
    hover_points: usize,
    stroke: Option<i64>,
    strokes_seen: HashSet<i64>,
}

impl SampleBuilder {
    /// An empty sample from the file at `path`.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            points: Zeroizing::default(),
            lines: Vec::new(),
            starts: Vec::new(),
            hover_points: 0,
            stroke: None,
            strokes_seen: HashSet::new(),
        }
    }

    /// Adds a row's point. A new stroke starts where the stroke number changes.
    ///
    /// # Errors
    ///
    /// If a cell is not a number, an earlier stroke resumes, or there are too many points.
    pub fn push(&mut self, columns: &PointColumns, row: &Row) -> Result<(), ReadError> {
        let stroke = columns.stroke(row)?;
        let starts_stroke = self.stroke.replace(stroke) != Some(stroke);
        if starts_stroke && !self.strokes_seen.insert(stroke) {
            let cause = format!(
                "stroke {stroke} resumes after another; rows must be in the order of writing"
            );
            return Err(row.error(columns.stroke, cause));
        }
        self.ink(columns.point(row)?, starts_stroke, Some(row.line()))
    }

    /// The sample, by the rules of [`PenSample::new`]. An error names the line at fault.
    ///
    /// # Errors
    ///
    /// If the points break one of those rules, or there are none.
    pub fn finish(self) -> Result<PenSample, ReadError> {
        let ends = self
            .starts
            .iter()
            .copied()
            .skip(1)
            .chain([self.points.len()]);
        let strokes = self
            .starts
            .iter()
            .zip(ends)
            .map(|(&start, end)| self.points[start..end].iter().copied());
        let sample = PenSample::new(strokes).map_err(|cause| {
            let line = cause.point().and_then(|point| *self.lines.get(point)?);
            ReadError::new(&self.path, line, cause)
        })?;
        Ok(sample.with_hover_points(self.hover_points))
    }

    pub(super) fn ink(
        &mut self,
        point: Point,
        starts_stroke: bool,
        line: Option<u64>,
    ) -> Result<(), ReadError> {
        self.check_room(line)?;
        if starts_stroke || self.starts.is_empty() {
            self.starts.push(self.points.len());
        }
        push_wiping(&mut self.points, point);
        self.lines.push(line);
        Ok(())
    }

    pub(super) fn hover(&mut self, line: Option<u64>) -> Result<(), ReadError> {
        self.check_room(line)?;
        self.hover_points += 1;
        Ok(())
    }

    fn check_room(&self, line: Option<u64>) -> Result<(), ReadError> {
        if self.points.len() + self.hover_points == PenSample::MAX_POINTS {
            return Err(ReadError::new(&self.path, line, SampleError::TooManyPoints));
        }
        Ok(())
    }
}

impl fmt::Debug for SampleBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SampleBuilder")
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}

/// Writes a sample as CSV, with strokes numbered from 1.
///
/// A nominal time is not written. Nor is the count of hover points, for which the format
/// has no place.
///
/// # Errors
///
/// If writing to `output` fails.
pub fn write_csv(sample: &PenSample, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::new(output);
    let timed = !sample.has_nominal_time();
    write!(output, "stroke,x,y")?;
    for name in timed
        .then_some("t")
        .into_iter()
        .chain(sample.channels().names())
    {
        write!(output, ",{name}")?;
    }
    for (stroke, points) in (1..).zip(sample.strokes()) {
        for point in points {
            write!(output, "\n{stroke},{},{}", point.x, point.y)?;
            let optional = [
                timed.then_some(point.t),
                point.pressure,
                point.azimuth,
                point.altitude,
            ];
            for value in optional.into_iter().flatten() {
                write!(output, ",{value}")?;
            }
        }
    }
    writeln!(output)?;
    output.flush()
}

pub(super) fn parse(path: &Path, text: &[u8]) -> Result<PenSample, ReadError> {
    let mut table = Table::from_bytes(path, text, &["stroke", "x", "y"])?;
    let columns = PointColumns::find(&table)?;
    // Without this check, a corpus in one table would pass for one long sample.
    let labels: Vec<usize> = ["subject", "semantic"]
        .iter()
        .filter_map(|name| table.column(name))
        .collect();
    let mut first: Option<Vec<String>> = None;
    let mut builder = SampleBuilder::new(path);
    while let Some(row) = table.next_row()? {
        let first =
            first.get_or_insert_with(|| labels.iter().map(|&c| row.text(c).to_owned()).collect());
        if let Some((&column, _)) = labels
            .iter()
            .zip(first)
            .find(|(c, label)| row.text(**c) != *label)
        {
            return Err(row.error(
                column,
                "the label changes, so this is a corpus and not one sample",
            ));
        }
        builder.push(&columns, &row)?;
    }
    builder.finish()
}

/// Whether a header is `t`, `time` or `timestamp`, perhaps with a unit, as in `Time (ms)`.
pub(super) fn names_time(header: &str) -> bool {
    let letters = header
        .to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "");
    let with_unit = |name: &&str| matches!(letters.strip_prefix(*name), Some("" | "s" | "ms"));
    ["t", "time", "timestamp"].iter().any(with_unit)
}

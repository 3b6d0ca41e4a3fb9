//! Pen samples as tables with a row per point.

use std::io::{self, BufWriter, Cursor, Write};

use zeroize::Zeroizing;

use crate::builder::{PenFile, TENTHS_IN_A_RADIAN};
use crate::look_alikes;
use crate::number::date_time;
use crate::role::bare_name;
use crate::tip::{Numbering, Tip};
use crate::{ReadError, Role, Row, SampleBuilder, Table, TimeUnit};
use bkg_features::reader::Rules;
use bkg_features::{PenSample, Point};

/// Where a table keeps `x` and `y`, and any of time, pressure, the pen's angles and its strokes.
#[derive(Clone, Copy, Debug)]
pub struct PointColumns {
    pub(crate) stroke: Option<usize>,
    /// A column that plays `event`, `down`, `up` or `status`.
    tip: Option<(Role, usize)>,
    pointer: Option<usize>,
    x: usize,
    y: usize,
    t: Option<usize>,
    pressure: Option<usize>,
    /// Azimuth and altitude, each with any unit that its name states, in tenths of a degree.
    angles: [Option<(usize, Option<f64>)>; 2],
    time_unit: Option<TimeUnit>,
    numbering: Option<Numbering>,
}

impl PointColumns {
    /// Finds the columns by their usual names, or as the table's layout states them.
    ///
    /// # Errors
    ///
    /// If `x` or `y` is missing, or it is in doubt which column plays a part.
    pub fn find(table: &Table) -> Result<Self, ReadError> {
        let unit = |column: usize| bare_name(&table.headers()[column]).1;
        let angle = |role| {
            let tenths = |column| match unit(column).as_deref() {
                Some("deg" | "degrees") => Some(10.0),
                Some("rad" | "radians") => Some(TENTHS_IN_A_RADIAN),
                _ => None,
            };
            Ok(table.playing(role)?.map(|column| (column, tenths(column))))
        };
        let (stroke, t) = (table.playing(Role::Stroke)?, table.playing(Role::Time)?);
        let is_third = table.layout().rules() >= Rules::Third;
        let (event, numbering) = is_third.then(|| event_column(table)).flatten().unzip();
        let mut tip = event.map(|column| (Role::Event, column));
        for role in [Role::Down, Role::Up]
            .into_iter()
            .chain(stroke.is_none().then_some(Role::Status))
        {
            tip = tip.or(table.playing(role)?.map(|column| (role, column)));
        }
        let columns = Self {
            stroke,
            tip,
            pointer: table
                .all_playing(Role::Pointer)
                .first()
                .copied()
                .filter(|_| is_third),
            x: table.require_playing(Role::X)?,
            y: table.require_playing(Role::Y)?,
            t,
            pressure: table.playing(Role::Pressure)?,
            angles: [angle(Role::Azimuth)?, angle(Role::Altitude)?],
            time_unit: table.layout().time_unit.or_else(|| unit(t?)?.parse().ok()),
            numbering: numbering.flatten(),
        };
        if let (Some(across), Some(down)) = (unit(columns.x), unit(columns.y))
            && across != down
        {
            return Err(table.header_error(format!(
                "x is in {across} and y in {down}; give both in one unit"
            )));
        }
        let missing = look_alikes::Missing {
            strokes: columns.stroke.is_none() && columns.tip.is_none(),
            pressure: columns.pressure.is_none(),
            time: columns.t.is_none() && table.layout().rate.is_none(),
        };
        missing
            .check(table, |column| columns.contains(column))
            .map(|()| columns)
    }

    /// Whether the column is one of these.
    pub fn contains(&self, column: usize) -> bool {
        let angles = self.angles.map(|angle| angle.map(|(column, _)| column));
        let tip = self.tip.map(|(_, column)| column);
        let used = [
            self.stroke,
            tip,
            self.pointer,
            Some(self.x),
            Some(self.y),
            self.t,
            self.pressure,
        ];
        used.iter().chain(&angles).any(|&own| own == Some(column))
    }

    /// The number of the row's stroke, or 0 if the table numbers none.
    ///
    /// # Errors
    ///
    /// If the cell is not a whole number.
    pub fn stroke(&self, row: &Row) -> Result<i64, ReadError> {
        self.stroke.map_or(Ok(0), |column| row.integer(column))
    }

    /// The row's point. An empty cell is an absent channel.
    ///
    /// # Errors
    ///
    /// If x or y is empty, or a cell is not a finite number.
    pub fn point(&self, row: &Row) -> Result<Point, ReadError> {
        let optional =
            |column: Option<usize>| column.map_or(Ok(None), |column| row.optional_number(column));
        let [azimuth, altitude] = self.angles.map(|angle| {
            let (column, unit) = angle.unzip();
            Ok(optional(column)?
                .zip(unit)
                .map(|(value, unit)| value * unit.unwrap_or(1.0)))
        });
        Ok(Point {
            x: row.number(self.x)?,
            y: row.number(self.y)?,
            t: optional(self.t).or_else(|error| {
                self.t
                    .and_then(|t| date_time(row.text(t)))
                    .map(Some)
                    .ok_or(error)
            })?,
            pressure: optional(self.pressure)?,
            azimuth: azimuth?,
            altitude: altitude?,
        })
    }

    pub(crate) fn tip(&self, row: &Row) -> Result<Tip, ReadError> {
        Ok(match self.tip {
            None if self.stroke.is_none() => Tip::Unstated,
            None => Tip::Down,
            Some((Role::Event, column)) => {
                let numbered = || self.numbering?.tip(row.integer(column).ok()?);
                match Tip::of_event(row.text(column)).or_else(numbered) {
                    // A finger that has left has no position.
                    Some(Tip::Lifts) if row.is_missing(self.x) => Tip::Up,
                    Some(tip) => tip,
                    None => {
                        return Err(row
                            .unexpected(column, "an event such as down, move or up")
                            .advising("If it marks none, leave it out with `Layout::ignore`"));
                    }
                }
            }
            Some((Role::Status, column)) => match row.integer(column) {
                // Bit 0 is the tip; higher bits are barrel buttons.
                Ok(bits @ 0..=255) if bits & 1 == 1 => Tip::Down,
                Ok(0..=255) => Tip::Clear,
                _ => return Err(row.unexpected(column, "button bits from 0 to 255")),
            },
            Some((role, column)) => {
                let by_flag = |flag: bool| {
                    if flag == (role == Role::Down) {
                        Tip::Down
                    } else {
                        Tip::Up
                    }
                };
                Tip::of_state(row.text(column)).map_or_else(|| row.flag(column).map(by_flag), Ok)?
            }
        })
    }

    /// The columns under the first rules, which know few names and read no unit.
    fn find_first(table: &Table) -> Result<Self, ReadError> {
        let named = |role| {
            table
                .headers()
                .iter()
                .position(|name| first_role(name) == Some(role))
        };
        let status = named(Role::Status).filter(|_| named(Role::Stroke).is_none());
        Ok(Self {
            stroke: status.map_or_else(|| table.require("stroke").map(Some), |_| Ok(None))?,
            tip: status.map(|column| (Role::Status, column)),
            x: table.require("x")?,
            y: table.require("y")?,
            t: table.column("t").or_else(|| named(Role::Time)),
            pressure: named(Role::Pressure),
            angles: [Role::Azimuth, Role::Altitude].map(|role| Some((named(role)?, None))),
            time_unit: table.layout().time_unit,
            pointer: None,
            numbering: None,
        })
    }
}

impl SampleBuilder {
    /// Adds a row's point.
    ///
    /// # Errors
    ///
    /// If a cell is not a number, an earlier stroke resumes, or there are too many points.
    pub fn push(&mut self, columns: &PointColumns, row: &Row) -> Result<(), ReadError> {
        self.layout.time_unit = columns.time_unit;
        self.have_angle_units = columns
            .angles
            .map(|angle| angle.is_some_and(|(_, unit)| unit.is_some()));
        let (mut tip, line) = (columns.tip(row)?, Some(row.line()));
        if tip == Tip::Aside {
            return Ok(());
        }
        if let Some(column) = columns.pointer {
            self.pointers
                .push((tip != Tip::Up).then(|| row.text(column)));
        }
        if tip == Tip::Up {
            return self.add(Point::default(), tip, line);
        }
        if let Some(column) = columns.stroke {
            let stroke = row.integer(column)?;
            if self.stroke.replace(stroke) != Some(stroke) {
                tip = Tip::StartsStroke;
                if !self.strokes_seen.insert(stroke) {
                    let cause = format!(
                        "stroke {stroke} resumes after another; rows must be in the order of writing"
                    );
                    return Err(row.error(column, cause));
                }
            }
        }
        self.add(columns.point(row)?, tip, line)
    }
}

/// The column that is stated to hold events, or else one of such words, or of numbers that run as events do
/// under a likely name.
fn event_column(table: &Table) -> Option<(usize, Option<Numbering>)> {
    let stated = table
        .layout()
        .header_of(Role::Event)
        .and_then(|name| table.column(name));
    let holds_events = |column: usize| {
        let (name, cells) = (
            table.headers()[column].to_lowercase(),
            table.first_cells(column),
        );
        let numbers: Option<Vec<i64>> = cells
            .clone()
            .map(|cell| cell.trim_end_matches(".0").parse().ok())
            .collect();
        let is_likely = ["event", "action", "phase", "type"]
            .iter()
            .any(|word| name.contains(word))
            && !table.starts_with_flags(column);
        let numbering = numbers
            .filter(|_| is_likely || stated.is_some())
            .and_then(|own| Numbering::of(&name, &own));
        let tips = cells.map(Tip::of_event);
        let has_words = tips.clone().any(|tip| tip == Some(Tip::Moves))
            && (is_likely || tips.clone().all(|tip| tip.is_some()));
        (stated.is_some() || has_words || numbering.is_some()).then_some((column, numbering))
    };
    let mut columns = (0..table.headers().len())
        .filter(|&column| stated.map_or(!table.is_ignored(column), |own| own == column));
    columns.find_map(holds_events)
}

/// The part that a header plays under the first rules.
pub(crate) fn first_role(header: &str) -> Option<Role> {
    let name = header.to_lowercase();
    let letters = name.replace(|c: char| !c.is_alphanumeric(), "");
    let is_time = |stem: &&str| matches!(letters.strip_prefix(*stem), Some("" | "s" | "ms"));
    match name.as_str() {
        _ if ["t", "time", "timestamp"].iter().any(is_time) => Some(Role::Time),
        "status" | "button" | "button_status" | "pen_status" => Some(Role::Status),
        "stroke" | "x" | "y" | "pressure" | "azimuth" | "altitude" => Role::named(&name),
        _ => None,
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

pub(crate) fn parse((path, text, layout): PenFile<'_>) -> Result<PenSample, ReadError> {
    // A file that was saved twice may have a second byte-order mark.
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let source = Cursor::new(Zeroizing::new(text.to_vec()));
    let mut table = Table::find_in(path, source, &["x", "y", "stroke"], layout)?;
    gather(&mut table, |_| Ok(()))?.finish()
}

/// The points of a table that holds one sample, each of whose rows passes `check`.
pub(crate) fn gather(
    table: &mut Table,
    mut check: impl FnMut(&Row) -> Result<(), ReadError>,
) -> Result<SampleBuilder, ReadError> {
    let rules = table.layout().rules();
    let columns = match rules {
        Rules::First => PointColumns::find_first(table)?,
        _ => PointColumns::find(table)?,
    };
    // Without this check, a corpus in one table would pass for one long sample.
    let is_label = |&column: &usize| {
        let name = &table.headers()[column];
        [Role::Subject, Role::Semantic]
            .iter()
            .any(|role| match rules {
                Rules::First => role.rank(name) == Some(0),
                _ => role.is_surely(name) && !columns.contains(column),
            })
    };
    let mut labels: Vec<usize> = (0..table.headers().len()).filter(is_label).collect();
    // `sample` may also count the points.
    let names_sample = |&column: &usize| {
        rules != Rules::First
            && table.first_cells(column).next() == table.first_cells(column).nth(1)
    };
    labels.extend(
        table
            .all_playing(Role::Sample)
            .into_iter()
            .filter(names_sample),
    );
    let mut first: Option<Vec<String>> = None;
    let mut builder = SampleBuilder::under(table.path(), table.layout());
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
        check(&row)?;
        builder.push(&columns, &row)?;
    }
    Ok(builder)
}

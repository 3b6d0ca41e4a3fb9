//! W3C Ink Markup Language.

mod context;
mod trace;
mod tree;

use std::ops::Range;

use context::{Context, Definitions, Role};
use trace::Decoder;
pub use tree::MAX_XML_DEPTH;
use tree::{Element, Fault};
use zeroize::Zeroizing;

use super::builder::PenFile;
use super::tip::Tip;
use super::{ReadError, SampleBuilder, TimeUnit};
use bkg_features::reader::{Rules, push_wiping, snap};
use bkg_features::{PenSample, Point, SampleError};

pub(super) fn parse((path, text, layout): PenFile<'_>) -> Result<PenSample, ReadError> {
    // Only annotations have reason to be anything but ASCII, so the encoding does not matter.
    let text = Zeroizing::new(String::from_utf8_lossy(text).into_owned());
    let page = Page::read(&text, layout.rate, layout.rules())
        .map_err(|fault| ReadError::new(path, Some(fault.line), fault.cause))?;
    let mut builder = SampleBuilder::under(path, layout);
    builder.have_angle_units = [true; 2];
    if page.is_spaced_evenly {
        builder.layout.time_unit = Some(TimeUnit::Milliseconds);
    }
    for stroke in &page.strokes {
        for index in stroke.points.clone() {
            let tip = if index == stroke.points.start {
                Tip::StartsStroke
            } else {
                Tip::Down
            };
            builder.add(page.points[index], tip, Some(stroke.line))?;
        }
    }
    Ok(builder.finish()?.with_hover_points(page.hover_points))
}

struct Stroke {
    /// Never empty.
    points: Range<usize>,
    line: u64,
    /// When its trace starts, if that has a `timeOffset`.
    offset: Option<f64>,
}

/// The ink of a document.
struct Page {
    rules: Rules,
    /// The rate that the user states.
    rate: Option<f64>,
    /// Whether some trace's times come from a rate or a duration, and not from a T channel.
    is_spaced_evenly: bool,
    /// When the next such trace starts, unless it says.
    next_time: f64,
    definitions: Definitions,
    /// The first trace's context, whose units of position are the sample's.
    first: Option<Context>,
    /// The first timestamp in use, from which the others count.
    epoch: Option<f64>,
    points: Zeroizing<Vec<Point>>,
    strokes: Vec<Stroke>,
    hover_points: usize,
}

impl Page {
    fn read(text: &str, rate: Option<f64>, rules: Rules) -> Result<Self, Fault> {
        let ink = tree::parse(text)?;
        let mut page = Self {
            rules,
            rate,
            is_spaced_evenly: false,
            next_time: 0.0,
            definitions: Definitions::new(&ink)?,
            first: None,
            epoch: None,
            points: Zeroizing::default(),
            strokes: Vec::new(),
            hover_points: 0,
        };
        page.group(&ink, Context::default())?;
        page.keep_shared_channels();
        page.sort_by_time()?;
        Ok(page)
    }

    /// Recurses no deeper than [`MAX_XML_DEPTH`].
    fn group(&mut self, group: &Element, mut current: Context) -> Result<(), Fault> {
        for child in &group.children {
            match child.name {
                "context" => current = self.definitions.context(child, &current)?,
                "traceFormat" => current.format = self.definitions.format(child)?,
                "timestamp" => drop(self.definitions.timestamp(child)?),
                "traceGroup" => self.group(child, self.definitions.context_of(child, &current)?)?,
                "trace" => self.trace(child, &self.definitions.context_of(child, &current)?)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn trace(&mut self, trace: &Element, context: &Context) -> Result<(), Fault> {
        let [x_gain, y_gain] = self.gains(context);
        let in_the_air = trace.attribute("type").as_deref() == Some("penUp");
        let mut in_stroke = matches!(
            trace.attribute("continuation").as_deref(),
            Some("middle" | "end")
        );
        let mut decoder = Decoder::new(&context.format);
        let mut origin = None;
        let texts = trace
            .text
            .split(',')
            .filter(|text| !text.trim_ascii().is_empty());
        let (offset, spacing) = self.spacing(trace, context, texts.clone().count())?;
        for (text, number) in texts.zip(0..) {
            if self.points.len() + self.hover_points == PenSample::MAX_POINTS {
                return Err(trace.fault(SampleError::TooManyPoints));
            }
            decoder.advance(text).map_err(|cause| trace.fault(cause))?;
            let counts = |role| {
                context
                    .format
                    .channel(role)
                    .and_then(|c| Some(decoder.value(c.index)? * c.scale))
            };
            let measured = |role| {
                Some(snap(
                    counts(role)? / context.resolution(role).unwrap_or(1.0),
                    1e6,
                ))
            };
            let time = measured(Role::Time);
            if let (None, Some(time)) = (origin, time) {
                origin = Some(self.origin(trace, context, time)?);
            }
            if in_the_air || counts(Role::Tip) == Some(0.0) {
                self.hover_points += 1;
                in_stroke = false;
                continue;
            }
            let (x, y) = counts(Role::X)
                .zip(counts(Role::Y))
                .ok_or_else(|| trace.fault("the trace format has no X and Y channels"))?;
            let even_time = spacing.map(|(start, step)| start + f64::from(number) * step);
            self.is_spaced_evenly |= time.is_none() && even_time.is_some();
            let point = Point {
                x: x * x_gain,
                y: y * y_gain,
                t: time
                    .zip(origin)
                    .map(|(time, origin)| origin + time)
                    .or(even_time),
                pressure: counts(Role::Pressure),
                azimuth: measured(Role::Azimuth),
                altitude: measured(Role::Altitude),
            };
            let index = self.points.len();
            push_wiping(&mut self.points, point);
            match self.strokes.last_mut().filter(|_| in_stroke) {
                Some(stroke) => stroke.points.end = index + 1,
                None => self.strokes.push(Stroke {
                    points: index..index + 1,
                    line: trace.line,
                    offset,
                }),
            }
            in_stroke = true;
        }
        Ok(())
    }

    /// What turns a trace's X and Y into the unit of the first trace's X. The first rules left each
    /// axis its own unit, and read only resolutions.
    fn gains(&mut self, context: &Context) -> [f64; 2] {
        let first = self.first.get_or_insert_with(|| context.clone());
        [Role::X, Role::Y].map(|axis| {
            let (unit, own) = match self.rules {
                Rules::First => (first.resolution(axis), context.resolution(axis)),
                _ => (
                    first
                        .counts_per_length(Role::X)
                        .or(first.counts_per_length(axis)),
                    context.counts_per_length(axis),
                ),
            };
            unit.zip(own).map_or(1.0, |(unit, own)| unit / own)
        })
    }

    /// The time that a trace's `timeOffset` names. Then, if a rate or a duration spaces its `count`
    /// points, the time of the first and the step.
    #[expect(clippy::type_complexity, reason = "it is described above")]
    fn spacing(
        &mut self,
        trace: &Element,
        context: &Context,
        count: usize,
    ) -> Result<(Option<f64>, Option<(f64, f64)>), Fault> {
        if self.rules == Rules::First {
            return Ok((None, None));
        }
        let base = self.since_epoch(context.timestamp);
        let is_first_at_timestamp = context.timestamp.is_some() && self.strokes.is_empty();
        let offset = trace
            .number("timeOffset")?
            .or(is_first_at_timestamp.then_some(0.0))
            .map(|offset| base + offset);
        let spread = trace
            .number("duration")?
            .map(|duration| duration / count.saturating_sub(1).max(1) as f64);
        let step = |rate: Option<f64>| rate.filter(|&rate| rate > 0.0).map(|rate| 1000.0 / rate);
        let spacing = step(context.rate())
            .or(spread)
            .or(step(self.rate))
            .map(|step| {
                let start = offset.unwrap_or(self.next_time.max(base));
                self.next_time = start + count as f64 * step;
                (start, step)
            });
        Ok((offset, spacing))
    }

    fn since_epoch(&mut self, timestamp: Option<f64>) -> f64 {
        timestamp.map_or(0.0, |time| time - *self.epoch.get_or_insert(time))
    }

    /// The time from which a trace's T channel counts, given its first value.
    fn origin(&mut self, trace: &Element, context: &Context, first: f64) -> Result<f64, Fault> {
        let named = context
            .format
            .channel(Role::Time)
            .and_then(|channel| channel.origin);
        let base = self.since_epoch(named.or(context.timestamp));
        let offset = trace.number("timeOffset")?.unwrap_or(0.0);
        // Some writers count T from the trace's start, and others include its offset.
        let includes_offset = named.is_some() || (first - offset).abs() < first.abs();
        Ok(if includes_offset { base } else { base + offset })
    }

    /// Drops a channel that some context lacks.
    fn keep_shared_channels(&mut self) {
        let channels: [fn(&mut Point) -> &mut Option<f64>; 4] = [
            |p| &mut p.t,
            |p| &mut p.pressure,
            |p| &mut p.azimuth,
            |p| &mut p.altitude,
        ];
        for channel in channels {
            if self.points.iter_mut().any(|point| channel(point).is_none()) {
                self.points
                    .iter_mut()
                    .for_each(|point| *channel(point) = None);
            }
        }
    }

    /// Office groups traces by the words that it recognised, not by when they were written.
    fn sort_by_time(&mut self) -> Result<(), Fault> {
        if self.strokes.iter().all(|stroke| stroke.offset.is_some()) {
            self.strokes
                .sort_by(|a, b| a.offset.unwrap_or(0.0).total_cmp(&b.offset.unwrap_or(0.0)));
        }
        let time = |index: usize| self.points[index].t.unwrap_or(0.0);
        let start = |s: &Stroke| time(s.points.start);
        let end = |s: &Stroke| time(s.points.end - 1);
        self.strokes.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let restarts = |pair: &&[Stroke]| {
            start(&pair[0]) == start(&pair[1]) && end(&pair[0]) > start(&pair[0])
        };
        match self.strokes.windows(2).find(restarts).filter(|_| self.rate.is_none()) {
            None => Ok(()),
            Some(pair) => Err(Fault {
                line: pair[1].line,
                cause: "two traces start at the same time; if T restarts in each trace, give each a timeOffset, or pass `Layout::rate = HZ`".into(),
            }),
        }
    }
}

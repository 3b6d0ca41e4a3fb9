//! W3C Ink Markup Language.

mod context;
mod trace;
mod tree;

use std::ops::Range;
use std::path::Path;

use context::{Context, Definitions, Role};
use trace::Decoder;
pub use tree::MAX_XML_DEPTH;
use tree::{Element, Fault};
use zeroize::Zeroizing;

use super::{ReadError, SampleBuilder};
use crate::sample::push_wiping;
use crate::statistics::snap;
use crate::{PenSample, Point, SampleError};

pub(super) fn parse(path: &Path, text: &[u8]) -> Result<PenSample, ReadError> {
    // Only annotations have reason to be anything but ASCII, so the encoding does not matter.
    let text = Zeroizing::new(String::from_utf8_lossy(text).into_owned());
    let page =
        Page::read(&text).map_err(|fault| ReadError::new(path, Some(fault.line), fault.cause))?;
    let mut builder = SampleBuilder::new(path);
    for stroke in &page.strokes {
        for index in stroke.points.clone() {
            builder.ink(
                page.points[index],
                index == stroke.points.start,
                Some(stroke.line),
            )?;
        }
    }
    Ok(builder.finish()?.with_hover_points(page.hover_points))
}

struct Stroke {
    /// Never empty.
    points: Range<usize>,
    line: u64,
}

/// The ink of a document.
struct Page {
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
    fn read(text: &str) -> Result<Self, Fault> {
        let ink = tree::parse(text)?;
        let mut page = Self {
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
        let first = self.first.get_or_insert_with(|| context.clone());
        let [x_gain, y_gain] = [Role::X, Role::Y].map(|role| {
            first
                .resolution(role)
                .zip(context.resolution(role))
                .map_or(1.0, |(first, own)| first / own)
        });
        let in_the_air = trace.attribute("type").as_deref() == Some("penUp");
        let mut in_stroke = matches!(
            trace.attribute("continuation").as_deref(),
            Some("middle" | "end")
        );
        let mut decoder = Decoder::new(&context.format);
        let mut origin = None;
        for text in trace
            .text
            .split(',')
            .filter(|text| !text.trim_ascii().is_empty())
        {
            if self.points.len() + self.hover_points == PenSample::MAX_POINTS {
                return Err(trace.fault(SampleError::TooManyPoints));
            }
            decoder.advance(text).map_err(|cause| trace.fault(cause))?;
            let counts = |role| {
                context
                    .format
                    .channel(role)
                    .map(|c| decoder.value(c.index) * c.scale)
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
            let point = Point {
                x: x * x_gain,
                y: y * y_gain,
                t: time.zip(origin).map(|(time, origin)| origin + time),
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
                }),
            }
            in_stroke = true;
        }
        Ok(())
    }

    /// The time from which a trace's T channel counts, given its first value.
    fn origin(&mut self, trace: &Element, context: &Context, first: f64) -> Result<f64, Fault> {
        let named = context
            .format
            .channel(Role::Time)
            .and_then(|channel| channel.origin);
        let base = named
            .or(context.timestamp)
            .map_or(0.0, |time| time - *self.epoch.get_or_insert(time));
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
        let time = |index: usize| self.points[index].t.unwrap_or(0.0);
        let (start, end) = (
            |s: &Stroke| time(s.points.start),
            |s: &Stroke| time(s.points.end - 1),
        );
        self.strokes.sort_by(|a, b| start(a).total_cmp(&start(b)));
        let restarts = |pair: &&[Stroke]| {
            start(&pair[0]) == start(&pair[1]) && end(&pair[0]) > start(&pair[0])
        };
        match self.strokes.windows(2).find(restarts) {
            None => Ok(()),
            Some(pair) => Err(Fault {
                line: pair[1].line,
                cause: "two traces start at the same time; if T restarts in each trace, give each a timeOffset".into(),
            }),
        }
    }
}

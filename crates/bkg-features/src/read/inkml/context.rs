//! Contexts: which channels a trace has, in which units, and where its clock starts.

use std::collections::HashMap;
use std::rc::Rc;
use std::time::UNIX_EPOCH;

use super::tree::{Element, Fault};
use crate::read::error::excerpt;

const MAX_CHANNELS: usize = 64;

/// The channels that a sample uses, in the order of [`Role`].
const ROLES: [&str; 7] = ["X", "Y", "T", "F", "OA", "OE", "S"];

#[derive(Clone, Copy)]
pub(super) enum Role {
    X,
    Y,
    Time,
    Pressure,
    Azimuth,
    Altitude,
    Tip,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Channel {
    /// Its place within a point.
    pub(super) index: usize,
    /// What turns a value into ms or tenths of a degree. Negative for a reversed axis.
    pub(super) scale: f64,
    /// The time in ms that `respectTo` names.
    pub(super) origin: Option<f64>,
}

/// The layout of a point.
pub(super) struct Format {
    /// How many values every point has. Intermittent ones may follow.
    pub(super) regular: usize,
    /// Every channel's value before a trace gives one.
    pub(super) defaults: Vec<f64>,
    channels: [Option<Channel>; ROLES.len()],
}

impl Format {
    pub(super) fn channel(&self, role: Role) -> Option<Channel> {
        self.channels[role as usize]
    }
}

/// Counts per unit for each role. Per centimetre for X and Y.
type Resolutions = [Option<f64>; ROLES.len()];

#[derive(Clone, Default)]
struct Source {
    format: Option<Rc<Format>>,
    resolutions: Resolutions,
}

#[derive(Clone)]
pub(super) struct Context {
    pub(super) format: Rc<Format>,
    /// The time in ms from which its traces' offsets count.
    pub(super) timestamp: Option<f64>,
    resolutions: Resolutions,
}

impl Context {
    pub(super) fn resolution(&self, role: Role) -> Option<f64> {
        self.resolutions[role as usize]
    }
}

impl Default for Context {
    /// InkML's default context has X and Y.
    fn default() -> Self {
        let channel = |index| {
            (index < 2).then_some(Channel {
                index,
                scale: 1.0,
                origin: None,
            })
        };
        let format = Format {
            regular: 2,
            defaults: vec![0.0; 2],
            channels: std::array::from_fn(channel),
        };
        Self {
            format: Rc::new(format),
            timestamp: None,
            resolutions: Resolutions::default(),
        }
    }
}

/// What has been defined so far, by id. A reference only looks back, so none can loop.
pub(super) struct Definitions {
    formats: HashMap<String, Rc<Format>>,
    sources: HashMap<String, Source>,
    timestamps: HashMap<String, f64>,
    contexts: HashMap<String, Context>,
}

impl Definitions {
    /// Reads the `definitions` elements of `ink`, each kind before those that refer to it.
    pub(super) fn new(ink: &Element) -> Result<Self, Fault> {
        let default = Context::default();
        let mut this = Self {
            formats: HashMap::from([("DefaultTraceFormat".into(), default.format.clone())]),
            sources: HashMap::new(),
            timestamps: HashMap::new(),
            contexts: HashMap::from([("DefaultContext".into(), default.clone())]),
        };
        let defined = |name| {
            ink.named("definitions")
                .flat_map(move |group| group.named(name))
        };
        defined("timestamp").try_for_each(|element| this.timestamp(element).map(drop))?;
        defined("traceFormat").try_for_each(|element| this.format(element).map(drop))?;
        defined("inkSource").try_for_each(|element| this.source(element).map(drop))?;
        defined("context").try_for_each(|element| this.context(element, &default).map(drop))?;
        Ok(this)
    }

    /// The context that the element's `contextRef` names, or else `inherited`.
    pub(super) fn context_of(
        &self,
        element: &Element,
        inherited: &Context,
    ) -> Result<Context, Fault> {
        Ok(follow(&self.contexts, element, "contextRef")?.unwrap_or_else(|| inherited.clone()))
    }

    /// Reads a `context`. Its children override its references, and those what it inherits.
    pub(super) fn context(
        &mut self,
        element: &Element,
        inherited: &Context,
    ) -> Result<Context, Fault> {
        let mut context = self.context_of(element, inherited)?;
        let timestamp = match element.named("timestamp").next() {
            Some(child) => Some(self.timestamp(child)?),
            None => follow(&self.timestamps, element, "timestampRef")?,
        };
        let source = match element.named("inkSource").next() {
            Some(child) => Some(self.source(child)?),
            None => follow(&self.sources, element, "inkSourceRef")?,
        };
        let format = match element.named("traceFormat").next() {
            Some(child) => Some(self.format(child)?),
            None => follow(&self.formats, element, "traceFormatRef")?,
        };
        context.timestamp = timestamp.or(context.timestamp);
        context.resolutions = source
            .as_ref()
            .map_or(context.resolutions, |source| source.resolutions);
        context.format = format
            .or(source.and_then(|source| source.format))
            .unwrap_or(context.format);
        Ok(define(&mut self.contexts, element, context))
    }

    pub(super) fn format(&mut self, element: &Element) -> Result<Rc<Format>, Fault> {
        let within = |name| element.named(name).flat_map(|group| group.named("channel"));
        let regular = || element.named("channel").chain(within("regularChannels"));
        let mut format = Format {
            regular: regular().count(),
            defaults: Vec::new(),
            channels: Default::default(),
        };
        for (index, channel) in regular().chain(within("intermittentChannels")).enumerate() {
            if index == MAX_CHANNELS {
                return Err(channel.fault("the trace format is over the limit of 64 channels"));
            }
            let default = channel.attribute("default").unwrap_or_default();
            format
                .defaults
                .push(default.parse().unwrap_or(f64::from(default == "T")));
            if let Some(role) = role_named(channel, "name") {
                let origin = follow(&self.timestamps, channel, "respectTo")?;
                format.channels[role] = Some(Channel {
                    index,
                    scale: scale(channel, ROLES[role])?,
                    origin,
                });
            }
        }
        Ok(define(&mut self.formats, element, Rc::new(format)))
    }

    /// Reads a `timestamp` as ms since 1970.
    pub(super) fn timestamp(&mut self, element: &Element) -> Result<f64, Fault> {
        let base = match (element.number("time")?, element.attribute("timeString")) {
            (Some(time), _) => time,
            (None, Some(text)) => date_time(&text).ok_or_else(|| {
                element.fault(format!(
                    "timeString {} is not a date and time",
                    excerpt(&text)
                ))
            })?,
            (None, None) => follow(&self.timestamps, element, "timestampRef")?.unwrap_or(0.0),
        };
        let time = base + element.number("timeOffset")?.unwrap_or(0.0);
        Ok(define(&mut self.timestamps, element, time))
    }

    fn source(&mut self, element: &Element) -> Result<Source, Fault> {
        let format = element
            .named("traceFormat")
            .next()
            .map(|child| self.format(child))
            .transpose()?;
        let mut source = Source {
            format,
            ..Source::default()
        };
        for property in element
            .named("channelProperties")
            .flat_map(|group| group.named("channelProperty"))
        {
            if let Some(role) = role_named(property, "channel")
                && property.attribute("name").as_deref() == Some("resolution")
            {
                let centimetres = match property.attribute("units").as_deref() {
                    Some("1/m") => 100.0,
                    Some("1/in") => 2.54,
                    Some("1/mm") => 0.1,
                    Some("1/himetric") => 0.001,
                    _ => 1.0,
                };
                // Office writes 0 for a resolution that it does not know.
                let value = property.number("value")?.filter(|&value| value > 0.0);
                source.resolutions[role] = value.map(|value| value / centimetres);
            }
        }
        Ok(define(&mut self.sources, element, source))
    }
}

fn define<T: Clone>(table: &mut HashMap<String, T>, element: &Element, value: T) -> T {
    if let Some(id) = element.attribute("id") {
        table.insert(id, value.clone());
    }
    value
}

fn follow<T: Clone>(
    table: &HashMap<String, T>,
    element: &Element,
    attribute: &str,
) -> Result<Option<T>, Fault> {
    let look_up = |reference: String| {
        let found = table.get(reference.trim_start_matches('#')).cloned();
        found.ok_or_else(|| {
            element.fault(format!(
                "{attribute} {} names nothing defined earlier in this file",
                excerpt(&reference)
            ))
        })
    };
    element
        .attribute(attribute)
        .filter(|reference| !reference.is_empty())
        .map(look_up)
        .transpose()
}

fn role_named(element: &Element, attribute: &str) -> Option<usize> {
    let name = element.attribute(attribute)?;
    ROLES
        .iter()
        .position(|role| role.eq_ignore_ascii_case(&name))
}

fn scale(channel: &Element, role: &str) -> Result<f64, Fault> {
    match (role, channel.attribute("units").as_deref().unwrap_or("dev")) {
        ("X" | "Y", _) if channel.attribute("orientation").as_deref() == Some("-ve") => Ok(-1.0),
        ("T", "s") => Ok(1000.0),
        ("OA" | "OE", "deg" | "dev") => Ok(10.0),
        ("OA" | "OE", "rad") => Ok(1800.0 / std::f64::consts::PI),
        ("T", "ms" | "dev") | ("X" | "Y" | "F" | "S", _) => Ok(1.0),
        (_, units) => Err(channel.fault(format!(
            "channel {role} has the unknown unit {}",
            excerpt(units)
        ))),
    }
}

/// Milliseconds since 1970. A zone is ignored, as one sample is written in one zone.
fn date_time(text: &str) -> Option<f64> {
    let zone = text
        .char_indices()
        .skip("2000-01-01T".len())
        .find(|(_, c)| matches!(c, '+' | '-'));
    let local = zone.map_or(text, |(start, _)| &text[..start]);
    let time = humantime::parse_rfc3339_weak(local).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_micros() as f64 / 1000.0)
}

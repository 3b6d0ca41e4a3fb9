//! Contexts: which channels a trace has, in which units, and where its clock starts.

use std::collections::HashMap;
use std::rc::Rc;

use super::tree::{Element, Fault};
use crate::error::quoted_name;
use crate::number::date_time;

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
    /// For X and Y, its unit in centimetres.
    centimetres: Option<f64>,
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

/// What an ink source says of its device.
#[derive(Clone, Copy, Default)]
struct Device {
    /// For each role, its counts per unit, and that unit in centimetres if it is a length.
    resolutions: [Option<(f64, Option<f64>)>; ROLES.len()],
    /// Points a second, if they are evenly spaced.
    rate: Option<f64>,
}

#[derive(Clone, Default)]
struct Source {
    format: Option<Rc<Format>>,
    device: Device,
}

#[derive(Clone)]
pub(super) struct Context {
    pub(super) format: Rc<Format>,
    /// The time in ms from which its traces' offsets count.
    pub(super) timestamp: Option<f64>,
    device: Device,
}

impl Context {
    pub(super) fn resolution(&self, role: Role) -> Option<f64> {
        let (counts, centimetres) = self.device.resolutions[role as usize]?;
        Some(counts / centimetres.unwrap_or(1.0))
    }

    /// An axis's counts per centimetre, from its resolution and its channel's unit. Either may be absent.
    pub(super) fn counts_per_length(&self, axis: Role) -> Option<f64> {
        let unit = self.format.channel(axis)?.centimetres;
        match self.device.resolutions[axis as usize] {
            Some((counts, own)) => Some(counts / own.or(unit).unwrap_or(1.0)),
            None => unit.map(f64::recip),
        }
    }

    pub(super) fn rate(&self) -> Option<f64> {
        self.device.rate
    }
}

impl Default for Context {
    /// InkML's default context has X and Y.
    fn default() -> Self {
        let channel = |index| {
            (index < 2).then_some(Channel {
                index,
                scale: 1.0,
                ..Channel::default()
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
            device: Device::default(),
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
        context.device = source
            .as_ref()
            .map_or(context.device, |source| source.device);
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
                    centimetres: channel
                        .attribute("units")
                        .and_then(|unit| centimetres(&unit)),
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
                    quoted_name(&text)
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
                let unit = property.attribute("units");
                let unit = unit.and_then(|per| centimetres(per.strip_prefix("1/")?));
                // Office writes 0 for a resolution that it does not know.
                let value = property.number("value")?.filter(|&value| value > 0.0);
                source.device.resolutions[role] = value.map(|value| (value, unit));
            }
        }
        let even = element
            .named("sampleRate")
            .find(|rate| rate.attribute("uniform").as_deref() != Some("false"));
        let rate = even.and_then(|rate| rate.attribute("value")?.parse().ok());
        source.device.rate = rate.filter(|rate: &f64| rate.is_finite() && *rate > 0.0);
        Ok(define(&mut self.sources, element, source))
    }
}

fn centimetres(unit: &str) -> Option<f64> {
    Some(match unit {
        "m" => 100.0,
        "in" => 2.54,
        "cm" => 1.0,
        "pc" => 2.54 / 6.0,
        "mm" => 0.1,
        "pt" => 2.54 / 72.0,
        "himetric" => 0.001,
        _ => return None,
    })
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
                quoted_name(&reference)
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
        ("T", "us") => Ok(0.001),
        ("OA" | "OE", "deg" | "dev") => Ok(10.0),
        ("OA" | "OE", "rad") => Ok(1800.0 / std::f64::consts::PI),
        ("T", "ms" | "dev") | ("X" | "Y" | "F" | "S", _) => Ok(1.0),
        (_, units) => Err(channel.fault(format!(
            "channel {role} has the unknown unit {}",
            quoted_name(units)
        ))),
    }
}

//! What `toData()` of the signature_pad browser library gives, as JSON.
//!
//! Version 2 has an array of points for each stroke. From version 3 a stroke is an object
//! with `points`, and from version 4 a point has `pressure`.

use std::fmt;
use std::path::Path;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{ReadError, SampleBuilder};
use crate::{Channels, PenSample, Point};

pub(super) fn parse(path: &Path, text: &[u8]) -> Result<PenSample, ReadError> {
    let mut pad = Pad {
        builder: SampleBuilder::new(path),
        senses_pressure: false,
    };
    let mut json = serde_json::Deserializer::from_slice(text);
    let parsed = json
        .deserialize_seq(Part(Level::Strokes, &mut pad))
        .and_then(|()| json.end());
    parsed.map_err(|cause| ReadError::new(path, None, cause))?;
    let channels = if pad.senses_pressure {
        Channels::PRESSURE
    } else {
        Channels::NONE
    };
    Ok(pad.builder.finish()?.with_channels(channels))
}

struct Pad {
    builder: SampleBuilder,
    /// Without a sensor, browsers report 0.5 while a button is down, and otherwise 0.
    senses_pressure: bool,
}

#[derive(Deserialize)]
#[serde(expecting = "a point with `x`, `y` and `time`")]
struct PadPoint {
    x: f64,
    y: f64,
    time: Option<f64>,
    pressure: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Level {
    Strokes,
    Stroke,
    Points,
}

/// Feeds points to the builder as they are parsed, so that its limit bounds memory.
struct Part<'a>(Level, &'a mut Pad);

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        if self.0 == Level::Stroke {
            json.deserialize_any(self)
        } else {
            json.deserialize_seq(self)
        }
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Level::Strokes => "the array of strokes from signature_pad's toData()",
            Level::Stroke => "a stroke: an object with `points`, or an array of points",
            Level::Points => "an array of points",
        })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(level, pad) = self;
        if level == Level::Strokes {
            while items.next_element_seed(Part(Level::Stroke, pad))?.is_some() {}
            return Ok(());
        }
        let mut first = true;
        while let Some(PadPoint {
            x,
            y,
            time,
            pressure,
        }) = items.next_element()?
        {
            pad.senses_pressure |= pressure.is_some_and(|p| p != 0.0 && p != 0.5);
            let point = Point {
                x,
                y,
                t: time,
                pressure,
                ..Point::default()
            };
            let pushed = pad.builder.ink(point, std::mem::take(&mut first), None);
            pushed.map_err(|error| de::Error::custom(error.cause()))?;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let mut has_points = false;
        while let Some(key) = fields.next_key::<String>()? {
            if key != "points" {
                fields.next_value::<IgnoredAny>()?;
            } else if std::mem::replace(&mut has_points, true) {
                return Err(de::Error::duplicate_field("points"));
            } else {
                fields.next_value_seed(Part(Level::Points, self.1))?;
            }
        }
        if has_points {
            Ok(())
        } else {
            Err(de::Error::missing_field("points"))
        }
    }
}

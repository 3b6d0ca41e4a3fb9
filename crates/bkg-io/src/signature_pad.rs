//! What `toData()` of the signature_pad browser library gives, as JSON.
//!
//! Version 2 has an array of points for each stroke. From version 3 a stroke is an object
//! with `points`, and from version 4 a point has `pressure`.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use zeroize::Zeroizing;

use crate::builder::PenFile;
use crate::builder::Tip;
use crate::{ReadError, SampleBuilder};
use bkg_features::reader::Rules;
use bkg_features::{Channels, PenSample, Point};

pub(crate) fn parse((path, text, layout, rules): PenFile<'_>) -> Result<PenSample, ReadError> {
    // What was stored as a string and then stringified again.
    let inner = serde_json::from_slice(text).map(Zeroizing::<String>::new);
    let text = inner.as_ref().map_or(text, |inner| inner.as_bytes());
    let mut pad = Pad {
        builder: SampleBuilder::under(path, layout, rules),
        rules,
    };
    let mut json = serde_json::Deserializer::from_slice(text);
    let parsed = json
        .deserialize_seq(Part(Level::Strokes, &mut pad))
        .and_then(|()| json.end());
    parsed.map_err(|cause| ReadError::new(path, None, without_data(&cause)))?;
    // Without a sensor, browsers report 0.5 while a button is down, and otherwise 0.
    let mut pressures = pad.builder.points.iter().filter_map(|point| point.pressure);
    let channels = match pressures.any(|pressure| pressure != 0.0 && pressure != 0.5) {
        true => Channels::PRESSURE,
        false => Channels::NONE,
    };
    Ok(pad.builder.finish()?.with_channels(channels))
}

/// serde quotes a value of the wrong type in full, and that may be the whole signature.
fn without_data(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.rsplit_once(", expected ") {
        Some((_, expected)) => format!("expected {}", expected.replace("f64", "a number")),
        None => message,
    }
}

struct Pad {
    builder: SampleBuilder,
    rules: Rules,
}

impl Pad {
    /// Version 2 ends a stroke, which starts at `start`, by repeating one of its last three points.
    fn drop_repeated_point(&mut self, start: usize) {
        if let [before @ .., last] = &self.builder.points[start..]
            && last.t.is_some()
            && before.iter().rev().take(3).any(|point| point == last)
        {
            self.builder.truncate(start + before.len());
        }
    }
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
        let start = pad.builder.points.len();
        while let Some(PadPoint {
            x,
            y,
            time,
            pressure,
        }) = items.next_element()?
        {
            let point = Point {
                x,
                y,
                t: time,
                pressure,
                ..Point::default()
            };
            let tip = if pad.builder.points.len() == start {
                Tip::StartsStroke
            } else {
                Tip::Down
            };
            let added = pad.builder.add(point, tip, None);
            added.map_err(|error| de::Error::custom(error.cause()))?;
        }
        if level == Level::Stroke && pad.rules != Rules::First {
            pad.drop_repeated_point(start);
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        let (start, mut has_points, mut erases) = (self.1.builder.points.len(), false, false);
        while let Some(key) = fields.next_key::<String>()? {
            if key == "compositeOperation" && self.1.rules != Rules::First {
                erases = fields
                    .next_value::<Option<String>>()?
                    .is_some_and(|mode| mode == "destination-out");
            } else if key != "points" {
                fields.next_value::<IgnoredAny>()?;
            } else if std::mem::replace(&mut has_points, true) {
                return Err(de::Error::duplicate_field("points"));
            } else {
                fields.next_value_seed(Part(Level::Points, self.1))?;
            }
        }
        if erases {
            self.1.builder.truncate(start);
        }
        if has_points {
            Ok(())
        } else {
            Err(de::Error::missing_field("points"))
        }
    }
}

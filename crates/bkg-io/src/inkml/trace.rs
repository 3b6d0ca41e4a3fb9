//! The text of a trace: points split by commas, with values given outright or as differences.

use super::context::Format;
use crate::error::excerpt;

/// The state of each channel along one trace.
pub(super) struct Decoder {
    regular: usize,
    /// How many of the regular channels the first point gave. Some writers never fill the last ones.
    filled: Option<usize>,
    channels: Vec<State>,
}

impl Decoder {
    pub(super) fn new(format: &Format) -> Self {
        let channels = format.defaults.iter().map(|&value| State {
            value,
            ..State::default()
        });
        Self {
            regular: format.regular,
            filled: None,
            channels: channels.collect(),
        }
    }

    /// Takes in one point. Intermittent channels that it leaves out keep their values.
    pub(super) fn advance(&mut self, point: &str) -> Result<(), String> {
        let (mut rest, mut count) = (point.trim_ascii(), 0);
        while !rest.is_empty() && count < self.channels.len() {
            let intermittent = count >= self.regular;
            rest = self.channels[count]
                .advance(rest, intermittent)?
                .trim_ascii_start();
            count += 1;
        }
        let given = count.min(self.regular);
        if given != *self.filled.get_or_insert(given)
            || count < 2.min(self.regular)
            || !rest.is_empty()
        {
            let (expected, found) = (self.regular, excerpt(point.trim_ascii()));
            return Err(format!(
                "the trace format has {expected} channels, which does not fit the point {found}"
            ));
        }
        Ok(())
    }

    pub(super) fn value(&self, channel: usize) -> Option<f64> {
        let is_filled = self.filled == Some(self.regular) || Some(channel) < self.filled;
        is_filled.then(|| self.channels[channel].value)
    }
}

/// A prefix sets the coding of its channel until the next prefix.
#[derive(Clone, Copy, Default, PartialEq)]
enum Coding {
    /// `!`
    #[default]
    Explicit,
    /// `'`
    Difference,
    /// `"`
    SecondDifference,
}

#[derive(Default)]
struct State {
    coding: Coding,
    started: bool,
    value: f64,
    velocity: f64,
    acceleration: f64,
}

impl State {
    /// Takes one value from the start of `text`, and returns the rest.
    fn advance<'a>(&mut self, text: &'a str, intermittent: bool) -> Result<&'a str, String> {
        let prefixes = [
            ('!', Coding::Explicit),
            ('\'', Coding::Difference),
            ('"', Coding::SecondDifference),
        ];
        let prefixed = prefixes
            .into_iter()
            .find_map(|(prefix, coding)| Some((text.strip_prefix(prefix)?, coding)));
        let (body, coding) = prefixed.unwrap_or((text, self.coding));
        let body = body.trim_ascii_start();
        if coding != Coding::Explicit && !self.started {
            return Err("a trace must start with explicit values, not differences".into());
        }
        let (given, length) = match body.bytes().next() {
            Some(b'*') => (None, 1),
            Some(b'?') if intermittent => (None, 1),
            Some(b'T') => (Some(1.0), 1),
            Some(b'F') => (Some(0.0), 1),
            _ => number(body)
                .map(|(value, length)| (Some(value), length))
                .ok_or_else(|| {
                    format!("expected a number in the trace, found {}", excerpt(text))
                })?,
        };
        // A wildcard repeats the last value, velocity or acceleration, whichever is coded.
        let (value, velocity) = match coding {
            Coding::Explicit => {
                let value = given.unwrap_or(self.value);
                (
                    value,
                    if self.started {
                        value - self.value
                    } else {
                        0.0
                    },
                )
            }
            Coding::Difference => {
                let velocity = given.unwrap_or(self.velocity);
                (self.value + velocity, velocity)
            }
            Coding::SecondDifference => {
                let velocity = self.velocity + given.unwrap_or(self.acceleration);
                (self.value + velocity, velocity)
            }
        };
        *self = Self {
            coding,
            started: true,
            value,
            velocity,
            acceleration: velocity - self.velocity,
        };
        Ok(&body[length..])
    }
}

/// The longest number at the start of `text`, and its length. `3-5` and `.5.5` are two each.
fn number(text: &str) -> Option<(f64, usize)> {
    let bytes = text.as_bytes();
    let skip = |from: usize, set: &[u8]| {
        from + usize::from(bytes.get(from).is_some_and(|b| set.contains(b)))
    };
    let run = |from: usize, test: fn(&u8) -> bool| {
        from + bytes[from..].iter().take_while(|b| test(b)).count()
    };
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    let start = run(skip(0, b"+-"), u8::is_ascii_whitespace);
    if bytes.get(start) == Some(&b'#') {
        let end = run(start + 1, u8::is_ascii_hexdigit);
        return Some((
            sign * u64::from_str_radix(&text[start + 1..end], 16).ok()? as f64,
            end,
        ));
    }
    let mut end = run(
        skip(run(start, u8::is_ascii_digit), b"."),
        u8::is_ascii_digit,
    );
    if skip(end, b"eE") > end {
        end = run(skip(end + 1, b"+-"), u8::is_ascii_digit);
    }
    Some((sign * text[start..end].parse::<f64>().ok()?, end))
}

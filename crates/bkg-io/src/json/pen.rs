//! Handwriting as JSON: strokes of points, or of a list for each channel, perhaps inside an object.

use std::borrow::Cow;

use bkg_features::reader::Rules;
use bkg_features::{Channels, PenSample};
use zeroize::Zeroizing;

use super::{Json, MAX_DEPTH, Members, Rows, without_nan};
use crate::builder::PenFile;
use crate::pen_table::gather;
use crate::role::{bare_name, lists};
use crate::{Columns, Layout, ReadError, Role};

const EXPECTED: &str = "expected strokes of points with `x` and `y`, as signature_pad's toData() gives them, or strokes with a list for each of x, y and t";
/// The only keys before the third rules.
const PAD_KEYS: [&str; 4] = ["x", "y", "time", "pressure"];
const MAX_KEYS: usize = 256;
const WRAPPERS: &str = "points strokes paths lines drawing ink traces data";

pub(crate) fn parse((path, text, layout): PenFile<'_>) -> Result<PenSample, ReadError> {
    // What was stored as a string and then stringified again.
    let inner = serde_json::from_slice(text).map(Zeroizing::<String>::new);
    let text = &without_nan(Zeroizing::new(
        inner.as_ref().map_or(text, |inner| inner.as_bytes()).into(),
    ));
    let mut layout = layout.clone();
    if layout.rules() < Rules::Third {
        layout.columns = Columns::Unstated;
        layout.ignore.clear();
    }
    let mut ink = Ink {
        layout: &layout,
        rows: Rows::default(),
        stroke: None,
        is_assumed: false,
    };
    ink.read(text)
        .map_err(|cause| ReadError::new(path, None, cause))?;
    let sample = || {
        let builder = gather(&mut ink.rows.into_table(path, &layout)?, |_| Ok(()))?;
        // Without a sensor, browsers report 0.5 while a button is down, and otherwise 0.
        let mut pressures = builder.points.iter().filter_map(|point| point.pressure);
        let pressure = pressures.any(|pressure| pressure != 0.0 && pressure != 0.5);
        Ok(builder.finish()?.with_channels(Channels {
            pressure,
            ..Channels::ALL
        }))
    };
    let advice = "If a point's values are not x, y, t and pressure in that order, name them, as in `Layout::columns = x,y,pressure`";
    sample().map_err(|error: ReadError| {
        if ink.is_assumed {
            error.advising(advice)
        } else {
            error
        }
        .counting("point")
    })
}

struct Ink<'a> {
    layout: &'a Layout,
    rows: Rows,
    /// The number of the stroke that is being read, if the file has strokes.
    stroke: Option<usize>,
    /// Whether values with no keys were taken to be in the usual order.
    is_assumed: bool,
}

impl Ink<'_> {
    fn read(&mut self, text: &[u8]) -> Result<(), String> {
        let mut items = Json::all_in(text)?;
        let is_pad = matches!(items[..], [whole] if whole.is_list());
        if let [whole] = items[..] {
            let whole = unwrapped(whole)?;
            items = if whole.is_list() {
                whole.items()?
            } else {
                vec![whole]
            };
        }
        let has_strokes = !items.first().map_or(Ok(false), |&first| is_point(first))?;
        if self.is_strict() && !(is_pad && has_strokes) {
            return Err(EXPECTED.into());
        }
        match has_strokes {
            true => self.strokes(&items)?,
            // A null may part the strokes.
            false if items.iter().any(|item| item.0 == "null") => {
                for (points, number) in items.split(|item| item.0 == "null").zip(0..) {
                    self.stroke = Some(number);
                    self.points(points, false)?;
                }
            }
            false => self.points(&items, false)?,
        }
        if self.rows.ends.is_empty() {
            Err("the sample has no ink points".into())
        } else {
            Ok(())
        }
    }

    /// Whether only signature_pad's own form is known.
    fn is_strict(&self) -> bool {
        self.layout.rules() < Rules::Third
    }

    fn strokes(&mut self, strokes: &[Json<'_>]) -> Result<(), String> {
        // Quick Draw's stroke is a list for each channel. Some such list is longer than a point can be.
        let (mut are_few, mut has_long) = (!self.is_strict(), false);
        for stroke in strokes.iter().filter(|stroke| stroke.is_nested()) {
            let lists = if are_few { stroke.items()? } else { break };
            are_few = (2..=4).contains(&lists.len()) && lists[0].is_list();
            has_long |= lists[0].items()?.len() > 4;
        }
        for (number, &stroke) in strokes.iter().enumerate() {
            self.stroke = Some(number);
            let members = stroke.members()?;
            let member = |key| members.iter().find(|own| own.0 == key).map(|own| own.1);
            let erases = member("compositeOperation")
                .is_some_and(|mode| mode.cell() == "destination-out")
                || !self.is_strict() && member("drawMode").is_some_and(|mode| mode.0 == "false");
            match member("points") {
                _ if erases && self.layout.rules() != Rules::First => {}
                Some(points) if points.is_list() => self.points(&points.items()?, false)?,
                _ if stroke.is_list() && are_few && has_long => {
                    let named = self.in_order(members)?;
                    self.channels(named)?
                }
                _ if stroke.is_list() => self.points(&stroke.items()?, true)?,
                _ if self.is_strict() => return Err(EXPECTED.into()),
                _ => match unwrapped(stroke)? {
                    points if points.is_list() => self.points(&points.items()?, false)?,
                    channels => self.channels(channels.members()?)?,
                },
            }
        }
        Ok(())
    }

    /// Version 2 of signature_pad, whose stroke `is_bare`, ends it by repeating one of its last three points.
    fn points(&mut self, mut points: &[Json<'_>], is_bare: bool) -> Result<(), String> {
        let values = |point: &Json<'_>| {
            let members = point.members().unwrap_or_default();
            PAD_KEYS.map(|key| {
                members
                    .iter()
                    .find(|own| own.0 == key)?
                    .1
                    .0
                    .parse::<f64>()
                    .ok()
            })
        };
        if let [before @ .., last] = points
            && let last @ [_, _, Some(_), _] = values(last)
            && is_bare
            && self.layout.rules() != Rules::First
            && before
                .iter()
                .rev()
                .take(3)
                .any(|point| values(point) == last)
        {
            points = before;
        }
        for &point in points {
            let members = match point {
                _ if point.is_object() => flattened(point)?,
                _ if point.is_list() => self.in_order(point.members()?)?,
                _ => return Err(EXPECTED.into()),
            };
            self.push(members.iter().map(|(key, value)| (key.as_str(), *value)))?;
        }
        Ok(())
    }

    /// A stroke with a list for each channel.
    fn channels(&mut self, members: Members<'_>) -> Result<(), String> {
        let lists = members
            .iter()
            .filter(|(_, list)| list.is_list() && !list.is_nested());
        let lists = lists.map(|(key, list)| Ok((key.as_str(), list.items()?)));
        let mut lists = lists.collect::<Result<Vec<_>, String>>()?;
        let len = lists
            .iter()
            .map(|(_, list)| list.len())
            .max()
            .ok_or(EXPECTED)?;
        // A colour may be a list too. A channel that is short leaves empty cells, which are reported.
        lists.retain(|(key, list)| list.len() == len || Role::named(key).is_some());
        (0..len).try_for_each(|point| {
            self.push(
                lists
                    .iter()
                    .filter_map(|(key, list)| Some((*key, *list.get(point)?))),
            )
        })
    }

    /// Names values that have no keys.
    fn in_order<'a>(&mut self, values: Members<'a>) -> Result<Members<'a>, String> {
        let names = match &self.layout.columns {
            Columns::InOrder(names) => names.clone(),
            // With no strokes, a fourth number may as well count them.
            _ => ["x", "y", "t", "pressure"][..3 + usize::from(self.stroke.is_some())]
                .iter()
                .map(|&name| name.into())
                .collect(),
        };
        self.is_assumed = self.layout.columns == Columns::Unstated;
        if values.len() > names.len() {
            return Err(format!(
                "name the {} values of each point, as in `Layout::columns = x,y,t,pressure,_`",
                values.len()
            ));
        }
        let named = names
            .into_iter()
            .zip(values)
            .map(|(name, (_, value))| (name, value));
        Ok(named.filter(|(name, _)| name != "_").collect())
    }

    fn push<'a>(&mut self, point: impl Iterator<Item = (&'a str, Json<'a>)>) -> Result<(), String> {
        let (is_strict, number) = (self.is_strict(), self.stroke);
        let is_kept = |key: &str| match is_strict {
            true => PAD_KEYS.contains(&key),
            false => number.is_none() || !key.eq_ignore_ascii_case("stroke"),
        };
        let cells = point
            .filter(|(key, _)| is_kept(key))
            .map(|(key, value)| (key, value.cell()));
        let stroke = number.map(|number| ("stroke", Cow::Owned(number.to_string())));
        self.rows.push(cells.chain(stroke))?;
        if self.rows.names.len() > MAX_KEYS {
            Err("the points are over the limit of 256 keys".into())
        } else {
            Ok(())
        }
    }
}

/// Whether it is a list of numbers, or an object with no list in it that is longer than a position.
fn is_point(json: Json<'_>) -> Result<bool, String> {
    let members = if json.is_object() {
        flattened(json)?
    } else {
        json.members()?
    };
    let is_x = |(key, value): &(String, Json<'_>)| Role::X.rank(key).is_some() && value.is_scalar();
    let is_stroke = json.members()?.iter().any(|(_, value)| value.is_nested());
    Ok(!is_stroke
        && !members.is_empty()
        && (members.iter().any(is_x) || members.iter().all(|(_, value)| value.is_scalar())))
}

/// A point's members, where `location` as an object or a pair gives `location.x` and `location.y`.
fn flattened(point: Json<'_>) -> Result<Members<'_>, String> {
    let mut flat = Vec::new();
    for (key, value) in point.members()? {
        let inner = value.members()?;
        let named = |(inner, value): (String, _), axis: &str| {
            (
                format!("{key}.{}", if inner.is_empty() { axis } else { &inner }),
                value,
            )
        };
        match value.is_object() || inner.len() == 2 && Role::X.rank(&format!("{key}.x")).is_some() {
            true => flat.extend(
                inner
                    .into_iter()
                    .zip(["x", "y"].iter().cycle())
                    .map(|(own, axis)| named(own, axis)),
            ),
            false => flat.push((key, value)),
        }
    }
    Ok(flat)
}

/// The list inside any objects that wrap it, or else the object that has a list for each channel.
fn unwrapped(mut json: Json<'_>) -> Result<Json<'_>, String> {
    for _ in 0..MAX_DEPTH {
        let mut members = if json.is_list() {
            return Ok(json);
        } else {
            json.members()?
        };
        if members
            .iter()
            .any(|(key, value)| Role::X.rank(key).is_some() && value.is_list())
        {
            return Ok(json);
        }
        members
            .retain(|(_, value)| value.is_nested() || value.is_object() && value.0.contains('['));
        if members.len() > 1 {
            members.retain(|(key, _)| lists(WRAPPERS, &bare_name(key).0));
        }
        let [(_, inner)] = members[..] else { break };
        json = inner;
    }
    Err(EXPECTED.into())
}

//! JSON as a table, so that its keys play the parts that a header's names do.

mod pen;
mod store;

use std::borrow::Cow;
use std::fmt;
use std::io::Cursor;
use std::path::Path;

pub(crate) use pen::parse as parse_pen;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
pub(crate) use store::table as store_table;
use zeroize::Zeroizing;

use crate::table::{Head, Heading};
use crate::{Layout, MAX_COLUMNS, MAX_ROW_BYTES, MAX_TABLE_BYTES, ReadError, Table};

const MAX_ITEMS: usize = 1_000_000;
/// How many objects and lists may stand round the data.
const MAX_DEPTH: usize = 6;

/// A value that is still text. It is taken apart a level at a time, so that no tree of it is ever held.
#[derive(Clone, Copy)]
struct Json<'a>(&'a str);

/// An object's keys and values, or a list's values under empty keys.
type Members<'a> = Vec<(String, Json<'a>)>;

impl<'a> Json<'a> {
    /// The values in `text`: one, or one on each line.
    fn all_in(text: &'a [u8]) -> Result<Vec<Self>, String> {
        let values = serde_json::Deserializer::from_slice(text)
            .into_iter::<&RawValue>()
            .take(MAX_ITEMS + 1);
        let values = values.map(|value| {
            value
                .map(|own| Self(own.get()))
                .map_err(|cause| format!("this is not valid JSON: {cause}"))
        });
        within_limit(values.collect::<Result<_, _>>()?)
    }

    fn is_list(self) -> bool {
        self.0.starts_with('[')
    }

    fn is_object(self) -> bool {
        self.0.starts_with('{')
    }

    fn is_scalar(self) -> bool {
        !self.is_list() && !self.is_object()
    }

    /// Whether it is a list that starts with a list or an object.
    fn is_nested(self) -> bool {
        self.0
            .strip_prefix('[')
            .is_some_and(|rest| rest.trim_start().starts_with(['[', '{']))
    }

    fn members(self) -> Result<Members<'a>, String> {
        match self.is_scalar() {
            true => Ok(Vec::new()),
            false => serde_json::Deserializer::from_str(self.0)
                .deserialize_any(Level)
                .map_err(|_| too_many()),
        }
    }

    fn items(self) -> Result<Vec<Self>, String> {
        Ok(self.members()?.into_iter().map(|(_, item)| item).collect())
    }

    /// As a table would hold it.
    fn cell(self) -> Cow<'a, str> {
        match self.0 {
            "null" => "".into(),
            text if text.starts_with('"') => serde_json::from_str::<String>(text)
                .unwrap_or_default()
                .into(),
            text => text.into(),
        }
    }
}

/// Python writes `NaN`, which is no JSON.
fn without_nan(text: Zeroizing<Vec<u8>>) -> Zeroizing<Vec<u8>> {
    let is_nan = |part: &[u8]| {
        matches!(
            part,
            [
                b'[' | b',' | b':' | b' ',
                b'N',
                b'a',
                b'N',
                b']' | b'}' | b',' | b'\n'
            ]
        )
    };
    let places = Vec::from_iter(
        text.windows(5)
            .enumerate()
            .filter(|(_, part)| is_nan(part))
            .map(|(place, _)| place + 1),
    );
    if places.is_empty() {
        return text;
    }
    let (mut mended, mut start) = (
        Zeroizing::new(Vec::with_capacity(text.len() + places.len())),
        0,
    );
    for place in places {
        mended.extend(
            text[std::mem::replace(&mut start, place + 3)..place]
                .iter()
                .chain(b"null"),
        );
    }
    mended.extend(&text[start..]);
    mended
}

fn within_limit<T>(items: Vec<T>) -> Result<Vec<T>, String> {
    Some(items)
        .filter(|items| items.len() <= MAX_ITEMS)
        .ok_or_else(too_many)
}

fn too_many() -> String {
    "the file is over the limit of 1,000,000 points or rows".into()
}

struct Level;

impl<'de> Visitor<'de> for Level {
    type Value = Members<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        collected(|| Ok(items.next_element()?.map(|item| (String::new(), item))))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        collected(|| entries.next_entry())
    }
}

fn collected<'a, E: de::Error>(
    mut next: impl FnMut() -> Result<Option<(String, &'a RawValue)>, E>,
) -> Result<Members<'a>, E> {
    let members = std::iter::from_fn(|| next().transpose()).take(MAX_ITEMS + 1);
    let members = members.map(|member| member.map(|(key, value)| (key, Json(value.get()))));
    within_limit(members.collect::<Result<_, _>>()?).map_err(E::custom)
}

/// Rows of named cells, as CSV. A name that first appears late makes the earlier rows short, so they are padded at the end.
#[derive(Default)]
struct Rows {
    names: indexmap::IndexSet<String>,
    text: Zeroizing<String>,
    /// Where each row ends in the text, and how many cells it has.
    ends: Vec<(usize, usize)>,
}

impl Rows {
    fn push<'a>(
        &mut self,
        cells: impl IntoIterator<Item = (&'a str, Cow<'a, str>)>,
    ) -> Result<(), String> {
        let mut row = Vec::new();
        for (name, cell) in cells {
            let column = self
                .names
                .get_index_of(name)
                .unwrap_or_else(|| self.names.insert_full(name.into()).0);
            row.resize(self.names.len(), Cow::Borrowed(""));
            row[column] = cell;
        }
        for cell in &row {
            // A row stays on one line, so that the line's number is the row's.
            let cell = Zeroizing::new(cell.replace(['\n', '\r'], " ").replace('"', "\"\""));
            self.text.extend(["\"", &cell, "\","]);
        }
        self.ends.push((self.text.len(), row.len()));
        match () {
            _ if self.ends.len() > MAX_ITEMS => Err(too_many()),
            _ if self.names.len() > MAX_COLUMNS => {
                Err("the keys are over the limit of 4,096 features and 16 labels".into())
            }
            _ if (self.text.len() + self.ends.len() * self.names.len()) as u64
                > MAX_TABLE_BYTES =>
            {
                Err("as a table, the file is over the limit of 1 GiB".into())
            }
            _ => Ok(()),
        }
    }

    fn into_table(self, path: &Path, layout: &Layout) -> Result<Table, ReadError> {
        let width = self.names.len();
        let mut text = Zeroizing::new(Vec::with_capacity(
            self.text.len() + self.ends.len() * (width + 1),
        ));
        let mut start = 0;
        for (end, cells) in self.ends {
            text.extend(self.text[std::mem::replace(&mut start, end)..end].bytes());
            text.extend(std::iter::repeat_n(b',', width - cells).chain([b'\n']));
        }
        let head = Head::new(&text[..text.len().min(MAX_ROW_BYTES)], b',');
        Table::under(
            Heading::of_keys(head, self.names.into_iter().collect()),
            path,
            Cursor::new(text),
            layout,
        )
    }
}

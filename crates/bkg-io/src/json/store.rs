//! Embeddings as JSON. Each vector gives a row, with the labels of the objects round it.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use zeroize::Zeroizing;

use super::{Json, MAX_DEPTH, Members, Rows, without_nan};
use crate::{Layout, ReadError, Role, Table};

/// A longer text, such as a photograph, is no label, and is not copied into each row.
const MAX_LABEL_BYTES: usize = 1024;
/// A shorter list, such as a box round a face, is not taken for the sample.
const MIN_VECTOR_LEN: usize = 8;

pub(crate) fn table(
    path: &Path,
    mut source: impl Read,
    size: u64,
    layout: &Layout,
) -> Result<Table, ReadError> {
    let error = |cause: &dyn std::fmt::Display| ReadError::new(path, None, cause);
    // The text, its rows, and the table that is made of them.
    if !bkg_features::has_room(3 * size as usize) {
        return Err(error(&"there is not enough memory for the table"));
    }
    let mut text = Zeroizing::new(Vec::with_capacity(size as usize));
    source
        .read_to_end(&mut text)
        .map_err(|cause| error(&cause))?;
    let (text, mut store) = (
        without_nan(text),
        Store {
            layout,
            rows: Rows::default(),
        },
    );
    let walk = |value| store.walk(value, "", &Vec::new(), MAX_DEPTH);
    Json::all_in(&text)
        .and_then(|values| values.into_iter().try_for_each(walk))
        .map_err(|cause| error(&cause))?;
    match store.rows.ends.is_empty() {
        true => Err(error(
            &"found no rows; expected a list of objects, each with a name and a list of numbers",
        )),
        false => store.rows.into_table(path, layout),
    }
}

struct Store<'l> {
    layout: &'l Layout,
    rows: Rows,
}

impl Store<'_> {
    /// Gives the rows of `value`, which stands under `key`, and within objects that have these `labels`.
    fn walk<'a>(
        &mut self,
        value: Json<'a>,
        key: &str,
        labels: &Members<'a>,
        depth: usize,
    ) -> Result<(), String> {
        let depth = depth
            .checked_sub(1)
            .ok_or("the lists and objects are nested too deeply")?;
        let mut labels = labels.clone();
        match first_item(value) {
            Some('[' | '{') => {
                return items(value)?
                    .into_iter()
                    .try_for_each(|item| self.walk(item, key, &labels, depth));
            }
            // As in `["ann/1.jpg", [1, 2, 3]]`.
            Some('"') if value.is_list() => labels.extend(
                ["file", "readings"]
                    .map(String::from)
                    .into_iter()
                    .zip(value.items()?),
            ),
            None if value.is_object() => return self.object(value.members()?, key, labels, depth),
            _ => labels.push(("readings".into(), value)),
        }
        self.row(key, &labels)
    }

    fn object<'a>(
        &mut self,
        mut members: Members<'a>,
        key: &str,
        mut labels: Members<'a>,
        depth: usize,
    ) -> Result<(), String> {
        let is_label =
            |(_, own): &(String, Json<'_>)| own.is_scalar() && own.0.len() <= MAX_LABEL_BYTES;
        let filled = Vec::from_iter(
            members
                .iter()
                .map(|own| own.1)
                .filter(|own| !own.is_scalar()),
        );
        if let [wrapped] = filled[..]
            && first_item(wrapped).is_none()
            && wrapped.0.contains('[')
        {
            labels.extend(members.into_iter().filter(is_label));
            return self.walk(wrapped, key, &labels, depth);
        }
        let plays = |role| {
            self.layout
                .players(
                    role,
                    &Vec::from_iter(members.iter().map(|own| own.0.clone())),
                )
                .first()
                .copied()
        };
        let readings = plays(Role::Readings);
        let has_lists = members
            .iter()
            .all(|(_, own)| !own.is_scalar() || own.0 == "null");
        if has_lists
            && !filled.is_empty()
            && readings
                .or(plays(Role::Subject))
                .or(plays(Role::File))
                .is_none()
        {
            return self.by_subject(&members, key, &labels, depth);
        }
        let is_nested = |place: &usize| matches!(first_item(members[*place].1), Some('[' | '{'));
        let longest = (0..members.len())
            .filter(is_nested)
            .max_by_key(|&place| members[place].1.0.len());
        let Some(place) = readings.map_or(longest, |own| Some(own).filter(is_nested)) else {
            labels.extend(members);
            return self.row(key, &labels);
        };
        let rows = items(members[place].1)?;
        let lists = members
            .iter()
            .map(|(_, own)| first_item(*own).map_or(Ok(Vec::new()), |_| items(*own)));
        let mut lists = lists.collect::<Result<Vec<_>, _>>()?;
        // Landmarks are a list of lists too, but the sample is then the longer list beside them.
        if readings.is_none()
            && lists
                .iter()
                .any(|own| own.len() != rows.len() && own.len() >= MIN_VECTOR_LEN)
        {
            labels.extend(members);
            return self.row(key, &labels);
        }
        members.remove(place);
        lists.remove(place);
        labels.extend(members.iter().filter(|own| is_label(own)).cloned());
        let outer = labels.len();
        rows.iter().enumerate().try_for_each(|(row, &item)| {
            // A list as long as that of the rows has a label for each.
            let own = members
                .iter()
                .zip(&lists)
                .filter(|(_, list)| list.len() == rows.len());
            labels.splice(
                outer..,
                own.map(|(member, list)| (member.0.clone(), list[row])),
            );
            self.walk(item, key, &labels, depth)
        })
    }

    /// An object whose keys name subjects or, within a subject, single samples.
    fn by_subject<'a>(
        &mut self,
        members: &Members<'a>,
        key: &str,
        labels: &Members<'a>,
        depth: usize,
    ) -> Result<(), String> {
        for (name, own) in members {
            let path = match key {
                "" => name.clone(),
                _ if self.layout.subjects.is_some() => format!("{key}/{name}"),
                _ if !matches!(first_item(*own), Some('[' | '{')) => key.into(),
                _ => return Err("either of two levels of keys may name the subjects; pass `Layout::subjects = (*)/*` for the outer, or `Layout::subjects = */(*)`".into()),
            };
            self.walk(*own, &path, labels, depth)?;
        }
        Ok(())
    }

    fn row(&mut self, key: &str, labels: &Members<'_>) -> Result<(), String> {
        let mut cells: Vec<(String, Cow<'_, str>)> = Vec::new();
        for (name, own) in labels {
            match first_item(*own) {
                None if own.is_object() => cells.extend(
                    own.members()?
                        .into_iter()
                        .map(|(inner, own)| (format!("{name}.{inner}"), own.cell())),
                ),
                Some(_) if own.is_object() => {
                    let list = Vec::from_iter(items(*own)?.iter().map(|item| item.0)).join(",");
                    cells.push((name.clone(), format!("[{list}]").into()));
                }
                _ => cells.push((name.clone(), own.cell())),
            }
        }
        let is_named = key.is_empty()
            || labels
                .iter()
                .any(|(name, _)| Role::Subject.rank(name).is_some());
        cells.extend((!is_named).then(|| ("subject".into(), key.into())));
        self.rows.push(
            cells
                .iter()
                .map(|(name, cell)| (name.as_str(), Cow::Borrowed(&**cell))),
        )
    }
}

/// How a list's first item starts. JavaScript's typed arrays and pandas' columns are objects with keys from 0, and count as lists.
fn first_item(value: Json<'_>) -> Option<char> {
    let indexed = || {
        value
            .0
            .strip_prefix('{')?
            .trim_start()
            .strip_prefix("\"0\"")?
            .trim_start()
            .strip_prefix(':')
    };
    let mut items = value.0.strip_prefix('[').or_else(indexed)?.trim_start();
    // A failed capture shows nothing of what the list holds.
    while let Some(rest) = items
        .strip_prefix("null")
        .and_then(|rest| rest.trim_start().strip_prefix(','))
    {
        items = rest.trim_start();
    }
    items.chars().next()
}

/// Such a list's items. Its keys may have been sorted as text.
fn items(list: Json<'_>) -> Result<Vec<Json<'_>>, String> {
    let mut members = list.members()?;
    members.sort_by_key(|(key, _)| key.parse::<usize>().ok());
    Ok(members.into_iter().map(|(_, item)| item).collect())
}

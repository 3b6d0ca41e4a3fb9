//! Embeddings as JSON. Each vector gives a row, with the labels of the objects round it.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use zeroize::Zeroizing;

use super::{Json, MAX_DEPTH, Members, Rows};
use crate::{Layout, ReadError, Role, Table};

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
    let (mut text, mut rows) = (
        Zeroizing::new(Vec::with_capacity(size as usize)),
        Rows::default(),
    );
    source
        .read_to_end(&mut text)
        .map_err(|cause| error(&cause))?;
    let walk = |value| walk(value, "", &Vec::new(), MAX_DEPTH, &mut rows);
    Json::all_in(&text)
        .and_then(|values| values.into_iter().try_for_each(walk))
        .map_err(|cause| error(&cause))?;
    match rows.ends.is_empty() {
        true => Err(error(
            &"found no rows; expected a list of objects, each with a name and a list of numbers",
        )),
        false => rows.into_table(path, layout),
    }
}

/// Gives the rows of `value`, which stands under `key`, and within objects that have these `labels`.
fn walk<'a>(
    value: Json<'a>,
    key: &str,
    labels: &Members<'a>,
    depth: usize,
    rows: &mut Rows,
) -> Result<(), String> {
    let depth = depth
        .checked_sub(1)
        .ok_or("the lists and objects are nested too deeply")?;
    let mut labels = labels.clone();
    let mut members = if is_vector(value) {
        Vec::new()
    } else {
        value.members()?
    };
    if value.is_nested() {
        return members
            .into_iter()
            .try_for_each(|(_, item)| walk(item, key, &labels, depth, rows));
    }
    let has =
        |role: Role, members: &Members<'_>| members.iter().any(|(key, _)| role.rank(key).is_some());
    let mut filled = members.iter().filter(|(_, own)| !own.is_scalar());
    if let (Some(&(_, wrapped)), None) = (filled.next(), filled.next())
        && wrapped.is_object()
        && wrapped.0.contains('[')
    {
        labels.extend(members.into_iter().filter(|(_, own)| own.is_scalar()));
        return walk(wrapped, key, &labels, depth, rows);
    }
    let is_by_subject = !members.is_empty()
        && members.iter().all(|(_, own)| !own.is_scalar())
        && [Role::Subject, Role::File, Role::Readings]
            .iter()
            .all(|&role| !has(role, &members));
    if is_by_subject {
        let path = |own: &str| {
            if key.is_empty() {
                own.to_owned()
            } else {
                key.to_owned()
            }
        };
        return members
            .iter()
            .try_for_each(|(name, own)| walk(*own, &path(name), &labels, depth, rows));
    }
    // Beside a list of rows, another list has a label for each.
    let mut nested = members
        .iter()
        .enumerate()
        .filter(|(_, own)| own.1.is_nested());
    let named = |own: &(usize, &(String, Json<'_>))| Role::Readings.rank(&own.1.0).is_some();
    let inner = nested
        .clone()
        .find(named)
        .or_else(|| nested.next().filter(|_| !has(Role::Readings, &members)));
    if let Some(place) = inner.map(|(place, _)| place) {
        let items = members.swap_remove(place).1.items()?;
        let lists = members.iter().map(|(_, own)| {
            if own.is_list() {
                own.items()
            } else {
                Ok(Vec::new())
            }
        });
        let (lists, outer) = (lists.collect::<Result<Vec<_>, _>>()?, labels.len());
        for (row, &item) in items.iter().enumerate() {
            labels.truncate(outer);
            for ((name, own), list) in members.iter().zip(&lists) {
                match own.is_scalar() {
                    true => labels.push((name.clone(), *own)),
                    false if list.len() == items.len() => labels.push((name.clone(), list[row])),
                    false => {}
                }
            }
            walk(item, key, &labels, depth, rows)?;
        }
        return Ok(());
    }
    labels.extend(if value.is_object() && !is_vector(value) {
        members
    } else {
        vec![("readings".into(), value)]
    });
    let is_named = has(Role::Subject, &labels) || key.is_empty();
    let cells = labels
        .iter()
        .map(|(name, own)| Ok((name.as_str(), cell(*own)?)));
    let cells = cells.collect::<Result<Vec<_>, String>>()?;
    rows.push(
        cells
            .into_iter()
            .chain((!is_named).then_some(("subject", key.into()))),
    )
}

/// Whether it is a list of scalars, or the object with keys from 0 that JavaScript makes of a typed array.
fn is_vector(value: Json<'_>) -> bool {
    let first_key = value
        .0
        .strip_prefix('{')
        .map(str::trim_start)
        .and_then(|rest| rest.strip_prefix("\"0\""));
    let first = first_key.map(|rest| rest.trim_start_matches([':', ' ']));
    value.is_list() && !value.is_nested() || first.is_some_and(|own| !own.starts_with(['[', '{']))
}

fn cell(value: Json<'_>) -> Result<Cow<'_, str>, String> {
    Ok(match value.is_object() && is_vector(value) {
        true => format!(
            "[{}]",
            Vec::from_iter(value.items()?.iter().map(|item| item.0)).join(",")
        )
        .into(),
        false => value.cell(),
    })
}

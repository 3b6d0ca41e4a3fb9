//! Tables with a row per trial: `template, subject, kind` and integer key elements.

use std::path::Path;

use bkg_core::FeatureVector;
use bkg_features::{ReadError, Row, Table};
use indexmap::{IndexMap, IndexSet};

use super::{KeyTrials, Owner};
use crate::corpus::{is_called_simulated, natural, suggest_ignoring};
use crate::{AuditError, CorpusSummary, LeftOut};

const LABELS: [&str; 3] = ["template", "subject", "kind"];
const NOT_ELEMENTS: [&str; 4] = ["session", "sessionIndex", "rep", "sample"];

impl KeyTrials {
    /// Reads a key table, leaving out the columns in `ignore`.
    ///
    /// `template` names a template's owner, and `subject` whose sample was tried under it. `kind`
    /// is `enroll` (the enrolled key), `genuine`, `random`, `skilled`, or `population` (a sample
    /// that the attacker knows).
    pub fn read(path: impl AsRef<Path>, ignore: &[String]) -> Result<Self, AuditError> {
        let path = path.as_ref();
        let mut table = Table::open(path, &LABELS)?;
        let [template, subject, kind] = LABELS.map(|name| table.require(name));
        let labels = [template?, subject?, kind?];
        let ignored = ignore
            .iter()
            .map(|name| table.require(name))
            .collect::<Result<Vec<_>, _>>()?;
        let unused: Vec<usize> = NOT_ELEMENTS
            .iter()
            .filter_map(|name| table.column(name))
            .chain(ignored)
            .collect();
        let elements = element_columns(&table, |column| {
            !labels.contains(&column) && !unused.contains(&column)
        })?;

        let (mut owners, mut subjects) =
            (IndexMap::<String, Owner>::new(), IndexSet::<String>::new());
        while let Some(row) = table.next_row()? {
            if let Some(&empty) = labels.iter().find(|&&column| row.text(column).is_empty()) {
                return Err(row.error(empty, "the cell is empty").into());
            }
            let owner = owners.entry(row.text(labels[0]).into()).or_default();
            let (subject, _) = subjects.insert_full(row.text(labels[1]).into());
            add(
                owner,
                &row,
                labels,
                subject,
                key(&row, &elements).map_err(suggest_ignoring)?,
            )?;
        }
        let fault = |cause: String| Err(ReadError::new(path, None, cause).into());
        if let Some((id, _)) = owners.iter().find(|(_, owner)| owner.key.is_empty()) {
            return fault(format!("template {id:?} has no row of kind enroll"));
        }
        if owners.len() < 2 {
            return fault(format!(
                "a key table needs the templates of at least 2 subjects, found {}",
                owners.len()
            ));
        }
        owners.sort_by(|a, _, b, _| natural(a, b));
        // Subjects are renumbered by name, so that the order of the rows changes nothing.
        let mut sorted = subjects.clone();
        sorted.sort_by(|a, b| natural(a, b));
        for (subject, _) in owners
            .values_mut()
            .flat_map(|owner| owner.random.iter_mut().chain(&mut owner.population))
        {
            *subject = sorted.get_index_of(&subjects[*subject]).unwrap_or(0);
        }
        let name = |&column: &usize| table.headers()[column].clone();
        let summary = CorpusSummary {
            source: path.display().to_string(),
            subjects: owners.len(),
            genuine: owners.values().map(|owner| owner.genuine.len()).sum(),
            forgeries: owners.values().map(|owner| owner.skilled.len()).sum(),
            simulated: is_called_simulated(path, owners.keys().map(String::as_str)),
            semantic: None,
            columns: elements.iter().map(name).collect(),
            left_out: unused
                .iter()
                .map(|column| LeftOut::new(name(column), "not a key element"))
                .collect(),
            notes: Vec::new(),
        };
        Ok(Self { summary, owners })
    }
}

/// The columns that are `wanted`. Guessing Distance breaks ties by column order, so columns named
/// like k0, k1, k2 are taken in the order of their numbers, and any others as they stand.
pub(crate) fn element_columns(
    table: &Table,
    wanted: impl Fn(usize) -> bool,
) -> Result<Vec<usize>, ReadError> {
    let mut columns: Vec<usize> = (0..table.headers().len())
        .filter(|&column| wanted(column))
        .collect();
    if !(1..=FeatureVector::MAX_LEN).contains(&columns.len()) {
        return Err(table.header_error(format!(
            "expected 1 to 4,096 key elements, found {}",
            columns.len()
        )));
    }
    let name = |column: usize| table.headers()[column].as_str();
    let stem = |column| {
        name(column)
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .to_lowercase()
    };
    if columns
        .iter()
        .all(|&column| stem(column) == stem(columns[0]))
    {
        columns.sort_by(|&a, &b| natural(name(a), name(b)));
    }
    Ok(columns)
}

pub(crate) fn key(row: &Row<'_>, columns: &[usize]) -> Result<Vec<i64>, ReadError> {
    columns.iter().map(|&column| row.integer(column)).collect()
}

fn add(
    owner: &mut Owner,
    row: &Row<'_>,
    labels: [usize; 3],
    subject: usize,
    key: Vec<i64>,
) -> Result<(), ReadError> {
    let is_own = row.text(labels[0]) == row.text(labels[1]);
    match (row.text(labels[2]).to_lowercase().as_str(), is_own) {
        ("enroll", true) if owner.key.is_empty() || owner.key == key => owner.key = key,
        ("enroll", true) => {
            return Err(row.error(
                labels[2],
                "an earlier enroll row gives this template another key",
            ));
        }
        ("genuine", true) => owner.genuine.push(key),
        ("skilled", _) => owner.skilled.push(key),
        ("random", false) => owner.random.push((subject, key)),
        ("population", false) => owner.population.push((subject, key)),
        ("enroll" | "genuine", false) => {
            return Err(row.error(
                labels[1],
                "in a row of this kind, the subject is the template's owner",
            ));
        }
        ("random" | "population", true) => {
            return Err(row.error(
                labels[1],
                "the template's owner cannot be an impostor, or known to the attacker",
            ));
        }
        (other, _) => {
            let cause =
                format!("expected enroll, genuine, random, skilled or population, found {other:?}");
            return Err(row.error(labels[2], cause));
        }
    }
    Ok(())
}

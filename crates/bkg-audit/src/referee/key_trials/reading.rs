//! Tables with a row per trial: `template, subject, kind` and integer key elements.

use std::path::Path;

use bkg_core::FeatureVector;
use bkg_corpus::{LeftOut, is_called_simulated};
use bkg_io::{Layout, ReadError, Role, Row, Table, is_identifier, natural};

use super::rows::{KeyTrial, KeyTrials, Rows, TrialKind};
use crate::AuditError;

const LABELS: [Role; 3] = [Role::Template, Role::Subject, Role::Kind];

impl KeyTrials {
    /// Reads a key table. The default `layout` serves any that is clear.
    ///
    /// `template` names a template's owner, and `subject` whose sample was tried under it. `kind`
    /// is `enroll` (the enrolled key), `genuine`, `random`, `skilled`, or `population` (a sample
    /// that the attacker knows). Where key generation or enrolment failed, every element is empty, `nan` or `NA`.
    ///
    /// # Errors
    ///
    /// If the table is malformed, or breaks a rule of [`new`](Self::new). The error names the line.
    pub fn read(path: impl AsRef<Path>, layout: &Layout) -> Result<Self, AuditError> {
        let path = path.as_ref();
        let mut table = layout.open_table(path, &LABELS.map(Role::name))?;
        let [template, subject, kind] = LABELS.map(|role| table.require_playing(role));
        let labels = [template?, subject?, kind?];
        let is_unused = |column: &usize| !labels.contains(column) && !is_element(&table, *column);
        let unused: Vec<usize> = (0..table.headers().len()).filter(is_unused).collect();
        let elements = element_columns(&table, |column| {
            !labels.contains(&column) && !unused.contains(&column)
        })?;

        let mut rows = Rows::default();
        while let Some(row) = table.next_row()? {
            if let Some(&empty) = labels.iter().find(|&&column| row.text(column).is_empty()) {
                return Err(row.error(empty, "the cell is empty").into());
            }
            let has_failed = elements.iter().all(|&column| row.is_missing(column));
            let trial = KeyTrial {
                template: row.text(labels[0]).into(),
                subject: row.text(labels[1]).into(),
                kind: trial_kind(&row, labels[2])?,
                key: (!has_failed)
                    .then(|| key(&row, &elements))
                    .transpose()
                    .map_err(|error| {
                        error.advising(
                            "If the column is not data, leave it out with `Layout::ignore`",
                        )
                    })?,
            };
            rows.add(trial)
                .map_err(|cause| row.error(labels[2], cause))?;
        }
        let mut trials = Self::of_rows(&path.display().to_string(), rows)?;
        let name = |&column: &usize| table.headers()[column].clone();
        let summary = &mut trials.summary;
        summary.simulated = is_called_simulated(path, trials.owners.keys().map(String::as_str));
        summary.columns = elements.iter().map(name).collect();
        summary.left_out = unused
            .iter()
            .map(|c| LeftOut::new(name(c), "not a key element"))
            .collect();
        Ok(trials)
    }
}

pub(crate) fn is_element(table: &Table, column: usize) -> bool {
    !table.is_ignored(column) && !is_identifier(&table.headers()[column])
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

fn trial_kind(row: &Row<'_>, column: usize) -> Result<TrialKind, ReadError> {
    Ok(match row.text(column).to_lowercase().as_str() {
        "enroll" => TrialKind::Enroll,
        "genuine" => TrialKind::Genuine,
        "random" => TrialKind::Random,
        "skilled" => TrialKind::Skilled,
        "population" => TrialKind::Population,
        _ => return Err(row.unexpected(column, "enroll, genuine, random, skilled or population")),
    })
}

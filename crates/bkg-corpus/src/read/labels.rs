//! The columns that say whose sample a table row is.

use std::collections::HashSet;
use std::path::Path;

use bkg_core::Subject;
use bkg_io::{Columns, Layout, ReadError, Role, Row, Table, is_identifier, natural};
use indexmap::IndexMap;
use unicode_normalization::UnicodeNormalization;

use super::names::{Patterns, is_forgers_word, likely_pattern};
use crate::LeftOut;
use crate::corpus::UNNAMED;
use crate::error::fault;
use crate::sense::Semantics;

/// Columns that often tell genuine samples from forgeries, and whose names do not say which way round.
const VAGUE_MARKS: [&str; 5] = ["label", "class", "target", "type", "kind"];

/// Fewer rows may each be of another subject.
const MIN_LONERS: usize = 8;

pub(super) struct LabelColumns {
    subject: usize,
    semantic: Option<usize>,
    /// A column that plays `forged` or `genuine`.
    mark: Option<(Role, usize)>,
    /// In order of significance.
    order: Vec<usize>,
    /// Whether those tell one sample from another, and not just one session.
    pub(super) names_samples: bool,
}

/// Where a row belongs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Label {
    pub(super) semantic: String,
    pub(super) subject: String,
    pub(super) forged: bool,
    /// In NFKC, so that full-width digits sort as numbers.
    pub(super) order: Vec<String>,
}

impl LabelColumns {
    pub(super) fn find(table: &Table) -> Result<Self, ReadError> {
        let subject = subject_column(table)?;
        let usable = |name| {
            table
                .column(name)
                .filter(|&column| column != subject && !table.is_ignored(column))
        };
        check_no_rival(table, subject)?;
        let mut mark = None;
        for role in [Role::Forged, Role::Genuine] {
            mark = mark.or(table.playing(role)?.map(|column| (role, column)));
        }
        let others = (0..table.headers().len()).filter(|&c| c != subject && !table.is_ignored(c));
        for column in others {
            let name = &table.headers()[column];
            let says_which = |cell: &str| is_forgery(cell, Role::Forged).is_some();
            if mark.is_some()
                || table
                    .first_cells(column)
                    .all(|cell| cell.eq_ignore_ascii_case("f"))
                || !table.first_cells(column).all(says_which)
            {
                continue;
            }
            if !table.starts_with_flags(column) {
                mark = Some((Role::Forged, column));
            } else if VAGUE_MARKS.contains(&name.to_lowercase().as_str()) {
                return Err(table.header_error(format!(
                    "column `{name}` may mark forgeries; pass `Layout::columns = forged={name}` if 1 is a forgery, \
                     `Layout::columns = genuine={name}` if 0 is, or `Layout::ignore = {name}`"
                )));
            }
        }
        let order = [Role::Session, Role::Sample]
            .into_iter()
            .flat_map(|role| table.all_playing(role));
        Ok(Self {
            subject,
            semantic: table.playing(Role::Semantic)?,
            mark,
            order: order.chain(usable("rep")).collect(),
            names_samples: usable("rep").is_some() || !table.all_playing(Role::Sample).is_empty(),
        })
    }

    pub(super) fn order(&self) -> &[usize] {
        &self.order
    }

    pub(super) fn contains(&self, column: usize) -> bool {
        let mark = self.mark.map(|(_, column)| column);
        [Some(self.subject), self.semantic, mark].contains(&Some(column))
            || self.order.contains(&column)
    }

    pub(super) fn label(&self, row: &Row<'_>) -> Result<Label, ReadError> {
        Ok(Label {
            semantic: match self.semantic.map(|column| (column, row.text(column))) {
                Some((column, "")) => return Err(row.error(column, "the cell is empty")),
                Some((_, text)) => text.into(),
                None => UNNAMED.into(),
            },
            subject: row.name(self.subject)?.into(),
            forged: self.mark.map_or(Ok(false), |(role, column)| {
                is_forgery(row.text(column), role)
                    .ok_or_else(|| row.unexpected(column, "1 or 0, or genuine or forged"))
            })?,
            order: self
                .order
                .iter()
                .map(|&column| row.text(column).nfkc().collect())
                .collect(),
        })
    }
}

/// The column of subjects, or else of paths in which they stand. Of both, the first that a stated pattern fits.
fn subject_column(table: &Table) -> Result<usize, ReadError> {
    let patterns = Patterns::new(table.path(), table.layout())?;
    let fits = |&column: &usize| {
        table
            .first_cells(column)
            .take(1)
            .any(|cell| patterns.subject_in(cell).is_some())
    };
    let mut candidates = [Role::Subject, Role::File]
        .into_iter()
        .flat_map(|role| table.all_playing(role));
    let is_stated = matches!(&table.layout().columns, Columns::ByHeader(own) if own.iter().any(|own| own.0 == Role::Subject));
    match candidates.clone().find(fits).filter(|_| !is_stated) {
        Some(column) => Ok(column),
        None => table
            .playing(Role::Subject)?
            .or(candidates.next())
            .map_or_else(|| table.require_playing(Role::Subject), Ok),
    }
}

/// Groups the rows of `path`, each under the subject that the layout finds in its label.
pub(super) fn group_rows<T>(
    path: &Path,
    mut rows: Vec<(Label, T)>,
    layout: &Layout,
) -> Result<Semantics<T>, ReadError> {
    let patterns =
        Patterns::new(Path::new(""), layout).map_err(|error| fault(path, error.cause()))?;
    let first = rows
        .first()
        .map(|(label, _)| label.subject.clone())
        .unwrap_or_default();
    for (label, _) in rows.iter_mut().filter(|_| patterns.name_subjects()) {
        label.forged |= patterns.is_forgery(Path::new(&label.subject)) == Some(true);
        let misfit = || {
            fault(
                path,
                format!(
                    "`Layout::subjects` does not fit all of the label {:?}; try `Layout::subjects = {}`",
                    label.subject,
                    likely_pattern(&label.subject)
                ),
            )
        };
        label.subject = patterns.subject_in(&label.subject).ok_or_else(misfit)?;
    }
    let names: HashSet<&str> = rows
        .iter()
        .map(|(label, _)| label.subject.as_str())
        .collect();
    if names.len() == rows.len() && rows.len() >= MIN_LONERS {
        return Err(fault(
            path,
            format!(
                "each of the {} rows has a subject of its own, so those are names of samples; say which part is the subject, as in \
             `Layout::subjects = {}`, or name another column with `Layout::columns = subject=NAME`",
                rows.len(),
                likely_pattern(&first)
            ),
        ));
    }
    Ok(group(rows))
}

/// Refuses rows that are the events of samples: their `labels` name each sample over twice, on average.
pub(super) fn check_not_events<'a>(
    path: &Path,
    labels: impl ExactSizeIterator<Item = &'a Label>,
) -> Result<(), ReadError> {
    let (rows, samples) = (labels.len(), labels.collect::<HashSet<_>>().len());
    match rows > 2 * samples {
        false => Ok(()),
        true => Err(fault(
            path,
            format!(
                "the {rows} rows name only {samples} samples, so they are events and not samples. If they are a pen's points, pass \
             `Layout::columns = x=NAME,y=NAME`. For keystrokes, make one row of timings for each sample. If each row is a sample, \
             name its session with `Layout::columns = session=NAME`, or leave the samples' numbers out with `Layout::ignore`"
            ),
        )),
    }
}

/// Refuses a subject with a vague name, such as `class`, beside an `…_id` whose values repeat too.
fn check_no_rival(table: &Table, subject: usize) -> Result<(), ReadError> {
    let headers = table.headers();
    let is_rival = |&column: &usize| {
        let (name, cells) = (&headers[column], table.first_cells(column));
        let is_taken = [Role::Session, Role::Sample]
            .iter()
            .any(|&role| table.all_playing(role).contains(&column));
        column != subject
            && !is_taken
            && !table.is_ignored(column)
            && is_identifier(name)
            && name.to_lowercase().ends_with("id")
            && cells.clone().collect::<HashSet<_>>().len() < cells.count()
    };
    let is_vague =
        table.layout().columns == Columns::Unstated && !Role::Subject.is_surely(&headers[subject]);
    match (0..headers.len()).find(is_rival).filter(|_| is_vague) {
        None => Ok(()),
        Some(rival) => Err(table.header_error(format!(
            "both `{}` and `{}` could be `subject`; say which with `Layout::columns = subject=NAME`",
            headers[subject], headers[rival]
        ))),
    }
}

/// What a cell says, in a column that plays `forged` or `genuine`.
pub(super) fn is_forgery(cell: &str, role: Role) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "1" | "1.0" | "true" | "yes" => Some(role == Role::Forged),
        "0" | "0.0" | "false" | "no" => Some(role != Role::Forged),
        "f" => Some(true),
        "genuine" | "gen" | "g" | "real" | "original" => Some(false),
        word => is_forgers_word(word).then_some(true),
    }
}

/// The columns that are neither labels nor used, and why.
pub(super) fn left_out(
    table: &Table,
    labels: &LabelColumns,
    is_used: impl Fn(usize) -> bool,
    reason: &str,
) -> Vec<LeftOut> {
    let unused =
        (0..table.headers().len()).filter(|&column| !labels.contains(column) && !is_used(column));
    let reason = |column| {
        if table.is_ignored(column) {
            "ignored on request"
        } else {
            reason
        }
    };
    unused
        .map(|column| LeftOut::new(&table.headers()[column], reason(column)))
        .collect()
}

/// Groups samples by semantic and subject. Capture order is that of the order columns, then
/// that of the rows.
pub(super) fn group<T>(mut samples: Vec<(Label, T)>) -> Semantics<T> {
    samples.sort_by(|(a, _), (b, _)| {
        let mut orders = a.order.iter().zip(&b.order).map(|(a, b)| natural(a, b));
        orders
            .find(|order| order.is_ne())
            .unwrap_or(std::cmp::Ordering::Equal)
    });
    let mut groups: IndexMap<String, IndexMap<String, Subject<T>>> = IndexMap::new();
    for (label, sample) in samples {
        let subject = groups
            .entry(label.semantic)
            .or_default()
            .entry(label.subject);
        let subject = subject.or_insert_with_key(|id| Subject::new(id, Vec::new()));
        match label.forged {
            true => subject.forgeries.push(sample),
            false => subject.genuine.push(sample),
        }
    }
    let groups = groups.into_iter();
    groups
        .map(|(semantic, own)| (semantic, own.into_values().collect()))
        .collect()
}

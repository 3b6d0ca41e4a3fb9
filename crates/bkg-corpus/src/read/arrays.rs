//! Corpora from NumPy's arrays, with a row per sample.

use std::path::Path;

use bkg_features::Sample;
use bkg_io::{Arrays, Columns, Layout, ReadError, Role, is_array_file};

use super::labels::{Label, LabelColumns, check_not_events, group_rows, is_forgery};
use super::row_table::Rows;
use crate::corpus::UNNAMED;
use crate::error::fault;
use crate::{Corpus, LeftOut};

pub(super) fn read(path: &Path, mut arrays: Arrays, layout: &Layout) -> Result<Corpus, ReadError> {
    let labels = match &layout.labels {
        Some(file) => from_file(file, layout)?,
        None => {
            // scikit-learn calls them `y`.
            let mut roles = [Role::Subject, Role::Label, Role::File].into_iter();
            let subjects = roles
                .find_map(|role| arrays.labels(role).transpose())
                .transpose()?;
            let cause = "nothing says whose each row is; pass `Layout::labels = FILE` with a subject for each row, or save an array `subjects` in an .npz file. `Layout::columns = subject=NAME` names another array";
            from_arrays(
                path,
                &mut arrays,
                subjects.ok_or_else(|| fault(path, cause))?,
            )?
        }
    };
    let (readings, names) = (arrays.readings(None)?, arrays.columns()?);
    let left_out = arrays
        .unused()
        .map(|name| LeftOut::new(name, "not an array of a corpus"));
    labelled(path, (readings, &names), labels, layout, left_out.collect())
}

/// A table of bare numbers, whose subjects are in a `file` of their own.
pub(super) fn read_table(path: &Path, file: &Path, layout: &Layout) -> Result<Corpus, ReadError> {
    let bare = Layout {
        columns: Columns::InOrder(vec!["...".into()]),
        bits: layout.bits,
        ..Layout::default()
    };
    let rows = Rows::read(&mut bare.open_table(path, &[])?, |_| false, |_| Ok(()))?;
    labelled(
        path,
        (rows.samples, &[]),
        from_file(file, layout)?,
        layout,
        Vec::new(),
    )
}

fn labelled(
    path: &Path,
    (readings, names): (Vec<Sample>, &[String]),
    labels: Vec<Label>,
    layout: &Layout,
    left_out: Vec<LeftOut>,
) -> Result<Corpus, ReadError> {
    if labels.len() != readings.len() {
        let (rows, count) = (readings.len(), labels.len());
        let cause = format!(
            "there are {rows} rows and {count} labels; the readings need a row for each sample, and a header over the labels must be `subject` or be named with `Layout::columns = subject=NAME`"
        );
        return Err(fault(path, cause));
    }
    Corpus::of(
        path,
        group_rows(path, labels.into_iter().zip(readings).collect(), layout)?,
        names,
        layout,
        left_out,
    )
}

fn from_arrays(
    path: &Path,
    arrays: &mut Arrays,
    subjects: Vec<String>,
) -> Result<Vec<Label>, ReadError> {
    let count = subjects.len();
    let mut column = |role: Role| match arrays.labels(role)? {
        Some(own) if own.len() != count => Err(fault(
            path,
            format!(
                "there are {count} subjects, and {} values of `{}`",
                own.len(),
                role.name()
            ),
        )),
        found => Ok(found),
    };
    let semantics = column(Role::Semantic)?;
    let order = [column(Role::Session)?, column(Role::Sample)?];
    let marks = [
        (Role::Forged, column(Role::Forged)?),
        (Role::Genuine, column(Role::Genuine)?),
    ];
    let mark = marks
        .into_iter()
        .find_map(|(role, marks)| Some((role, marks?)));
    if mark.is_none()
        && column(Role::Label)?.is_some_and(|own| {
            own.iter()
                .all(|cell| is_forgery(cell, Role::Forged).is_some())
        })
    {
        let cause = "the array of labels may mark forgeries; pass `Layout::columns = forged=NAME` if 1 is a forgery, `Layout::columns = genuine=NAME` if 0 is, or `Layout::ignore = NAME`";
        return Err(fault(path, cause));
    }
    let label = |(row, subject): (usize, String)| {
        let error = |cause: &str| fault(path, format!("row {row}, counted from 0: {cause}"));
        if matches!(subject.as_str(), "" | "NaN") {
            return Err(error("the subject is missing"));
        }
        let forged = mark
            .as_ref()
            .map_or(Some(false), |(role, marks)| is_forgery(&marks[row], *role));
        Ok(Label {
            subject,
            semantic: semantics
                .as_ref()
                .map_or(UNNAMED.into(), |own| own[row].clone()),
            forged: forged.ok_or_else(|| error("the mark of a forgery is neither 1 nor 0"))?,
            order: order.iter().flatten().map(|own| own[row].clone()).collect(),
        })
    };
    let labels: Vec<_> = subjects
        .into_iter()
        .enumerate()
        .map(label)
        .collect::<Result<_, _>>()?;
    if order[1].is_some() {
        check_not_events(path, labels.iter())?;
    }
    Ok(labels)
}

/// An array, a table with a subject column, or lines that are each a name or end with one.
fn from_file(file: &Path, layout: &Layout) -> Result<Vec<Label>, ReadError> {
    if is_array_file(file) {
        let mut arrays = Arrays::open(file, layout)?;
        let subjects = arrays.require_labels(Role::Subject)?;
        return from_arrays(file, &mut arrays, subjects);
    }
    let labels = |layout: &Layout| {
        let mut table = layout.open_table(file, &["subject", "file"])?;
        let (columns, mut labels) = (LabelColumns::find(&table)?, Vec::new());
        while let Some(row) = table.next_row()? {
            labels.push(columns.label(&row)?);
        }
        Ok(labels)
    };
    if layout.columns != Columns::Unstated || layout.open_table(file, &["subject", "file"]).is_ok()
    {
        return labels(layout);
    }
    let bare = |names: &[&str]| {
        labels(&Layout {
            columns: Columns::InOrder(names.iter().map(|&name| name.into()).collect()),
            ..Layout::default()
        })
    };
    bare(&["subject"]).or_else(|error| bare(&["...", "subject"]).map_err(|_| error))
}

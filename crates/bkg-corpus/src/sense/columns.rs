//! Columns of features that are no measurement.

use bkg_core::{FeatureVector, ReadingError, Subject};
use bkg_features::{Numbers, Sample};
use bkg_io::Layout;
use serde::{Deserialize, Serialize};

use indexmap::IndexMap;

use super::counters::counters;
use crate::LeftOut;

/// Subjects by semantic.
pub(crate) type Semantics<T> = IndexMap<String, Vec<Subject<T>>>;

/// The columns that a corpus was given, and those that it uses.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Columns {
    /// One row as it was given.
    whole: FeatureVector,
    /// Each one's name, and whether it is used.
    all: Vec<(String, bool)>,
}

impl Columns {
    /// `None` unless the samples are features.
    pub(super) fn of(semantics: &Semantics<Sample>, names: &[String]) -> Option<Self> {
        let Sample::Features(whole) = semantics.values().flatten().flat_map(Subject::all).next()?
        else {
            return None;
        };
        let name = |place: usize| {
            names
                .get(place)
                .cloned()
                .unwrap_or_else(|| format!("f{place}"))
        };
        Some(Self {
            whole: whole.clone(),
            all: (0..whole.values().len())
                .map(|place| (name(place), true))
                .collect(),
        })
    }

    /// Of those that are used.
    pub(crate) fn names(&self) -> Vec<&str> {
        self.all
            .iter()
            .filter(|own| own.1)
            .map(|own| own.0.as_str())
            .collect()
    }

    /// What a profile of these columns takes.
    pub(crate) fn numbers(&self) -> Numbers {
        let dropped = self.all.iter().enumerate().filter(|(_, own)| !own.1);
        self.used().without(&Vec::from_iter(
            dropped.map(|(place, own)| (place, own.0.clone())),
        ))
    }

    /// `row` with the columns that were dropped, for a profile that may take them.
    pub(crate) fn restored(&self, row: &FeatureVector) -> Result<FeatureVector, ReadingError> {
        let mut used = row.values().iter();
        let value =
            |(own, given): (&(String, bool), _)| if own.1 { used.next() } else { Some(given) };
        self.whole.sibling(
            self.all
                .iter()
                .zip(self.whole.values())
                .filter_map(value)
                .copied(),
        )
    }

    fn used(&self) -> Numbers {
        let whole = Numbers::of(&self.whole);
        match whole.columns() {
            Some(names) => Numbers::of_table(&Vec::from_iter(
                names
                    .iter()
                    .zip(&self.all)
                    .filter(|own| own.1.1)
                    .map(|own| own.0),
            )),
            None => Numbers {
                len: self.names().len(),
                ..whole
            },
        }
    }

    /// An array's columns can be left out only here.
    pub(super) fn drop_ignored(
        &mut self,
        semantics: &mut Semantics<Sample>,
        layout: &Layout,
        left_out: &mut Vec<LeftOut>,
    ) -> Result<(), String> {
        if let Some(unknown) = layout.keep.iter().find(|name| {
            !self
                .all
                .iter()
                .any(|own| is_among(&own.0, std::slice::from_ref(name)))
        }) {
            return Err(format!(
                "`Layout::keep` names {unknown:?}, which is no column of features"
            ));
        }
        let reasons = self
            .names()
            .into_iter()
            .map(|name| is_among(name, &layout.ignore).then_some("ignored on request"));
        self.drop(&Vec::from_iter(reasons), semantics, left_out)
    }

    pub(super) fn drop_idle(
        &mut self,
        semantics: &mut Semantics<Sample>,
        layout: &Layout,
        left_out: &mut Vec<LeftOut>,
    ) -> Result<(), String> {
        let (subjects, names) = (rows(semantics), self.names());
        let counters = counters(&subjects, names.len());
        let all = Vec::from_iter(subjects.iter().flat_map(Subject::all).copied());
        let varies = all.iter().any(|row| *row != all[0]);
        let reason = |(column, name): (usize, &&str)| match () {
            _ if !varies || is_among(name, &layout.keep) => None,
            _ if counters.contains(&column) => {
                Some("its values only number the rows or the subjects")
            }
            _ => all
                .iter()
                .all(|row| row[column] == all[0][column])
                .then_some("the same in every row"),
        };
        let reasons: Vec<_> = names.iter().enumerate().map(reason).collect();
        self.drop(&reasons, semantics, left_out)
    }

    /// Drops each column in use for which there is one of the `reasons`.
    fn drop(
        &mut self,
        reasons: &[Option<&str>],
        semantics: &mut Semantics<Sample>,
        left_out: &mut Vec<LeftOut>,
    ) -> Result<(), String> {
        if reasons.iter().all(Option::is_none) {
            return Ok(());
        }
        for (column, reason) in self.all.iter_mut().filter(|own| own.1).zip(reasons) {
            column.1 = reason.is_none();
            left_out.extend(reason.map(|reason| LeftOut::new(&column.0, reason)));
        }
        let example =
            FeatureVector::new(self.used().set, [0]).map_err(|cause| cause.to_string())?;
        for subject in semantics.values_mut().flatten() {
            for sample in subject.genuine.iter_mut().chain(&mut subject.forgeries) {
                let Sample::Features(row) = sample else {
                    continue;
                };
                let kept = row
                    .values()
                    .iter()
                    .zip(reasons)
                    .filter(|own| own.1.is_none());
                *row = example
                    .sibling(kept.map(|own| *own.0))
                    .map_err(|_| "no column is left that varies from row to row")?;
            }
        }
        Ok(())
    }
}

pub(super) fn is_among(name: &str, names: &[String]) -> bool {
    names
        .iter()
        .any(|own| own.to_lowercase() == name.to_lowercase())
}

/// Every semantic's subjects, with their features' values.
pub(super) fn rows(semantics: &Semantics<Sample>) -> Vec<Subject<&[f64]>> {
    fn values(samples: &[Sample]) -> Vec<&[f64]> {
        samples
            .iter()
            .filter_map(|sample| {
                if let Sample::Features(row) = sample {
                    Some(row.values())
                } else {
                    None
                }
            })
            .collect()
    }
    let subjects = semantics.values().flatten();
    subjects
        .map(|own| Subject {
            id: own.id.clone(),
            genuine: values(&own.genuine),
            forgeries: values(&own.forgeries),
        })
        .collect()
}

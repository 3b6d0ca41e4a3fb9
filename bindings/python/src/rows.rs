//! A corpus as one matrix for Python, and as the same rows by subject for an audit.

use std::cell::RefCell;
use std::convert::Infallible;
use std::sync::Arc;

use bkg_audit::{Numeric, Samples};
use bkg_core::Subject;
use bkg_features::FeatureSet;
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::errors::of_audit;

/// One reading, which Python knows by its place in the matrix.
#[derive(Clone)]
pub(crate) struct Row {
    pub(crate) index: usize,
    numbers: Arc<[f64]>,
}

impl Numeric for Row {
    fn numbers(&self) -> Vec<f64> {
        self.numbers.to_vec()
    }
}

/// Each subject's genuine readings and then their forgeries, one subject after another.
#[pyclass(frozen)]
pub(crate) struct Rows {
    pub(crate) subjects: Vec<Subject<Row>>,
    /// For bit strings, every bit and whether it is valid.
    bits: Option<[Vec<bool>; 2]>,
}

impl Rows {
    /// Pen samples are measured with `set`.
    pub(crate) fn of(samples: &Samples, set: FeatureSet) -> PyResult<Self> {
        let Samples::Bits(subjects) = samples else {
            let subjects = samples
                .measured(|pen| set.bare_reading(pen))
                .map_err(of_audit)?;
            return Ok(Self {
                subjects: numbered(&subjects),
                bits: None,
            });
        };
        let codes = || {
            subjects
                .iter()
                .flat_map(|subject| subject.genuine.iter().chain(&subject.forgeries))
        };
        let valid = codes().flat_map(|code| (0..code.bit_len()).map(|bit| code.is_valid(bit)));
        let bits = Some([
            codes().flat_map(|code| code.bits()).collect(),
            valid.collect(),
        ]);
        Ok(Self {
            subjects: numbered(subjects),
            bits,
        })
    }

    fn all(&self) -> impl Iterator<Item = &Row> {
        self.subjects
            .iter()
            .flat_map(|subject| subject.genuine.iter().chain(&subject.forgeries))
    }

    fn matrix<'py, T: numpy::Element>(
        &self,
        py: Python<'py>,
        values: Vec<T>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let rows = self.all().count();
        let shape = [rows, values.len() / rows];
        Ok(PyArray1::from_vec(py, values).reshape(shape)?.into_any())
    }
}

#[pymethods]
impl Rows {
    fn readings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.bits {
            Some([bits, _]) => self.matrix(py, bits.clone()),
            None => self.matrix(
                py,
                self.all()
                    .flat_map(|row| row.numbers.iter().copied())
                    .collect(),
            ),
        }
    }

    fn masks<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.bits
            .as_ref()
            .map(|[_, valid]| self.matrix(py, valid.clone()))
            .transpose()
    }

    /// Each subject's name, genuine readings and forgeries.
    fn counts(&self) -> Vec<(&str, usize, usize)> {
        self.subjects
            .iter()
            .map(|s| (s.id.as_str(), s.genuine.len(), s.forgeries.len()))
            .collect()
    }
}

fn numbered<R: Numeric>(subjects: &[Subject<R>]) -> Vec<Subject<Row>> {
    let indices = RefCell::new(0..);
    let row = |reading: &R| {
        let index = indices.borrow_mut().next().unwrap_or(0);
        Ok::<_, Infallible>(Row {
            index,
            numbers: reading.numbers().into(),
        })
    };
    subjects
        .iter()
        .flat_map(|subject| subject.try_map(row))
        .collect()
}

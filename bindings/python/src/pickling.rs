//! Rust's values as the bytes of a pickle. Their form may change in any release.

use pyo3::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::errors::{input, internal};
use crate::work::released;

/// The arguments from which a class's `__new__` makes `value` again.
pub(crate) fn dumped(py: Python<'_>, value: &(impl Serialize + Sync)) -> PyResult<(Vec<u8>,)> {
    released(py, || {
        Ok((postcard::to_allocvec(value).map_err(internal)?,))
    })
}

pub(crate) fn loaded<T: DeserializeOwned + Send>(py: Python<'_>, pickled: &[u8]) -> PyResult<T> {
    let fault = |_| input("the pickle is damaged, or is from another release of bkg");
    released(py, || postcard::from_bytes(pickled).map_err(fault))
}

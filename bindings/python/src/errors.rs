//! Rust's errors as the package's exceptions.

use std::fmt::Display;
use std::io;
use std::path::Path;

use bkg_audit::AuditError;
use pyo3::{PyErr, import_exception};

import_exception!(bkg._errors, Error);
import_exception!(bkg._errors, InputError);
import_exception!(bkg._errors, Mismatch);
import_exception!(bkg._errors, Refused);
import_exception!(bkg._errors, TemplateError);

pub(crate) fn input(cause: impl Display) -> PyErr {
    InputError::new_err(cause.to_string())
}

pub(crate) fn internal(cause: impl Display) -> PyErr {
    Error::new_err(cause.to_string())
}

/// The same kind of `OSError`, with the path.
pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> PyErr {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

pub(crate) fn of_key(error: impl Into<bkg::Error>) -> PyErr {
    let error = error.into();
    let message = error.to_string();
    match error {
        bkg::Error::Mismatch => {
            Mismatch::new_err("no match: the samples or the second secret are wrong")
        }
        bkg::Error::Refused(bkg::Refusal::Odd { samples }) => Refused::new_err((message, samples)),
        bkg::Error::Refused(_) | bkg::Error::TooFewSamples { .. } => Refused::new_err(message),
        bkg::Error::Template(_) | bkg::Error::FirstFormat => TemplateError::new_err(message),
        bkg::Error::System(_) | bkg::Error::Cancelled => internal(message),
        _ => input(message),
    }
}

pub(crate) fn of_audit(error: impl Into<AuditError>) -> PyErr {
    match error.into() {
        refusal @ AuditError::Refused(_) => Refused::new_err(refusal.to_string()),
        fault @ (AuditError::WrongPrediction { .. } | AuditError::Cancelled) => internal(fault),
        other => input(other),
    }
}

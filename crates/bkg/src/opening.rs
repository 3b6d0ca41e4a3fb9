use bkg_core::{Stored, TemplateError, scheme_of};
use bkg_schemes::{GridLock, Guarded, Opened, SampleLock, Secret};

use crate::sample::{bit_strings, feature_vectors};
use crate::{Error, Sample};

/// Gives a template's key again, if `secret` is right and one of `samples`, or their mean, is near
/// enough. After a miss, pass the next try with the earlier ones.
///
/// # Errors
///
/// [`Error::Mismatch`] for wrong samples and for a wrong secret alike. Owners are rejected now and
/// then, so let them try again. [`Error::Secret`] for a secret of another kind than the template's, and
/// [`Error::Template`] and [`Error::Sample`] for bad input.
pub fn key_gen(template: &[u8], samples: &[Sample], secret: &Secret) -> Result<Opened, Error> {
    key_gen_until(template, samples, secret, |_| false)
}

/// The same, but it stops soon after `is_cancelled` returns true. That is told what share of the work
/// is done, from 0 to 1, about a hundred times in each search, so it can show progress too. The password hash cannot be interrupted.
///
/// # Errors
///
/// [`Error::Cancelled`], and those of [`key_gen`].
pub fn key_gen_until(
    template: &[u8],
    samples: &[Sample],
    secret: &Secret,
    is_cancelled: impl FnMut(f64) -> bool,
) -> Result<Opened, Error> {
    key_gen_on(1, template, samples, secret, is_cancelled)
}

/// The same, with the search shared among up to so many `threads`, which shortens a rejection.
///
/// # Errors
///
/// As [`key_gen_until`].
pub fn key_gen_on(
    threads: usize,
    template: &[u8],
    samples: &[Sample],
    secret: &Secret,
    is_cancelled: impl FnMut(f64) -> bool,
) -> Result<Opened, Error> {
    check_some(samples)?;
    Ok(match Stored::from_bytes(template)? {
        Stored::Grid(template) => {
            let readings = feature_vectors(samples, template.profile())?;
            Guarded::<GridLock>::open_on(threads, secret, &readings, &template, is_cancelled)?
        }
        Stored::Sample(template) => {
            let readings = bit_strings(samples, template.profile())?;
            Guarded::<SampleLock>::open_on(threads, secret, &readings, &template, is_cancelled)?
        }
        _ => return Err(not_a_lock(template)),
    })
}

pub(crate) fn check_some(samples: &[Sample]) -> Result<(), Error> {
    match samples {
        [] => Err(Error::TooFewSamples {
            needed: 1,
            found: 0,
        }),
        _ => Ok(()),
    }
}

pub(crate) fn not_a_lock(template: &[u8]) -> Error {
    let wrong = |found: &str| TemplateError::WrongScheme {
        expected: "grid-lock or sample-lock",
        found: found.into(),
    };
    scheme_of(template).map_or_else(Error::from, |found| wrong(found).into())
}

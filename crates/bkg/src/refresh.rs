use bkg_core::{CryptoRng, Key, LockProfile, Stored, Template};
use bkg_schemes::{GridLock, Guarded, LockEnrollment, Refresh, SampleLock, Secret};

use crate::doubt::Distinct;
use crate::opening::{check_some, not_a_lock};
use crate::sample::{bit_strings, feature_vectors};
use crate::system_rng::with_system_rng;
use crate::{Error, Sample};

/// Opens a template as [`key_gen`](crate::key_gen) does, and makes a new one for the same key, which
/// has moved towards `samples`. A hand drifts, so do this now and then, and store the result in the
/// old template's place. Old copies still open. All refreshes together take it only a little way from
/// its first enrolment, and none lowers the cost of its password.
///
/// [`RefreshOptions`] changes the password.
///
/// # Errors
///
/// Those of [`key_gen`](crate::key_gen), [`Error::Refused`] if the new template would be weak,
/// [`Error::Secret`] if a new password is unfit, and [`Error::FirstFormat`]. The old template is then as good as before.
pub fn refresh(template: &[u8], samples: &[Sample], secret: &Secret) -> Result<Refreshed, Error> {
    RefreshOptions::default()
        .following(true)
        .refresh(template, samples, secret)
}

/// What a refresh returns.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refreshed {
    /// The key, which is the same as before.
    pub key: Key,
    /// Store this in place of the old template, in one step and only if that is unchanged, as `store` does.
    pub template: Vec<u8>,
}

/// A refresh that changes only what it is told to.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RefreshOptions(Refresh);

impl RefreshOptions {
    /// Puts the new template behind `secret`. Old copies still open with the old one.
    pub fn new_secret(mut self, secret: Secret) -> Self {
        self.0.new_secret = Some(secret);
        self
    }

    /// Whether the template moves towards the samples, as it does in [`refresh`].
    pub fn following(mut self, follow: bool) -> Self {
        self.0.follow = follow;
        self
    }

    /// Refreshes with the system's generator.
    ///
    /// # Errors
    ///
    /// As [`refresh`].
    pub fn refresh(
        &self,
        template: &[u8],
        samples: &[Sample],
        secret: &Secret,
    ) -> Result<Refreshed, Error> {
        self.refresh_until(template, samples, secret, |_| false)
    }

    /// The same, with `is_cancelled` as in [`key_gen_until`](crate::key_gen_until).
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`], and those of [`refresh`].
    pub fn refresh_until(
        &self,
        template: &[u8],
        samples: &[Sample],
        secret: &Secret,
        is_cancelled: impl FnMut(f64) -> bool,
    ) -> Result<Refreshed, Error> {
        with_system_rng(|rng| self.refresh_with(template, samples, secret, rng, is_cancelled))
    }

    /// The same with a generator of your own.
    ///
    /// # Errors
    ///
    /// [`Error::Cancelled`], and those of [`refresh`].
    pub fn refresh_with<R: CryptoRng + ?Sized>(
        &self,
        template: &[u8],
        samples: &[Sample],
        secret: &Secret,
        rng: &mut R,
        is_cancelled: impl FnMut(f64) -> bool,
    ) -> Result<Refreshed, Error> {
        check_some(samples)?;
        match Stored::from_bytes(template)? {
            Stored::Grid(template) => {
                let readings = feature_vectors(samples, template.profile())?;
                refreshed(Guarded::<GridLock>::refresh(
                    secret,
                    &readings,
                    &template,
                    &self.0,
                    rng,
                    is_cancelled,
                )?)
            }
            Stored::Sample(template) => {
                let readings = bit_strings(samples, template.profile())?;
                let readings = Distinct::new(readings, template.profile().can_repeat()).readings;
                refreshed(Guarded::<SampleLock>::refresh(
                    secret,
                    &readings,
                    &template,
                    &self.0,
                    rng,
                    is_cancelled,
                )?)
            }
            _ => Err(not_a_lock(template)),
        }
    }
}

fn refreshed<P: LockProfile>(sealed: LockEnrollment<P>) -> Result<Refreshed, Error> {
    Ok(Refreshed {
        template: sealed.template.to_bytes()?,
        key: sealed.key,
    })
}

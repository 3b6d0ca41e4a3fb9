//! The calls that most tests make, with one seed and one device key.

use bkg_core::templates::LockTemplate;
use bkg_core::testing::seeded_rng;
use bkg_core::{Enroll, EnrollError, Enrollment, KeyGenError};
use bkg_schemes::{Guarded, Lock, Opened, Secret};

pub(crate) fn secret() -> Secret {
    Secret::device_key(&[7; 32])
}

pub(crate) fn enrol<S: Enroll>(scheme: &S, own: &[S::Reading]) -> Enrollment<S::Template, S::Key> {
    scheme.enroll(own, &mut seeded_rng(0)).unwrap()
}

pub(crate) fn fault<S: Enroll>(scheme: &S, readings: &[S::Reading]) -> EnrollError {
    scheme.enroll(readings, &mut seeded_rng(0)).err().unwrap()
}

pub(crate) fn open<L: Lock>(
    probes: &[L::Reading],
    template: &LockTemplate<L::Parameters>,
    threads: usize,
) -> Result<Opened, KeyGenError> {
    Guarded::<L>::open(&secret(), probes, template, threads, |_| false)
}

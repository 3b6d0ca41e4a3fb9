//! Biometric key generators: two locks for applications, and six [`published`] schemes to study.
//!
//! An application is best served by the `bkg` crate, which wraps the locks in one call each way.
//!
//! A lock **adds bits to a password; it does not replace one**. Apart from hash outputs, nothing in
//! its template depends on the person, so an attacker who steals it must search. For handwriting
//! that search is short, and very short for someone who has practised the signature. Neither lock
//! is peer-reviewed or constant-time.
//!
//! ```
//! use bkg_core::{Enroll, GridTemplate, KeyGen, Template};
//! use bkg_features::{FeatureSet, PenSample, Point};
//! use bkg_schemes::{GridLock, Lock, Secret};
//! # let mut rng = bkg_core::testing::seeded_rng(0);
//! # fn capture(attempt: u32) -> Vec<Vec<Point>> {
//! #     let point = |step: u32| {
//! #         let t = f64::from(step) / (250.0 + f64::from(attempt));
//! #         let x = 4000.0 * t + 350.0 * (41.0 * t).cos() + 200.0 * (17.0 * t).sin();
//! #         let y = 600.0 * (44.0 * t).sin() * (1.2 + (9.0 * t).cos());
//! #         Point::new(x, y, 10.0 * f64::from(step))
//! #     };
//! #     vec![(0..110).map(point).collect(), (125..250).map(point).collect()]
//! # }
//!
//! // `capture` gives strokes of `Point::new(x, y, milliseconds)`; `rng` is the system's generator.
//! let read = |attempt| Ok::<_, bkg_core::Cause>(FeatureSet::Motion.reading(&PenSample::new(capture(attempt))?)?);
//! let lock = GridLock::pen()?.with_secret(Secret::password("correct horse")?);
//!
//! let readings = (0..5).map(read).collect::<Result<Vec<_>, _>>()?;
//! let enrolled = lock.enroll(&readings, &mut rng)?;
//! let stored = enrolled.template.to_bytes()?;
//!
//! let key = lock.key_gen(&read(5)?, &GridTemplate::from_bytes(&stored)?)?;
//! assert_eq!(key, enrolled.key);
//! # Ok::<(), bkg_core::Cause>(())
//! ```
//!
//! [`GridLock`] takes any feature vectors, and [`SampleLock`] bit strings such as iris codes.
//! [`Calibrate`] fits either to a population. [`Guarded::bind`] moves a key to a new enrolment, and
//! [`Guarded::refresh`] follows a drifting hand or changes the password.
//!
//! A lock that has not been told about its second secret does not enrol:
//!
//! ```compile_fail,E0599
//! # use bkg_core::{Enroll, testing::seeded_rng};
//! bkg_schemes::GridLock::pen().unwrap().enroll(&[], &mut seeded_rng(0));
//! ```
//!
//! # Cargo features
//!
//! All are on by default: `calibrate` fits profiles, `published` has the schemes from the
//! literature, and `batched-hash` searches through an interface of blake3's that is outside its
//! semver promise. The keys are the same without it.

#[cfg(feature = "published")]
pub mod codes;
mod consensus;
mod locks;
#[cfg(feature = "published")]
pub mod published;

pub use bkg_core::SecretError;
#[cfg(feature = "calibrate")]
pub use locks::{Calibrate, GridSettings, MIN_SUBJECTS, SampleSettings};
pub use locks::{
    GridLock, Guarded, KEY_LEN, Lock, LockEnrollment, Opened, Refresh, RefreshError, SampleLock,
    Secret, bits_added_to_password,
};

/// The inner parts of the schemes that an audit needs, and an application does not.
pub mod analysis {
    pub use crate::consensus::consensus;
    #[cfg(feature = "calibrate")]
    pub use crate::locks::{BitModel, Sieve, SubsetGuessing, nearest_pairs};
    pub use crate::locks::{Grids, Subsets, locker_counts};
}

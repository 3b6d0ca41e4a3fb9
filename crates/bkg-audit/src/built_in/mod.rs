//! The built-in schemes and experiments. Each scheme is one file or folder that sets up an
//! [`Audit`](crate::Audit) through what any other crate can use, and one line in `options.rs`.

mod bio_hashing;
mod biometric_hash;
mod calibration;
mod fuzzy_commitment;
mod fuzzy_vault;
mod hao_wah;
mod iron_mask;
mod locks;
mod options;
mod scheme;
mod statistics;
mod study;
mod tracing;

pub use self::calibration::CalibrationOptions;
pub use self::options::{AuditOptions, scheme_names};
pub use self::study::{
    Figures, Fusion, HashSize, SemanticStudy, StudyOptions, StudyReport, SweepPoint,
};

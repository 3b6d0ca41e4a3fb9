//! The ground rules of an audit: how a corpus is split, and what an adversary may know.

mod auditable;
mod columns;
mod contents;
mod error;
mod population;
mod progress;
mod rehearsal;
mod settings;
mod within;

pub use self::auditable::{Auditable, Enrolled, Member};
pub(crate) use self::columns::Columns;
pub(crate) use self::contents::{Contents, packed};
pub use self::error::AuditError;
pub(crate) use self::error::in_order;
pub use self::population::Population;
pub(crate) use self::population::{MAX_SAMPLED_READINGS, MAX_SAMPLED_SUBJECTS, is_checking};
pub(crate) use self::progress::Stage;
pub(crate) use self::rehearsal::{Rehearsal, Rehearsals, outline, window};
pub(crate) use self::settings::split;
pub use self::settings::{EnrollFrom, Protocol};
pub use self::within::Within;
pub(crate) use self::within::{USUAL_TARGET, distance, least_tolerance};

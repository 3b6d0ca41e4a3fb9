//! The ground rules of an audit: how a corpus is split, and what an adversary may know.

mod auditable;
mod error;
mod population;
mod progress;
mod settings;

pub use self::auditable::{Auditable, Enrolled};
pub use self::error::AuditError;
pub(crate) use self::error::in_order;
pub(crate) use self::population::{MAX_SAMPLED_READINGS, MAX_SAMPLED_SUBJECTS};
pub use self::population::{Member, Population};
pub(crate) use self::progress::Stage;
pub use self::progress::{Progress, Step, quiet};
pub(crate) use self::settings::split;
pub use self::settings::{EnrollFrom, Protocol};

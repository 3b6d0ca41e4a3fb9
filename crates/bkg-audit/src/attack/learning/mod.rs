//! Models that are fitted to the attacker's own enrolments.

mod linker;
mod ridge;

pub(super) use self::linker::Linker;
pub(super) use self::ridge::Ridge;

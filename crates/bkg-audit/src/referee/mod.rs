//! Runs an audit. It is the only code that holds both a target's secrets and an adversary's guesses.

mod audit;
mod ceiling;
mod fold;
mod guess;
mod impostors;
mod inference;
mod key_trials;
mod oracle;
mod prices;
mod run;
mod schedule;
mod spot_check;
mod summary;
mod target;
mod tuning;

pub use self::audit::Audit;
pub use self::guess::{GuessReport, TargetCost};
pub use self::key_trials::{KeyTrial, KeyTrials, TrialKind};

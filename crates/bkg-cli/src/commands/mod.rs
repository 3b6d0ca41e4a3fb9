//! One module per subcommand.

mod audit;
mod calibrate;
mod enroll;
mod features;
mod guess;
mod inspect;
mod keygen;
mod link;
mod rates;
mod simulate;
mod study;

use bkg_features::FeatureSet;
use clap::builder::{PossibleValue, TypedValueParser};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Audit(audit::Audit),
    Study(study::Study),
    Features(features::Features),
    Guess(guess::Guess),
    Rates(rates::Rates),
    Link(link::Link),
    Simulate(simulate::Simulate),
    Calibrate(calibrate::Calibrate),
    Enroll(enroll::Enroll),
    Keygen(keygen::Keygen),
    Inspect(inspect::Inspect),
}

impl Command {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Audit(command) => command.run(),
            Self::Study(command) => command.run(),
            Self::Features(command) => command.run(),
            Self::Guess(command) => command.run(),
            Self::Rates(command) => command.run(),
            Self::Link(command) => command.run(),
            Self::Simulate(command) => command.run(),
            Self::Calibrate(command) => command.run(),
            Self::Enroll(command) => command.run(),
            Self::Keygen(command) => command.run(),
            Self::Inspect(command) => command.run(),
        }
    }
}

/// Reads a feature set's name, or several joined by `+`, and lists the names in the help.
#[derive(Clone)]
struct SetNames;

impl TypedValueParser for SetNames {
    type Value = FeatureSet;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<FeatureSet, clap::Error> {
        str::parse::<FeatureSet>.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(
            FeatureSet::ALL.iter().map(|set| set.name().into()),
        ))
    }
}

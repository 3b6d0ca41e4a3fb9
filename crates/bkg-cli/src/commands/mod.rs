//! One module per subcommand.

mod audit;
mod calibrate;
mod enroll;
mod features;
mod guess;
mod inspect;
mod keygen;
mod rates;
mod simulate;
mod study;

use bkg_features::FeatureSet;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Audit(audit::Audit),
    Study(study::Study),
    Features(features::Features),
    Guess(guess::Guess),
    Rates(rates::Rates),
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
            Self::Simulate(command) => command.run(),
            Self::Calibrate(command) => command.run(),
            Self::Enroll(command) => command.run(),
            Self::Keygen(command) => command.run(),
            Self::Inspect(command) => command.run(),
        }
    }
}

fn feature_set() -> impl TypedValueParser<Value = FeatureSet> {
    PossibleValuesParser::new(FeatureSet::ALL.iter().map(|set| set.name()))
        .try_map(|name| name.parse::<FeatureSet>())
}

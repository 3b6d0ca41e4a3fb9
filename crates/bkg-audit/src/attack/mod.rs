//! Attacks: what an adversary is given, what it hands back, and the generic ones.

mod adversary;
mod best_first;
mod common_keys;
mod forger;
mod forgery_search;
mod frame;
mod guessing_distance;
mod in_turn;
mod key_randomness;
mod learning;
mod nearness;
pub(crate) mod oracle;
mod plain;
mod prediction;
mod pricing;
pub(crate) mod privacy;
mod standardiser;

pub use self::best_first::BestFirst;
pub(crate) use self::best_first::likeliest_first;
pub(crate) use self::common_keys::{CommonKeys, commonest_first};
pub use self::forger::{Forge, Forger, Practice, Skilled};
pub use self::forgery_search::ForgerySearch;
pub(crate) use self::forgery_search::Misses;
pub(crate) use self::frame::Frame;
pub(crate) use self::guessing_distance::{gd_population, gd_template, in_depth};
pub use self::in_turn::InTurn;
pub use self::key_randomness::KeyRandomness;
pub(crate) use self::key_randomness::{KeyExaminer, KeySample};
pub(crate) use self::nearness::Nearness;
pub(crate) use self::plain::{replay, small_keys};
pub use self::standardiser::Standardiser;

use self::adversary::NO_POPULATION;
pub use self::adversary::{
    Adversary, Attack, Clues, Guesses, LockerSearch, adversary, inapplicable,
};
pub use self::prediction::{Prediction, Predictor, Screen};
pub use self::pricing::{Pricer, RefereePricing};

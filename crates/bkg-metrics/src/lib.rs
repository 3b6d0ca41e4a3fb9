//! Measures of what a biometric key is worth.

mod appendix_b;
mod best_first;
mod column;
mod error;
mod guessing;
mod hashes;
mod information;
mod linkability;
mod log_space;
mod rate;
mod scores;
mod selection;
mod table;
mod tally;

pub use appendix_b::AppendixB;
pub use best_first::{
    ChowLiuModel, GaussianModel, GuessOrder, IndependentModel, Rank, best_model, search,
};
pub use error::{MetricsError, Result};
pub use guessing::{
    alpha_guesswork_bits, guessing_distance, guessing_entropy, success_rate_bits, work_factor_bits,
};
pub use hashes::{HammingHistograms, Reproducibility, canberra, hamming};
pub use information::{
    collision_entropy, conditional_entropy, corrected_mutual_information, entropy, joint_entropy,
    min_entropy, mutual_information, mutual_information_with_pair, shannon_entropy,
};
pub use linkability::{Linkability, LinkabilityBin};
pub use rate::Rate;
pub use scores::{DetPoint, Direction, Eer, OperatingPoint, Scores};
pub use selection::{fuse_hashes, fuse_scores, select_by_entropy};
pub use table::KeyTable;

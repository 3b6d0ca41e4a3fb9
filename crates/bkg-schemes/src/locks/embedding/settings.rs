use bkg_core::{BitString, FeatureVector};

use super::treatments::Fit;
use crate::locks::mechanism::DEFAULT_BUDGET;

/// Fits a [`SignLock`](super::SignLock)'s profile to a population.
///
/// It centres embeddings, and damps their widest directions, if that parts held-out owners from strangers. Codes get a filter. It then
/// takes the largest subsets that meet the target FRR.
#[derive(Clone, Debug)]
pub struct SignSettings<R: Fit> {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment. The default is 5 embeddings, or 3 codes.
    pub enrolment_samples: usize,
    /// How many readings each attempt to open gives. The default is 1.
    pub probes: usize,
    /// The most guesses that a search makes on average, up to 2^26. The default is about 2^25.7.
    pub max_budget: u32,
    /// The largest template. The default, 400,000 bytes, holds all the lockers that are of use.
    pub max_template_bytes: usize,
    /// How codes turn. How far they do is measured.
    pub turning: R::Turning,
}

/// The settings for embeddings.
pub type EmbeddingSettings = SignSettings<FeatureVector>;
/// The settings for codes that turn.
pub type RingSettings = SignSettings<BitString>;

impl<R: Fit> Default for SignSettings<R> {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: if R::IS_FILTERED { 3 } else { 5 },
            probes: 1,
            max_budget: DEFAULT_BUDGET,
            max_template_bytes: 400_000,
            turning: R::Turning::default(),
        }
    }
}

impl EmbeddingSettings {
    /// Shorter readings have too few directions for this lock to be the stronger, so they are not offered to it.
    pub const MIN_LEN: usize = 64;
}

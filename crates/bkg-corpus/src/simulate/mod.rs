//! Simulated corpora. They are this project's own, and their subjects' names say what they are.

mod hand;
mod iris;
mod pen;
mod script;

pub use self::iris::simulate_iris;
pub use self::pen::simulate_pen;
use crate::CorpusError;

/// The size and seed of a simulated corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simulation {
    /// The number of subjects.
    pub subjects: usize,
    /// Genuine samples of each subject, per semantic.
    pub samples: usize,
    /// One seed gives one corpus.
    pub seed: u64,
}

impl Simulation {
    /// The most genuine samples per semantic, over all subjects.
    pub const MAX_SAMPLES: usize = 100_000;

    /// So many `subjects`, with so many `samples` of each.
    pub fn new(subjects: usize, samples: usize, seed: u64) -> Self {
        Self {
            subjects,
            samples,
            seed,
        }
    }

    fn check(self) -> Result<(), CorpusError> {
        let total = self.subjects.saturating_mul(self.samples);
        match self.subjects >= 2 && (1..=Self::MAX_SAMPLES).contains(&total) {
            true => Ok(()),
            false => Err(CorpusError::Settings(
                "a simulation takes at least 2 subjects and 1 sample of each, and subjects × \
                 samples is limited to 100,000",
            )),
        }
    }
}

impl Default for Simulation {
    fn default() -> Self {
        Self::new(40, 20, 0)
    }
}

fn subject_id(index: usize) -> String {
    format!("simulated-{}", index + 1)
}

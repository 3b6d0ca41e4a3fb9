use crate::locks::mechanism::DEFAULT_BUDGET;

/// Fits a [`GridLock`](super::GridLock)'s profile to a population.
///
/// Features are standardised and bounded, whitened by the shrunk scatter within subjects, and
/// projected on the directions in which subjects, and their forgers, differ most. Inner folds
/// then measure the noise and the spread of people along those directions, on subjects whom the
/// projection has not seen, and pick the number of directions and the narrowest cells that meet the
/// target FRR within the budget.
///
/// Fields may be added, so end a literal with `..GridSettings::default()`.
#[derive(Clone, Debug)]
pub struct GridSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment: as many as will enrol.
    pub enrolment_samples: usize,
    /// How many readings each attempt to open gives. The default is 1.
    pub probes: usize,
    /// The most guesses in one search, up to 2^26. The default is about 2^25.7.
    pub max_budget: u32,
}

impl Default for GridSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 10,
            probes: 1,
            max_budget: DEFAULT_BUDGET,
        }
    }
}

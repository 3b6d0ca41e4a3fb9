use bkg_core::Rings;

use crate::locks::mechanism::DEFAULT_BUDGET;

/// Fits a [`SampleLock`](super::SampleLock)'s profile to a population.
///
/// It drops bits that are often masked or nearly constant, and groups the rest so that subsets
/// avoid correlated bits. It takes as many lockers as the template size allows, and the largest
/// subsets that then meet the target FRR. Once subsets have 112 bits, it takes only the lockers that
/// twice the population's errors need.
#[derive(Clone, Debug)]
pub struct SampleSettings {
    /// Names the population in the profile.
    pub source: String,
    /// How many of each subject's first samples stand for an enrolment. The default is 3.
    pub enrolment_samples: usize,
    /// The largest template. The default is 6,000,000 bytes.
    pub max_template_bytes: usize,
    /// How many readings each attempt to open gives. The default is 1.
    pub probes: usize,
    /// The most guesses in one search, up to 2^26. The default is about 2^25.7.
    pub max_budget: u32,
    /// How the readings turn. [`Rings::NONE`] says that they do not. By default those of 2,048 bits
    /// turn as iris codes, and others do not. How far they turn is measured.
    pub rings: Option<Rings>,
    /// On by default. Turn it off only to measure what avoiding correlated bits gains.
    pub avoid_correlated_bits: bool,
}

impl Default for SampleSettings {
    fn default() -> Self {
        Self {
            source: String::new(),
            enrolment_samples: 3,
            max_template_bytes: 6_000_000,
            probes: 1,
            max_budget: DEFAULT_BUDGET,
            rings: None,
            avoid_correlated_bits: true,
        }
    }
}

impl SampleSettings {
    /// How readings of `bits` bits turn under these settings, if they do.
    pub fn rings_for(&self, bits: usize) -> Option<Rings> {
        self.rings
            .or((bits == Rings::IRIS_BITS).then_some(Rings::IRIS))
            .filter(|&rings| rings != Rings::NONE)
    }
}

use alloc::string::String;
use alloc::vec::Vec;

use super::{LockParameters, MAX_BUDGET, Provenance};
use crate::template::wire::require;
use crate::{FeatureVector, TemplateError};

/// The grid lock's parameters. Lengths are in cell widths.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct GridParameters {
    /// The feature set of the readings.
    pub set: String,
    /// Per feature, the population's mean and the inverse of its deviation (0 if it is constant).
    pub standards: Vec<(f64, f64)>,
    /// The axes of the grids: 1 to 56 of them. With more, a cell would not fit a locker's one hash block.
    pub directions: Vec<Direction>,
    /// The noise model. Entry i is the cost of a cell whose centre is i/32 from the probe, and a
    /// cell past the table's end is never tried. It has 17 to 128 entries.
    pub costs: Vec<u8>,
    /// The most cells that one search tries, up to 2^26.
    pub budget: u32,
    /// Enrolment refuses readings whose RMS z-score is above this.
    pub max_strangeness: f32,
    /// The number of grids, each with its locker: 1 to 256.
    pub grids: u16,
    /// No cell is tried whose costs, over all directions, sum to more. At its most, 1,023, it is the budget
    /// that ends a search.
    pub stop_cost: u16,
    /// Where they came from.
    pub provenance: Provenance,
}

/// One axis of the grids.
#[derive(Clone, Debug, PartialEq)]
pub struct Direction {
    /// A reading lies at `offset + Σ weight · 3·tanh(z / 3)`, over its features' z-scores.
    pub weights: Vec<f32>,
    /// Puts the population's mean at 0.
    pub offset: f32,
    /// The search starts from the probe's position times this, from 0 to 1.
    pub pull: f32,
    /// The deviation of enrolled positions between people.
    pub spread: f32,
}

impl GridParameters {
    /// The most grids.
    pub const MAX_GRIDS: u16 = 256;
    /// The highest cost at which a search may stop.
    pub const MAX_STOP_COST: u16 = 1023;
    /// Entries of the cost table per cell width.
    pub const COST_STEPS: usize = 32;
}

impl LockParameters for GridParameters {
    const LOCK: &'static str = "grid-lock";
    const PROFILE: &'static str = "grid-lock-profile";

    fn check(&self) -> Result<(), TemplateError> {
        let (features, axes) = (self.standards.len(), &self.directions);
        let has_features = (1..=FeatureVector::MAX_LEN).contains(&features);
        let is_finite = self
            .standards
            .iter()
            .all(|s| s.0.is_finite() && s.1.is_finite());
        require(
            has_features && is_finite,
            "standards",
            "a profile has 1 to 4,096 features, with finite means and deviations",
        )?;
        let is_sound = |d: &Direction| {
            let mut numbers = d.weights.iter().chain([&d.offset, &d.spread]);
            let in_range = (0.0..=1.0).contains(&d.pull) && d.spread > 0.0;
            d.weights.len() == features && in_range && numbers.all(|n| n.is_finite())
        };
        let are_sound = (1..=56).contains(&axes.len()) && axes.iter().all(is_sound);
        require(
            are_sound,
            "directions",
            "a profile has 1 to 56, which weigh every feature with finite numbers in range",
        )?;
        let has_costs = (17..=128).contains(&self.costs.len());
        require(has_costs, "costs", "a cost table has 17 to 128 entries")?;
        let is_affordable = (1..=MAX_BUDGET).contains(&self.budget);
        require(is_affordable, "budget", "a search is limited to 2^26")?;
        require(
            self.max_strangeness > 0.0,
            "max_strangeness",
            "it is positive",
        )?;
        let has_grids = (1..=Self::MAX_GRIDS).contains(&self.grids);
        require(has_grids, "grids", "a template has 1 to 256 grids")?;
        let stops = self.stop_cost <= Self::MAX_STOP_COST;
        require(stops, "stop_cost", "a search stops by a cost of 1,023")
    }

    fn lockers(&self) -> usize {
        self.grids.into()
    }

    fn memo_len(&self) -> usize {
        size_of::<f32>() * self.directions.len()
    }

    fn budget(&self) -> u32 {
        self.budget
    }

    fn provenance(&self) -> &Provenance {
        &self.provenance
    }
}

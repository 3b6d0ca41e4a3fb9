use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::seal::FIRST_MAX_BUDGET;
use super::{LockProfile, LockTemplate, MAX_BUDGET, Provenance, require};
use crate::{FeatureVector, Shared, TemplateError};

/// The template of the grid lock.
pub type GridTemplate = LockTemplate<GridProfile>;

/// The grid lock's checked [parameters](GridParameters).
#[derive(Clone, Debug, PartialEq)]
pub struct GridProfile {
    parameters: Shared<GridParameters>,
}

/// The grid lock's parameters. Lengths are in cell widths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GridParameters {
    /// The feature set of the readings.
    pub set: String,
    /// Per feature, the population's mean and the inverse of its deviation (0 if it is constant).
    pub standards: Vec<(f64, f64)>,
    /// The axes of the grid: 1 to 56 of them, or 31 in format 1.
    pub directions: Vec<Direction>,
    /// The noise model. Entry i is the cost of a cell whose centre is i/32 from the probe, and a
    /// cell past the table's end is never tried. It has 17 to 128 entries.
    pub costs: Vec<u8>,
    /// The most cells that one search tries: up to 2^26, or 2^22 in format 1.
    pub budget: u32,
    /// Enrolment refuses readings whose RMS z-score is above this.
    pub max_strangeness: f32,
    /// Where they came from.
    pub provenance: Provenance,
    /// The grids of format 2. Format 1 has one grid, and no lockers.
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    #[serde(serialize_with = "super::profile_serde::refuse")]
    pub search: Option<GridSearch>,
}

/// Many grids under one search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GridSearch {
    /// The number of grids, each with its locker: 1 to 256.
    pub grids: u16,
    /// No cell is tried whose costs, over all directions, sum to more. It is at most 1,023.
    pub stop_cost: u16,
}

/// One axis of the grid.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Direction {
    /// A reading lies at `offset + Σ weight · 3·tanh(z / 3)`, over its features' z-scores.
    pub weights: Vec<f32>,
    /// Puts the population's mean at 0.
    pub offset: f32,
    /// The search starts from the probe's position times this, from 0 to 1.
    pub pull: f32,
    /// The deviation of enrolled positions between people.
    pub spread: f32,
    /// Format 1 hashes these into the key, and nothing else reads them. In format 2 they are 0.
    pub trial_shifts: [u8; 32],
}

impl GridProfile {
    /// With more, a cell would not fit a locker's one hash block.
    pub const MAX_DIRECTIONS: usize = 56;
    /// The most grids.
    pub const MAX_GRIDS: u16 = 256;
    /// The highest cost at which a search may stop.
    pub const MAX_STOP_COST: u16 = 1023;
    /// Entries of the cost table per cell width.
    pub const COST_STEPS: usize = 32;

    /// Checks the limits that [`GridParameters`] documents.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(parameters: GridParameters) -> Result<Self, TemplateError> {
        let GridParameters {
            standards,
            directions,
            costs,
            ..
        } = &parameters;
        let (most_directions, most_cells) = match parameters.search {
            Some(_) => (Self::MAX_DIRECTIONS, MAX_BUDGET),
            None => (31, FIRST_MAX_BUDGET),
        };
        parameters
            .provenance
            .check_format(parameters.search.is_some())?;
        if let Some(GridSearch { grids, stop_cost }) = parameters.search {
            require(
                (1..=Self::MAX_GRIDS).contains(&grids),
                "grids",
                "a template has 1 to 256 grids",
            )?;
            require(
                stop_cost <= Self::MAX_STOP_COST,
                "stop_cost",
                "a search stops by a cost of 1,023",
            )?;
            require(
                directions.iter().all(|d| d.trial_shifts == [0; 32]),
                "directions",
                "format 2 has no trial shifts",
            )?;
        }
        require(
            (1..=FeatureVector::MAX_LEN).contains(&standards.len()),
            "standards",
            "a profile has 1 to 4,096 features",
        )?;
        require(
            standards.iter().all(|s| s.0.is_finite() && s.1.is_finite()),
            "standards",
            "means and deviations are finite",
        )?;
        require(
            (1..=most_directions).contains(&directions.len()),
            "directions",
            "a profile has 1 to 56 directions, or 31 in format 1",
        )?;
        for direction in directions {
            require(
                direction.weights.len() == standards.len(),
                "directions",
                "a direction weighs every feature",
            )?;
            let mut numbers = direction
                .weights
                .iter()
                .chain([&direction.offset, &direction.spread]);
            let in_range = (0.0..=1.0).contains(&direction.pull) && direction.spread > 0.0;
            require(
                in_range && numbers.all(|n| n.is_finite()),
                "directions",
                "a direction's numbers are finite and in range",
            )?;
        }
        require(
            (17..=128).contains(&costs.len()),
            "costs",
            "a cost table has 17 to 128 entries",
        )?;
        require(
            (1..=most_cells).contains(&parameters.budget),
            "budget",
            "the search budget is limited to 2^26, or 2^22 in format 1",
        )?;
        require(
            parameters.max_strangeness > 0.0,
            "max_strangeness",
            "the strangeness limit is positive",
        )?;
        Ok(Self {
            parameters: parameters.into(),
        })
    }

    /// The parameters.
    pub fn parameters(&self) -> &GridParameters {
        &self.parameters
    }
}

impl LockProfile for GridProfile {
    const LOCK: &'static str = "grid-lock";

    fn lockers(&self) -> usize {
        self.parameters
            .search
            .map_or(0, |search| search.grids.into())
    }

    fn memo_len(&self) -> usize {
        self.parameters
            .search
            .map_or(0, |_| size_of::<f32>() * self.parameters.directions.len())
    }

    fn budget(&self) -> u32 {
        self.parameters.budget
    }

    fn provenance(&self) -> &Provenance {
        &self.parameters.provenance
    }
}

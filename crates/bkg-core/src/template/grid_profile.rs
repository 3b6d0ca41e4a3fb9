use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{LockProfile, LockTemplate, MAX_BUDGET, Provenance, require};
use crate::{FeatureVector, TemplateError};

/// The template of the grid lock.
pub type GridTemplate = LockTemplate<GridProfile>;

/// The grid lock's checked [parameters](GridParameters).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(GridParameters,)", into = "(GridParameters,)")]
pub struct GridProfile {
    parameters: GridParameters,
}

/// The grid lock's parameters. Lengths are in cell widths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GridParameters {
    /// The feature set of the readings.
    pub set: String,
    /// Per feature, the population's mean and the inverse of its deviation (0 if it is constant).
    pub standards: Vec<(f64, f64)>,
    /// The axes of the grid: 1 to 31 of them.
    pub directions: Vec<Direction>,
    /// The noise model. Entry i is the cost of a cell whose centre is i/32 from the probe, and a
    /// cell past the table's end is never tried. It has 17 to 128 entries.
    pub costs: Vec<u8>,
    /// The most cells that key generation tries.
    pub budget: u32,
    /// Enrolment refuses readings whose RMS z-score is above this.
    pub max_strangeness: f32,
    /// Where they came from.
    pub provenance: Provenance,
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
    /// Grid shifts in 256ths of a cell, over which enrolment estimates a reading's strength.
    pub trial_shifts: [u8; 32],
}

impl GridProfile {
    /// With more, a cell would not fit the verifier's one hash block.
    pub const MAX_DIRECTIONS: usize = 31;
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
            (1..=Self::MAX_DIRECTIONS).contains(&directions.len()),
            "directions",
            "a profile has 1 to 31 directions",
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
            (1..=MAX_BUDGET).contains(&parameters.budget),
            "budget",
            "the search budget is limited to 2^22",
        )?;
        require(
            parameters.max_strangeness > 0.0,
            "max_strangeness",
            "the strangeness limit is positive",
        )?;
        Ok(Self { parameters })
    }

    /// The parameters.
    pub fn parameters(&self) -> &GridParameters {
        &self.parameters
    }
}

impl LockProfile for GridProfile {
    const LOCK: &'static str = "grid-lock";

    fn lockers(&self) -> usize {
        0
    }

    fn budget(&self) -> u32 {
        self.parameters.budget
    }

    fn provenance(&self) -> &Provenance {
        &self.parameters.provenance
    }
}

stored_as!(GridProfile, (GridParameters,), parameters);

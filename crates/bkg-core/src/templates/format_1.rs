//! Format 1, which is read and written back but never enrolled. Its types are frozen, with their
//! fields' names: they are also what serde stores. All of their bytes are hashed into the key.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::parameters::InFormat1;
use super::{Direction, GridParameters, Provenance, SampleParameters};
use crate::template::wire::{require, wire};
use crate::{Rings, TemplateError};

wire! {
    #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
    Grid {
        set: String,
        standards: Vec<(f64, f64)>,
        directions: Vec<Axis>,
        costs: Vec<u8>,
        budget: u32,
        max_strangeness: f32,
        provenance: Origin,
    }
}

wire! {
    #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
    Sample {
        bits: u32,
        rings: Rings,
        max_rotation: u8,
        groups: Vec<Vec<u16>>,
        lockers: u32,
        provenance: Origin,
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Axis {
    weights: Vec<f32>,
    offset: f32,
    pull: f32,
    spread: f32,
    trial_shifts: [u8; 32],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Origin {
    source: String,
    subjects: u32,
    enrolment_samples: u32,
    frr: f32,
    strength: Option<Unchecked>,
}

/// Figures from a model that was never compared with impostors. They can be far too high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Unchecked {
    far_random: f32,
    far_skilled: Option<f32>,
    min_bits: f32,
    median_bits: f32,
}

impl From<Origin> for Provenance {
    fn from(origin: Origin) -> Self {
        Self {
            source: origin.source,
            subjects: origin.subjects,
            enrolment_samples: origin.enrolment_samples,
            frr: origin.frr,
            checked: None,
        }
    }
}

/// It has one grid and no stop cost. New enrolments take the highest; its own templates are searched without one.
impl InFormat1 for GridParameters {
    type First = Grid;

    fn migrated(first: Grid) -> Result<Self, TemplateError> {
        let fits = first.directions.len() <= 31 && first.budget <= 1 << 22;
        require(
            fits,
            "directions",
            "format 1 has at most 31, and a budget of 2^22",
        )?;
        let direction = |axis: Axis| Direction {
            weights: axis.weights,
            offset: axis.offset,
            pull: axis.pull,
            spread: axis.spread,
        };
        Ok(Self {
            set: first.set,
            standards: first.standards,
            directions: first.directions.into_iter().map(direction).collect(),
            costs: first.costs,
            budget: first.budget,
            max_strangeness: first.max_strangeness,
            grids: 1,
            stop_cost: Self::MAX_STOP_COST,
            provenance: first.provenance.into(),
        })
    }

    /// The enrolled cell is itself the secret that a locker would hide.
    fn lockers_of(_: &Grid) -> usize {
        0
    }
}

/// Its budget is one try of each locker at each rotation. That leaves none for errors, so their rate is moot.
impl InFormat1 for SampleParameters {
    type First = Sample;

    fn migrated(first: Sample) -> Result<Self, TemplateError> {
        Ok(Self {
            bits: first.bits,
            rings: first.rings,
            max_rotation: first.max_rotation,
            groups: first.groups,
            lockers: first.lockers,
            budget: first
                .lockers
                .saturating_mul(1 + 2 * u32::from(first.max_rotation)),
            error_rate: 0.25,
            provenance: first.provenance.into(),
        })
    }

    fn lockers_of(first: &Sample) -> usize {
        first.lockers as usize
    }
}

//! Format 3, in which the sample lock takes embeddings. Its types are frozen, and are laid out as format 2's are.

use alloc::string::String;
use alloc::vec::Vec;

use super::parameters::{InFormat1, InFormat2};
use super::{Damped, EmbeddingParameters, Provenance, format_1};
use crate::TemplateError;
use crate::template::wire::wire;

wire! {
    Embedding {
        set: String,
        len: u32,
        centre: Vec<f32>,
        damped: Vec<(Vec<i8>, f32)>,
        subset: u8,
        lockers: u32,
        cosine: f32,
        stop_cost: u16,
        budget: u32,
    }
}

impl InFormat2 for EmbeddingParameters {
    type Second = Embedding;

    fn to_wire(&self) -> Embedding {
        Embedding {
            set: self.set.clone(),
            len: self.len,
            centre: self.centre.clone(),
            damped: self
                .damped
                .iter()
                .map(|own| (own.direction.clone(), own.loss))
                .collect(),
            subset: self.subset,
            lockers: self.lockers,
            cosine: self.cosine,
            stop_cost: self.stop_cost,
            budget: self.budget,
        }
    }

    fn from_wire(wire: Embedding, provenance: Provenance) -> Result<Self, TemplateError> {
        Ok(Self {
            set: wire.set,
            len: wire.len,
            centre: wire.centre,
            damped: wire
                .damped
                .into_iter()
                .map(|(direction, loss)| Damped { direction, loss })
                .collect(),
            subset: wire.subset,
            lockers: wire.lockers,
            cosine: wire.cosine,
            stop_cost: wire.stop_cost,
            budget: wire.budget,
            provenance,
        })
    }
}

/// The sample lock's format 1 takes only bits.
impl InFormat1 for EmbeddingParameters {
    type First = format_1::Sample;

    fn migrated(_: Self::First) -> Result<Self, TemplateError> {
        Err(TemplateError::UnknownVersion(1))
    }

    fn lockers_of(_: &Self::First) -> usize {
        0
    }
}

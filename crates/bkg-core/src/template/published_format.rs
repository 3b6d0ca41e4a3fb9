//! The bytes of the published schemes' templates, in format 1. They are frozen.

use alloc::string::String;
use alloc::vec::Vec;

use super::encoding::{decode, encode};
use super::wire::{Wire, invalid, wire};
use super::{
    Commitment, Decoding, HaoWahTemplate, Interval, IntervalMatrix, Partition, Shape, Template,
};
use crate::TemplateError;

wire! {
    /// An interval is its resolution, width and offset.
    MatrixWire { set: String, intervals: Vec<(f64, i64, i64)> }
}

impl Template for IntervalMatrix {
    const SCHEME: &'static str = "biometric-hash";

    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        let intervals = self
            .intervals()
            .iter()
            .map(|i| (i.resolution(), i.width(), i.offset()));
        encode(
            Self::SCHEME,
            1,
            &MatrixWire {
                set: self.set().into(),
                intervals: intervals.collect(),
            },
        )
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        let MatrixWire { set, intervals } = decode(Self::SCHEME, 1, bytes, Wire::read)?;
        let intervals = intervals
            .into_iter()
            .map(|(r, w, o)| Interval::new(r, w, o));
        Self::new(set, intervals.collect::<Result<_, _>>()?)
    }
}

wire! {
    /// A partition is its low and high ends, offset and width. A shape is strokes of x, y points.
    HaoWahWire {
        set: String,
        gate: f64,
        partitions: Vec<[f64; 4]>,
        public_key: Vec<u8>,
        shapes: Vec<Vec<Vec<[f32; 2]>>>,
    }
}

impl Template for HaoWahTemplate {
    const SCHEME: &'static str = "hao-wah";

    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        let wire = HaoWahWire {
            set: self.set().into(),
            gate: self.gate(),
            partitions: self
                .partitions()
                .iter()
                .map(|p| [p.low, p.high, p.offset, p.width])
                .collect(),
            public_key: self.public_key().into(),
            shapes: self
                .shapes()
                .iter()
                .map(|shape| shape.strokes().into())
                .collect(),
        };
        encode(Self::SCHEME, 1, &wire)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        let wire: HaoWahWire = decode(Self::SCHEME, 1, bytes, Wire::read)?;
        let partitions = wire
            .partitions
            .into_iter()
            .map(|[l, h, o, w]| Partition::new(l, h, o, w));
        let partitions = partitions.collect::<Result<_, _>>()?;
        let shapes = wire
            .shapes
            .into_iter()
            .map(Shape::new)
            .collect::<Result<_, _>>()?;
        Self::new(wire.set, wire.gate, partitions, wire.public_key, shapes)
    }
}

wire! {
    /// The decoding is 0 for hard and 1 for soft.
    CommitmentWire {
        decoding: u8,
        correctable_blocks: u8,
        max_rotation: u8,
        locked: Vec<u8>,
        key_hash: [u8; 32],
    }
}

impl Template for Commitment {
    const SCHEME: &'static str = "fuzzy-commitment";

    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        let wire = CommitmentWire {
            decoding: (self.decoding() == Decoding::Soft).into(),
            correctable_blocks: self.correctable_blocks(),
            max_rotation: self.max_rotation(),
            locked: self.locked().into(),
            key_hash: *self.key_hash(),
        };
        encode(Self::SCHEME, 1, &wire)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        let wire: CommitmentWire = decode(Self::SCHEME, 1, bytes, Wire::read)?;
        let decoding = match wire.decoding {
            0 => Decoding::Hard,
            1 => Decoding::Soft,
            _ => return Err(invalid("decoding", "it is 0 or 1")),
        };
        Self::new(
            decoding,
            wire.correctable_blocks,
            wire.max_rotation,
            wire.locked,
            wire.key_hash,
        )
    }
}

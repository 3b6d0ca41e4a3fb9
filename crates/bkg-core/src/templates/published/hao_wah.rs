use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::description::Published;
use crate::template::checked::checked;
use crate::template::wire::require;
use crate::{FeatureVector, TemplateError};

checked! {
    /// The template of Hao and Wah's signing scheme.
    ///
    /// It gives away the signature's shape, each feature's deviation, and where the feature's mean
    /// lies within its segment.
    #[derive(Clone, Debug, PartialEq)]
    pub struct HaoWahTemplate as "hao-wah" {
        set: String => &str, "The feature set of the partitions.";
        gate: f64;
        partitions: Vec<Partition> => &[Partition], "One per feature.";
        public_key: Vec<u8> => &[u8], "The DSA public value y.";
        shapes: Vec<Shape> => &[Shape], "The shapes of the enrolment samples.";
    }
}

impl HaoWahTemplate {
    /// The DSA public value y is stored big-endian at this fixed width.
    pub const PUBLIC_KEY_LEN: usize = 128;
    /// The most enrolment shapes, which bounds the work of key generation.
    pub const MAX_SHAPES: usize = 1024;

    /// Checks the sizes. Whether `public_key` is in the DSA group is the scheme's to check.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(
        set: String,
        gate: f64,
        partitions: Vec<Partition>,
        public_key: Vec<u8>,
        shapes: Vec<Shape>,
    ) -> Result<Self, TemplateError> {
        require(
            gate.is_finite() && gate >= 0.0,
            "gate",
            "the shape gate is a distance",
        )?;
        require(
            (1..=FeatureVector::MAX_LEN).contains(&partitions.len()),
            "partitions",
            "there are 1 to 4,096 partitions",
        )?;
        require(
            public_key.len() == Self::PUBLIC_KEY_LEN,
            "public_key",
            "the public key has 128 bytes",
        )?;
        require(
            (1..=Self::MAX_SHAPES).contains(&shapes.len()),
            "shapes",
            "there are 1 to 1,024 shapes",
        )?;
        Ok(Self {
            set,
            gate,
            partitions,
            public_key,
            shapes,
        })
    }

    /// The greatest distance from the nearest shape that passes the gate.
    pub fn gate(&self) -> f64 {
        self.gate
    }

    /// log2 of the number of possible keys: Σ log2(segments).
    pub fn key_space_bits(&self) -> f64 {
        self.partitions
            .iter()
            .map(|p| libm::log2(p.segments().into()))
            .sum()
    }
}

checked! {
    /// One feature's range, cut at `offset` and every `width` after it. Segments count from 0.
    ///
    /// Invariant: all are finite, `low <= high`, `low <= offset`, and there are under 2^32 segments.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Partition {
        low: f64;
        high: f64;
        offset: f64;
        width: f64;
    }
}

impl Partition {
    /// The most widths that a range may span.
    pub const MAX_WIDTHS: f64 = (1u64 << 31) as f64;

    /// Checks the invariant.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(low: f64, high: f64, offset: f64, width: f64) -> Result<Self, TemplateError> {
        let finite = [low, high, offset, width]
            .iter()
            .all(|value| value.is_finite());
        let ordered = low <= high && low <= offset && width > 0.0;
        require(
            finite && ordered,
            "partitions",
            "a partition is finite and ordered",
        )?;
        require(
            (high - low) / width <= Self::MAX_WIDTHS,
            "partitions",
            "a partition has too many segments",
        )?;
        Ok(Self {
            low,
            high,
            offset,
            width,
        })
    }

    /// The segment of `value`, which is first clamped to the range.
    pub fn segment(self, value: f64) -> u32 {
        match value.clamp(self.low, self.high) - self.offset {
            past if past >= 0.0 => 1 + (past / self.width) as u32,
            _ => 0,
        }
    }

    /// The number of segments.
    pub fn segments(self) -> u32 {
        self.segment(self.high) + 1
    }

    /// The middle of `segment`, were the two leftover ends as wide as the rest.
    pub fn centre(self, segment: f64) -> f64 {
        self.offset + (segment - 0.5) * self.width
    }

    /// The width of a whole segment.
    pub fn width(self) -> f64 {
        self.width
    }
}

checked! {
    /// A signature's path at its real size, as 256 points evenly spaced along its strokes.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Shape {
        strokes: Vec<Vec<[f32; 2]>> => &[Vec<[f32; 2]>], "Each stroke's x, y points.";
    }
}

impl Shape {
    /// The points in a shape, over all strokes.
    pub const POINTS: usize = 256;

    /// Checks that there are 256 finite points, and no empty stroke.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(strokes: Vec<Vec<[f32; 2]>>) -> Result<Self, TemplateError> {
        let points = || strokes.iter().flatten();
        let whole = points().count() == Self::POINTS && !strokes.iter().any(Vec::is_empty);
        require(
            whole,
            "shapes",
            "a shape has 256 points and no empty stroke",
        )?;
        require(
            points().flatten().all(|value| value.is_finite()),
            "shapes",
            "a shape's points are finite",
        )?;
        Ok(Self { strokes })
    }
}

impl Published for HaoWahTemplate {
    const GIVES_AWAY: &str =
        "The signature's shape, each feature's deviation, and with little search the key.";

    fn holds(&self) -> String {
        format!(
            "{} shapes, a DSA public key, and partitions of {} features that seem to give {:.0} bits.",
            self.shapes().len(),
            self.partitions().len(),
            self.key_space_bits()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Cuts at 3, 7 and 11 make [0, 3), [3, 7), [7, 11) and [11, 12].
    #[test]
    fn the_leftover_ends_are_segments_and_take_what_lies_outside() {
        let partition = Partition::new(0.0, 12.0, 3.0, 4.0).unwrap();
        let values = [-50.0, 2.9, 3.0, 10.9, 11.0, 99.0];
        assert_eq!(
            values.map(|value| partition.segment(value)),
            [0, 0, 1, 2, 3, 3]
        );
        assert_eq!((partition.segments(), partition.centre(1.0)), (4, 5.0));
    }
}

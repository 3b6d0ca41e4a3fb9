use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::description::Published;
use crate::template::checked::checked;
use crate::template::wire::require;
use crate::{FeatureVector, TemplateError};

checked! {
    /// The template of the biometric hash: one [`Interval`] per feature, and no verifier.
    ///
    /// It gives away each feature's spread, and its position modulo the interval's width.
    #[derive(Clone, Debug, PartialEq)]
    pub struct IntervalMatrix as "biometric-hash" {
        set: String => &str, "The feature set of the readings that it takes.";
        intervals: Vec<Interval> => &[Interval], "One interval per feature.";
    }
}

impl IntervalMatrix {
    /// A matrix for readings of feature set `set`, with an interval for each feature.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(set: String, intervals: Vec<Interval>) -> Result<Self, TemplateError> {
        let fits = (1..=FeatureVector::MAX_LEN).contains(&intervals.len());
        require(
            fits,
            "intervals",
            "an interval matrix has 1 to 4,096 features",
        )?;
        Ok(Self { set, intervals })
    }
}

checked! {
    /// How one feature is cut into cells: in steps of `resolution`, cells are `width` (Δ) wide and
    /// cell 0 starts at `offset` (Γ).
    ///
    /// Invariant: `resolution` is positive and finite, and `0 <= offset < width <= MAX_WIDTH`.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Interval {
        resolution: f64;
        width: i64;
        offset: i64;
    }
}

impl Interval {
    /// The widest cell, in steps.
    pub const MAX_WIDTH: i64 = 1 << 60;

    /// Checks the invariant.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(resolution: f64, width: i64, offset: i64) -> Result<Self, TemplateError> {
        let positive = resolution.is_finite() && resolution > 0.0;
        require(positive, "intervals", "a resolution is positive and finite")?;
        let ordered = 0 <= offset && offset < width && width <= Self::MAX_WIDTH;
        require(
            ordered,
            "intervals",
            "an interval needs 0 <= offset < width <= 2^60",
        )?;
        Ok(Self {
            resolution,
            width,
            offset,
        })
    }

    /// The size of one step, in the feature's own unit.
    pub fn resolution(self) -> f64 {
        self.resolution
    }

    /// Δ, in steps.
    pub fn width(self) -> i64 {
        self.width
    }

    /// Γ, in steps.
    pub fn offset(self) -> i64 {
        self.offset
    }

    /// The key element for a value of `steps`: `floor((steps - offset) / width)`.
    ///
    /// Values below the offset fall in cell -1, so this must floor, not truncate.
    pub fn cell(self, steps: i64) -> i64 {
        steps.saturating_sub(self.offset).div_euclid(self.width)
    }

    /// The middle of `cell`, in the feature's own unit.
    pub fn centre(self, cell: i64) -> f64 {
        let width = self.width as f64;
        (self.offset as f64 + cell as f64 * width + (width - 1.0) / 2.0) * self.resolution
    }
}

impl Published for IntervalMatrix {
    const GIVES_AWAY: &str = "Each feature's spread, and its position modulo the interval's width.";

    fn holds(&self) -> String {
        format!(
            "An interval for each of {} features of {:?}, and no verifier.",
            self.intervals().len(),
            self.set()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Template;
    use crate::template::encoding::encode;

    #[test]
    fn values_below_the_offset_fall_in_cell_minus_one() {
        let interval = Interval::new(1.0, 10, 3).unwrap();
        assert_eq!([2, 3, 12, 13].map(|v| interval.cell(v)), [-1, 0, 0, 1]);
        assert_eq!(interval.centre(1), 17.5);
    }

    #[test]
    fn decoding_goes_through_the_constructor() {
        let matrix = |width: i64| ("set", alloc::vec![(1.0, 1, 0i64), (1.0, width, 0)]);
        let bytes = |width| encode("biometric-hash", 1, &matrix(width)).unwrap();
        assert!(IntervalMatrix::from_bytes(&bytes(1)).is_ok());
        let error = IntervalMatrix::from_bytes(&bytes(0));
        assert!(
            matches!(error, Err(TemplateError::Invalid(text)) if text.starts_with("intervals:"))
        );
    }
}

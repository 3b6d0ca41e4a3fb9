use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use statrs::function::erf::erf_inv;

/// A labelled axis. Its range follows the data.
#[derive(Clone, Debug)]
pub struct Axis {
    /// Names the quantity and its unit.
    pub(super) label: String,
    scale: Scale,
    range: Range<f64>,
}

#[derive(Clone, Debug)]
enum Scale {
    Linear,
    /// Whole numbers, with room for a bar at each.
    Whole,
    /// One name per whole number from 0.
    Categories(Vec<String>),
    /// Fractions, shown in percent.
    Percent,
    /// The same, spaced as quantiles of the normal distribution.
    Deviate,
}

const DEVIATE_TICKS: [f64; 8] = [0.0001, 0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95];

impl Axis {
    /// Numbers from 0.
    pub fn linear(label: &str) -> Self {
        Self::new(label, Scale::Linear)
    }

    /// Whole numbers from 0, with room for a bar at each.
    pub fn whole(label: &str) -> Self {
        Self::new(label, Scale::Whole)
    }

    /// One name for each whole number from 0.
    pub fn categories(label: &str, names: Vec<String>) -> Self {
        Self::new(label, Scale::Categories(names))
    }

    /// Shares, shown in percent.
    pub fn percent(label: &str) -> Self {
        Self::new(label, Scale::Percent)
    }

    /// Shares, spaced as quantiles of the normal distribution.
    pub fn deviate(label: &str) -> Self {
        Self::new(label, Scale::Deviate)
    }

    /// This axis with room for values from 0 to `most`.
    pub(super) fn reaching(&self, most: f64) -> Self {
        let range = match self.scale {
            Scale::Linear => 0.0..(1.03 * most).max(1.0),
            Scale::Whole | Scale::Categories(_) => -0.6..most + 0.6,
            Scale::Percent if most > 0.7 => 0.0..1.02,
            Scale::Percent => 0.0..(1.1 * most).max(0.05),
            Scale::Deviate => 0.00005..0.96,
        };
        Self {
            range,
            ..self.clone()
        }
    }

    /// `value` in the label's unit.
    pub(super) fn shown(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Percent | Scale::Deviate => 100.0 * value,
            _ => value,
        }
    }

    pub(super) fn category(&self, value: f64) -> Option<&str> {
        match &self.scale {
            Scale::Categories(names) => names.get(value as usize).map(String::as_str),
            _ => None,
        }
    }

    pub(super) fn is_continuous(&self) -> bool {
        !matches!(self.scale, Scale::Whole | Scale::Categories(_))
    }

    fn new(label: &str, scale: Scale) -> Self {
        Self {
            label: label.into(),
            scale,
            range: 0.0..1.0,
        }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        let spaced = |value: f64| match self.scale {
            Scale::Deviate => erf_inv(2.0 * value - 1.0),
            _ => value,
        };
        let Range { start, end } = self.range;
        let share =
            (spaced(value.clamp(start, end)) - spaced(start)) / (spaced(end) - spaced(start));
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let round = RangedCoordf64::from(0.0..self.range.end).key_points(hint);
        match &self.scale {
            Scale::Linear | Scale::Percent => round,
            Scale::Whole => round
                .into_iter()
                .filter(|tick| tick.fract() == 0.0)
                .collect(),
            Scale::Categories(names) => (0..names.len()).map(|index| index as f64).collect(),
            Scale::Deviate => DEVIATE_TICKS.into(),
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        match self.category(*value) {
            Some(name) => name.into(),
            None => ((self.shown(*value) * 1e4).round() / 1e4).to_string(),
        }
    }
}

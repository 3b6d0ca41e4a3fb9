use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;
use serde::{Deserialize, Serialize};
use statrs::function::erf::erf_inv;

use crate::phrases::printable;

/// A labelled axis. Its range follows the data.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// Names the quantity and its unit.
    pub(super) label: String,
    scale: Scale,
    range: Range<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Scale {
    Linear,
    /// Numbers of either sign, from the least to the greatest.
    Span,
    /// Whole numbers, with room for a bar at each.
    Whole,
    /// One name per whole number from 0.
    Categories(Vec<String>),
    /// Fractions, shown in percent.
    Percent,
    /// The same, spaced as quantiles of the normal distribution.
    Deviate,
    /// The same, spaced by their logarithms. Zero lies on the edge.
    Logarithmic,
}

const DEVIATE_TICKS: [f64; 9] = [1e-8, 1e-6, 1e-4, 0.001, 0.01, 0.05, 0.2, 0.5, 0.9];

impl Axis {
    /// Numbers from 0.
    pub fn linear(label: &str) -> Self {
        Self::new(label, Scale::Linear)
    }

    /// Numbers of either sign, from the least to the greatest.
    pub fn span(label: &str) -> Self {
        Self::new(label, Scale::Span)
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

    /// Shares, spaced by their logarithms. Zero lies on the edge, whose tick says "none".
    pub fn logarithmic(label: &str) -> Self {
        Self::new(label, Scale::Logarithmic)
    }

    /// This axis with room for `values`.
    pub(super) fn holding(&self, values: impl Iterator<Item = f64> + Clone) -> Self {
        let most = values.clone().fold(0.0, f64::max);
        let least_share = values
            .clone()
            .filter(|&value| value > 0.0)
            .fold(0.01, f64::min);
        let range = match self.scale {
            Scale::Span => {
                let (low, high) = values.fold((f64::MAX, f64::MIN), |(low, high), value| {
                    (low.min(value), high.max(value))
                });
                // Ticks are found by arithmetic that fails on a range too wide or too narrow.
                let [low, high] = [low, high].map(|end| end.clamp(-1e30, 1e30));
                low..high.max(low + 1e-5 * low.abs() + 1e-30)
            }
            Scale::Linear => 0.0..(1.03 * most).max(1.0),
            Scale::Whole | Scale::Categories(_) => -0.6..most + 0.6,
            Scale::Percent if most > 0.7 => 0.0..1.02,
            Scale::Percent => 0.0..(1.1 * most).max(0.05),
            Scale::Deviate => {
                (least_share / 2.0).min(0.0005)..most.midpoint(1.0).clamp(0.6, 1.0 - 1e-9)
            }
            Scale::Logarithmic => {
                10f64.powf(least_share.log10().floor() - 1.0)..(2.0 * most).clamp(0.01, 1.0)
            }
        };
        Self {
            range,
            ..self.clone()
        }
    }

    /// `value` in the label's unit.
    pub(super) fn shown(&self, value: f64) -> f64 {
        match self.scale {
            Scale::Percent | Scale::Deviate | Scale::Logarithmic => 100.0 * value,
            _ => value,
        }
    }

    pub(super) fn category(&self, value: f64) -> Option<&str> {
        match &self.scale {
            Scale::Categories(names) => names.get(value as usize).map(String::as_str),
            _ => None,
        }
    }

    /// The font size, at most `usual`, at which every category's name fits into its share of `width`.
    pub(super) fn label_size(&self, usual: i32, width: i32) -> i32 {
        let Scale::Categories(names) = &self.scale else {
            return usual;
        };
        let longest = names
            .iter()
            .map(|name| name.chars().count())
            .max()
            .unwrap_or(0);
        // A letter is about 4/9 of the size wide.
        (9 * width as usize / (4 * longest * names.len()).max(1)).clamp(6, usual as usize) as i32
    }

    /// Scores can have long labels.
    pub(super) fn most_ticks(&self) -> usize {
        if matches!(self.scale, Scale::Span) {
            7
        } else {
            9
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
            Scale::Logarithmic => value.ln(),
            _ => value,
        };
        let Range { start, end } = self.range;
        let share =
            (spaced(value.clamp(start, end)) - spaced(start)) / (spaced(end) - spaced(start));
        from + (share * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let start = if matches!(self.scale, Scale::Span) {
            self.range.start
        } else {
            0.0
        };
        let round = RangedCoordf64::from(start..self.range.end).key_points(hint);
        match &self.scale {
            Scale::Linear | Scale::Span | Scale::Percent => round,
            Scale::Whole => round
                .into_iter()
                .filter(|tick| tick.fract() == 0.0)
                .collect(),
            Scale::Categories(names) => (0..names.len()).map(|index| index as f64).collect(),
            Scale::Deviate => DEVIATE_TICKS
                .into_iter()
                .filter(|tick| self.range.contains(tick))
                .collect(),
            Scale::Logarithmic => {
                let decades =
                    std::iter::successors(Some(self.range.start), |tick| Some(10.0 * tick));
                decades
                    .take_while(|&tick| tick <= 1.001 * self.range.end)
                    .collect()
            }
        }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let shown = self.shown(*value);
        match self.category(*value) {
            Some(name) => printable(name),
            None if matches!(self.scale, Scale::Logarithmic) && *value == self.range.start => {
                "none".into()
            }
            None if shown.abs() < 1e-9 * (self.range.end - self.range.start) => "0".into(),
            None if (0.999e-4..1e7).contains(&shown.abs()) => (shown as f32).to_string(),
            None => format!("{:e}", shown as f32),
        }
    }
}

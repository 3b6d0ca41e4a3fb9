//! Readings as points, so that new ones can be made up.

use rand::{Rng, RngExt};
use statrs::distribution::{ContinuousCDF, Normal};

use super::Standardiser;
use crate::Numeric;

/// Turns a population's readings into z-scores, and any z-scores into a reading.
///
/// A scheme may rely on what all real readings share, so made ones share it too: each column's
/// range, whole numbers, and a common length. A bit is whether its score is over a threshold.
pub(crate) struct Frame<'a, R> {
    example: &'a R,
    scale: Standardiser,
    columns: Vec<Column>,
    length: Option<f64>,
}

struct Column {
    low: f64,
    high: f64,
    kind: Kind,
}

enum Kind {
    Real,
    Whole,
    /// Only `low` and `high` occur, and `low` in this share of the readings.
    Bit {
        lows: f64,
        threshold: f64,
    },
}

/// Lengths that agree to within this share are taken as one.
const LENGTH_TOLERANCE: f64 = 1e-3;

impl<'a, R: Numeric> Frame<'a, R> {
    /// `None` if readings of this type cannot be made up, or differ in length.
    pub(crate) fn fit(readings: &[&'a R]) -> Option<Self> {
        let example = *readings.first()?;
        example.moved_to(&example.coordinates())?;
        let rows: Vec<Vec<f64>> = readings.iter().map(|r| r.coordinates()).collect();
        let len = rows[0].len();
        if rows.iter().any(|row| row.len() != len) {
            return None;
        }
        let levels = two_levels(rows.iter().flatten().copied());
        let column = |index: usize| {
            let values = || rows.iter().map(move |row| row[index]);
            let bit = levels.or_else(|| two_levels(values()));
            let (low, high) = bit.unwrap_or_else(|| range(values()));
            let kind = if bit.is_some() {
                let lows = values().filter(|&value| value == low).count();
                let lows = (lows as f64 + 0.5) / (rows.len() + 1) as f64;
                let threshold = Normal::standard().inverse_cdf(lows);
                Kind::Bit { lows, threshold }
            } else if values().all(|value| value.fract() == 0.0) {
                Kind::Whole
            } else {
                Kind::Real
            };
            Column { low, high, kind }
        };
        let columns: Vec<Column> = (0..len).map(column).collect();
        let (shortest, longest) = range(rows.iter().map(|row| length(row)));
        let is_real = columns.iter().any(|c| matches!(c.kind, Kind::Real));
        let scale = Standardiser::fit(&rows);
        let varies = |deviation: &f64| *deviation > 0.0;
        let deviations = scale.deviations();
        (deviations.iter().all(|d| d.is_finite()) && deviations.iter().any(varies)).then_some(
            Self {
                length: (is_real && longest - shortest <= LENGTH_TOLERANCE * longest)
                    .then_some(longest),
                example,
                scale,
                columns,
            },
        )
    }

    /// The z-scores of some [coordinates](Numeric::coordinates), or of their mean.
    pub(crate) fn scores(&self, coordinates: &[f64]) -> Vec<f64> {
        let score = |(index, (column, &value)): (usize, (&Column, &f64))| match column.kind {
            Kind::Bit { lows, .. } => {
                let share = (value - column.low) / (column.high - column.low);
                (share - (1.0 - lows)) / (lows * (1.0 - lows)).sqrt()
            }
            _ => self.scale.score(index, value),
        };
        let columns = self.columns.iter().zip(coordinates);
        columns.enumerate().map(score).collect()
    }

    /// The same with each bit drawn from its side of the threshold, so that on the way to another
    /// reading the bits change one at a time.
    pub(crate) fn scattered_scores(&self, reading: &R, rng: &mut impl Rng) -> Vec<f64> {
        let mut scores = self.scores(&reading.coordinates());
        for (score, column) in scores.iter_mut().zip(&self.columns) {
            if let Kind::Bit { lows, threshold } = column.kind {
                let (from, to) = if *score > threshold {
                    (lows, 1.0)
                } else {
                    (0.0, lows)
                };
                let share = from + (to - from) * rng.random_range(1e-6..1.0 - 1e-6);
                *score = Normal::standard().inverse_cdf(share);
            }
        }
        scores
    }

    /// The reading at `scores`. If there is none, a real one stands in.
    pub(crate) fn reading(&self, scores: impl Iterator<Item = f64>) -> R
    where
        R: Clone,
    {
        let deviations = self.scale.deviations();
        let value = |(index, (column, score)): (usize, (&Column, f64))| {
            let real = || self.scale.mean(index) + deviations[index] * score;
            match column.kind {
                Kind::Bit { threshold, .. } => {
                    [column.low, column.high][usize::from(score > threshold)]
                }
                Kind::Whole => real().round().max(column.low).min(column.high),
                Kind::Real => real().max(column.low).min(column.high),
            }
        };
        let mut values: Vec<f64> = self
            .columns
            .iter()
            .zip(scores)
            .enumerate()
            .map(value)
            .collect();
        if let Some(stretch) = self.length.map(|common| common / length(&values))
            && stretch.is_finite()
        {
            values.iter_mut().for_each(|value| *value *= stretch);
        }
        self.example
            .moved_to(&values)
            .unwrap_or_else(|| self.example.clone())
    }
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::MAX, f64::MIN), |(low, high), value| {
        (low.min(value), high.max(value))
    })
}

fn two_levels(mut values: impl Iterator<Item = f64> + Clone) -> Option<(f64, f64)> {
    let (low, high) = range(values.clone());
    (low < high && values.all(|value| value == low || value == high)).then_some((low, high))
}

fn length(values: &[f64]) -> f64 {
    values.iter().map(|value| value * value).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn made(rows: &[[f64; 3]], scores: [f64; 3]) -> [f64; 3] {
        let frame = Frame::fit(&rows.iter().collect::<Vec<_>>()).unwrap();
        for row in rows {
            let again = frame.reading(frame.scores(row).into_iter());
            assert!(
                (0..3).all(|i| (again[i] - row[i]).abs() < 1e-9),
                "{again:?}"
            );
        }
        frame.reading(scores.into_iter())
    }

    #[test]
    fn made_readings_keep_the_ranges_the_whole_numbers_and_the_two_levels() {
        let rows = [[0.5, 1.0, -1.0], [1.5, 2.0, 1.0], [4.0, 9.0, 1.0]];
        assert_eq!(made(&rows, [-9.0, 0.2, -0.5]), [0.5, 5.0, -1.0]);
    }

    #[test]
    fn made_readings_keep_a_common_length() {
        let rows = [[0.6, 0.8, 0.0], [0.0, 0.6, 0.8], [0.8, 0.0, 0.6]];
        assert!((length(&made(&rows, [0.0; 3])) - 1.0).abs() < 1e-12);
    }
}

//! Arithmetic that is finite on any sample and the same on any platform.
//!
//! Sums run from first to last, and every function beyond `+ - * /` comes from `libm`.

/// Far beyond any device, and small enough that products of a few values stay finite.
const LIMIT: f64 = 1e30;

/// Limits a value, even an infinite one, to ±1e30.
pub(crate) fn saturate(value: f64) -> f64 {
    value.clamp(-LIMIT, LIMIT)
}

/// Rounds to a multiple of `1 / per_unit`, if the value is small enough to have such digits.
pub fn snap(value: f64, per_unit: f64) -> f64 {
    let scaled = value * per_unit;
    if scaled.abs() < 1e15 {
        libm::round(scaled) / per_unit
    } else {
        saturate(value)
    }
}

/// Rounds to a non-negative integer that both `f64` and `i64` hold exactly.
pub(crate) fn whole(value: f64) -> f64 {
    // Adding zero turns -0 into 0.
    libm::round(value).clamp(0.0, 9_007_199_254_740_992.0) + 0.0
}

/// The quotient, or 0 if the denominator is 0.
pub(crate) fn ratio(numerator: f64, denominator: f64) -> f64 {
    if denominator == 0.0 {
        0.0
    } else {
        saturate(numerator / denominator)
    }
}

/// The ratio times 1000.
pub(crate) fn permille(numerator: f64, denominator: f64) -> f64 {
    ratio(1000.0 * numerator, denominator)
}

/// The Euclidean length of `(x, y)`.
pub(crate) fn length(x: f64, y: f64) -> f64 {
    libm::sqrt(x * x + y * y)
}

/// The index of each value that a rise leads to and a fall follows. A plateau counts once,
/// at its start.
pub(crate) fn peaks(values: impl Iterator<Item = f64>) -> impl Iterator<Item = usize> {
    let (mut previous, mut summit) = (f64::INFINITY, None);
    values.enumerate().filter_map(move |(index, value)| {
        let before = std::mem::replace(&mut previous, value);
        if value > before {
            summit = Some(index);
        }
        summit.take_if(|_| value < before)
    })
}

/// Summaries of a run of values. Each is 0 for an empty run.
pub(crate) trait Summary: Iterator<Item = f64> + Sized {
    fn total(self) -> f64 {
        self.fold(0.0, |sum, value| sum + value)
    }

    fn mean(self) -> f64 {
        let (sum, count) = self.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
        ratio(sum, count)
    }

    fn rms(self) -> f64 {
        libm::sqrt(self.map(|value| value * value).mean())
    }

    /// The standard deviation, dividing by the count.
    fn deviation(self) -> f64
    where
        Self: Clone,
    {
        let mean = self.clone().mean();
        self.map(|value| value - mean).rms()
    }

    fn greatest(self) -> f64 {
        self.reduce(|best, value| if value > best { value } else { best })
            .unwrap_or(0.0)
    }

    fn least(self) -> f64 {
        self.reduce(|best, value| if value < best { value } else { best })
            .unwrap_or(0.0)
    }
}

impl<I: Iterator<Item = f64>> Summary for I {}

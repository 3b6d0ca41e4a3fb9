//! The units of points that state none. These rules feed keys: changing one means a new version of every feature set.
//!
//! Values set a unit only where no device could give them in the other one. So one device's samples all get the same.

use std::ops::Range;

use zeroize::Zeroizing;

use crate::Point;
use crate::clock::median_step;
use crate::rules::Rules;

/// What turns a device's values into a sample's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// Milliseconds to a unit of time.
    pub time: f64,
    /// Levels to a unit of pressure.
    pub pressure: f64,
}

impl Units {
    /// The level of a pressure of 1, on a device that gives fractions.
    pub const FULL_PRESSURE: f64 = 1023.0;
    /// On such a device 1 may be only a normal touch. The hardest that one reports is 6.7.
    pub const HARDEST_TOUCH: f64 = 8.0;

    /// The units of `points`, whose `strokes` are ranges of them.
    pub fn usual(rules: Rules, points: &[Point], strokes: &[Range<usize>]) -> Self {
        let origin = points.iter().find_map(|point| point.t);
        let elapsed = |point: &Point| point.t.zip(origin).map_or(0.0, |(t, origin)| t - origin);
        let step = median_step(
            &Zeroizing::new(Vec::from_iter(points.iter().map(elapsed))),
            strokes,
        );
        let pressures = || {
            strokes
                .iter()
                .flat_map(|own| &points[own.clone()])
                .filter_map(|point| point.pressure)
        };
        let hardest = pressures().fold(0.0, f64::max);
        // In milliseconds, those steps would be 2 and 20 kHz.
        let (least_step, is_touch) = match rules {
            Rules::First | Rules::Second => (0.5, false),
            _ => (
                0.05,
                hardest <= Self::HARDEST_TOUCH && pressures().any(|own| own.fract() != 0.0),
            ),
        };
        Self {
            time: if step.is_some_and(|step| step < least_step) {
                1000.0
            } else {
                1.0
            },
            pressure: if hardest <= 1.0 || is_touch {
                Self::FULL_PRESSURE
            } else {
                1.0
            },
        }
    }
}

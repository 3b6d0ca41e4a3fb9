//! Velocity and acceleration within strokes.

use zeroize::Zeroizing;

use crate::clock::median_step;
use crate::ink::Ink;
use crate::statistics::{length, ratio};

/// A rate of change per second, over one step within a stroke.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rate {
    pub(crate) stroke: usize,
    /// The middle of the step, in milliseconds.
    pub(crate) t: f64,
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) pressure: f64,
}

impl Rate {
    pub(crate) fn magnitude(&self) -> f64 {
        length(self.x, self.y)
    }
}

impl zeroize::DefaultIsZeroes for Rate {}

/// Rates in the order of time.
pub(crate) struct Rates(Zeroizing<Vec<Rate>>);

impl Rates {
    /// The velocity over each step that lasts at least half the median step.
    ///
    /// Shorter steps are clock jitter, and inflate peak speed up to tenfold.
    pub(crate) fn velocities(ink: &Ink) -> Self {
        let times = Zeroizing::new(ink.all(|point| point.t).collect::<Vec<_>>());
        let shortest = median_step(&times, ink.ranges).unwrap_or(0.0) / 2.0;
        let mut rates = Zeroizing::new(Vec::with_capacity(times.len()));
        for (stroke, points) in ink.strokes().enumerate() {
            for (a, b) in points.iter().zip(&points[1..]) {
                let step = b.t - a.t;
                if step > 0.0 && step >= shortest {
                    let rate = |from: f64, to: f64| (to - from) * 1000.0 / step;
                    rates.push(Rate {
                        stroke,
                        t: (a.t + b.t) / 2.0,
                        x: rate(a.x, b.x),
                        y: rate(a.y, b.y),
                        pressure: a.pressure.zip(b.pressure).map_or(0.0, |(a, b)| rate(a, b)),
                    });
                }
            }
        }
        Self(rates)
    }

    /// The rate of change between each two neighbouring rates of a stroke.
    pub(crate) fn derivative(&self) -> Self {
        let mut rates = Zeroizing::new(Vec::with_capacity(self.0.len()));
        for pair in self.strokes().flat_map(|stroke| stroke.windows(2)) {
            let (a, b) = (pair[0], pair[1]);
            let rate = |from: f64, to: f64| ratio((to - from) * 1000.0, b.t - a.t);
            rates.push(Rate {
                stroke: a.stroke,
                t: (a.t + b.t) / 2.0,
                x: rate(a.x, b.x),
                y: rate(a.y, b.y),
                pressure: rate(a.pressure, b.pressure),
            });
        }
        Self(rates)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Rate> + Clone {
        self.0.iter()
    }

    pub(crate) fn strokes(&self) -> impl Iterator<Item = &[Rate]> + Clone {
        self.0.chunk_by(|a, b| a.stroke == b.stroke)
    }

    pub(crate) fn magnitudes(&self) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().map(Rate::magnitude)
    }

    pub(crate) fn x(&self) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().map(|rate| rate.x)
    }

    pub(crate) fn y(&self) -> impl Iterator<Item = f64> + Clone {
        self.0.iter().map(|rate| rate.y)
    }
}

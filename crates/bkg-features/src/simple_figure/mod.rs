//! Tells a figure from writing, by the cost of the cheapest description of the pen's path.
//!
//! A description is a run of pieces. A piece is either spelt out, which costs its turning, or
//! repeats an earlier part of the path, turned and stretched, which costs its misfit. Costs are
//! in radians of gentle turning.

mod headings;

use zeroize::Zeroizing;

use crate::PenSample;
use crate::statistics::length;
use headings::{STEPS, Vector, distance, headings};

/// A digit costs about 4, a star 6 and a signature 18.
const MAX_SIMPLE_COST: f64 = 9.5;
/// The cost of starting a repeat.
const REPEAT_COST: f64 = 2.0;

// These three are for the whole path: each step has an equal share.
/// Turning this slow is wobble, and is free.
const FREE_TURNING: f64 = 5.0;
/// The cost of a squared difference of 1 between the headings of a repeat and of its source.
const MISFIT_COST: f64 = 80.0;
/// The cost of a repeat whose source stands still or runs at double speed.
const STRETCH_COST: f64 = 8.0;

/// The fewest steps between a repeat and its source. Any smooth path is like itself a step ago.
const MIN_LAG: usize = 3;

impl PenSample {
    /// Whether this is a figure that a stranger could draw from its name: a line, circle, wave,
    /// zigzag, row of loops, tick, cross, star, arrow, bracket, single digit or the like.
    ///
    /// Such a path turns little, or keeps repeating itself. Only shape counts: not time, place,
    /// size, rotation or the direction of y. A short signature is now and then simple, so judge
    /// a person by the majority of their samples.
    ///
    /// ```
    /// use bkg_features::{PenSample, Point};
    ///
    /// let wave = (0..200).map(f64::from).map(|x| Point::new(x, 20.0 * (x / 5.0).sin(), 10.0 * x));
    /// assert!(PenSample::new([wave])?.is_simple_figure());
    /// # Ok::<(), bkg_features::SampleError>(())
    /// ```
    pub fn is_simple_figure(&self) -> bool {
        headings(self).is_none_or(|headings| description_cost(&headings) <= MAX_SIMPLE_COST)
    }
}

/// A description whose last piece is a repeat.
#[derive(Clone, Copy, Default)]
struct Repeat {
    /// The cost of the whole description.
    cost: f64,
    /// `Σ a conj(b)` over the headings `a` of the repeat and `b` of its source, as complex numbers.
    correlation: Vector,
    /// The length of `correlation`.
    agreement: f64,
}

impl zeroize::DefaultIsZeroes for Repeat {}

impl Repeat {
    fn costing(cost: f64) -> Self {
        Self {
            cost,
            ..Self::default()
        }
    }

    fn stretched(self) -> Self {
        Self {
            cost: self.cost + STRETCH_COST / STEPS as f64,
            ..self
        }
    }

    fn or_cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }

    /// One step longer. Under the best rotation, the misfit is `Σ |a|² + Σ |b|² - 2 |Σ a conj(b)|`.
    fn extended(self, [x, y]: Vector, [u, v]: Vector) -> Self {
        let [along, across] = self.correlation;
        let correlation = [along + x * u + y * v, across + y * u - x * v];
        let agreement = length(correlation[0], correlation[1]);
        let misfit = x * x + y * y + u * u + v * v - 2.0 * (agreement - self.agreement);
        Self {
            cost: self.cost + misfit * (MISFIT_COST / STEPS as f64),
            correlation,
            agreement,
        }
    }
}

/// The cost of the cheapest description that a search by dynamic programming finds.
///
/// A repeat may overlap its source, so one piece covers every period of a wave but the first.
fn description_cost(headings: &[Vector]) -> f64 {
    let impossible = Repeat::costing(f64::INFINITY);
    // The cheapest description so far that ends by repeating each earlier step.
    let mut repeats = Zeroizing::new(vec![impossible; headings.len()]);
    let mut cheapest = 0.0;
    for (step, &heading) in headings.iter().enumerate().skip(1) {
        let fresh = Repeat::costing(cheapest + REPEAT_COST);
        let turning = distance(headings[step - 1], heading);
        cheapest += (turning - FREE_TURNING / STEPS as f64).max(0.0);
        // Backwards, so that the entries read are still those of the step before.
        for source in (0..(step + 1).saturating_sub(MIN_LAG)).rev() {
            let advancing = |by| {
                source
                    .checked_sub(by)
                    .map_or(impossible, |from| repeats[from])
            };
            let repeat = fresh
                .or_cheaper(advancing(1))
                .or_cheaper(advancing(0).stretched())
                .or_cheaper(advancing(2).stretched())
                .extended(heading, headings[source]);
            cheapest = cheapest.min(repeat.cost);
            repeats[source] = repeat;
        }
    }
    cheapest
}

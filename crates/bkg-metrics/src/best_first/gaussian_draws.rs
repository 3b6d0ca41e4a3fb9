//! Draws lattice points one axis at a time. The draws only approximate the model, but the probability
//! of each is known exactly, which is all that importance sampling needs.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::gaussian_axis::{Axis, add_scaled, difference};
use super::monte_carlo::{Draw, Sampler, pick};

/// A wide axis is cut into about this many blocks per standard deviation, each drawn from uniformly.
const BLOCKS_PER_DEVIATION: f64 = 4.0;
const MAX_BLOCKS_PER_SIDE: usize = 128;
/// Blocks whose density is under this share of the peak are left out.
const MIN_DENSITY: f64 = 1e-6;

pub(super) struct GaussianSampler<'a> {
    axes: &'a [Axis],
    beta: f64,
    centres: Vec<f64>,
    totals: Vec<f64>,
}

impl<'a> GaussianSampler<'a> {
    pub(super) fn new(axes: &'a [Axis], beta: f64) -> Self {
        Self {
            axes,
            beta,
            centres: Vec::new(),
            totals: Vec::new(),
        }
    }

    /// An integer within the axis's bounds, and the probability of having drawn it.
    fn draw_near(&mut self, axis: &Axis, centre: f64, rng: &mut ChaCha8Rng) -> (f64, f64) {
        let low = difference(axis.low, axis.origin);
        let high = difference(axis.high, axis.origin);
        let variance = axis.variance / self.beta;
        let nearest = centre.round().max(low).min(high);
        let offset = nearest - centre;
        // Far from the centre, the density falls over a shorter distance than one deviation.
        let reach = variance.sqrt().min(variance / offset.abs()).min(high - low);
        let width = ((reach / BLOCKS_PER_DEVIATION) as u64).max(1) as f64;

        // Blocks run upwards from `nearest`, then downwards from below it. The density at their middles
        // follows a recurrence: the ratio of neighbours shrinks by `decay` at each step.
        let decay = (-width * width / variance).exp();
        let rooms = [high - nearest + 1.0, nearest - low];
        let middle = offset + (width - 1.0) / 2.0;
        let [up, down] =
            [1.0, -1.0].map(|sign| (-width * (sign * middle + width / 2.0) / variance).exp());
        let sides = [(1.0, up), (down, down * decay)];
        self.totals.clear();
        let (mut total, mut upward_blocks) = (0.0, 0);
        for (mut room, (mut density, mut ratio)) in rooms.into_iter().zip(sides) {
            upward_blocks = self.totals.len();
            while room > 0.0
                && density > MIN_DENSITY
                && self.totals.len() < upward_blocks + MAX_BLOCKS_PER_SIDE
            {
                total += density * room.min(width);
                self.totals.push(total);
                (room, density, ratio) = (room - width, density * ratio, ratio * decay);
            }
        }

        let block = pick(&self.totals, rng.random());
        let mass = self.totals[block]
            - block
                .checked_sub(1)
                .map_or(0.0, |before| self.totals[before]);
        let (side, index) = if block < upward_blocks {
            (0, block)
        } else {
            (1, block - upward_blocks)
        };
        let mut steps = index as f64 * width;
        let size = (rooms[side] - steps).min(width).max(1.0);
        if size > 1.0 {
            steps += (rng.random::<f64>() * size).floor();
        }
        (
            if side == 0 {
                nearest + steps
            } else {
                nearest - 1.0 - steps
            },
            mass / (total * size),
        )
    }
}

impl Sampler for GaussianSampler<'_> {
    fn draw(&mut self, rng: &mut ChaCha8Rng) -> Draw {
        self.centres.clear();
        self.centres.extend(self.axes.iter().map(|axis| axis.mean));
        let (mut cost, mut surprise) = (0.0, 0.0);
        for (position, axis) in self.axes.iter().enumerate() {
            let centre = self.centres[position];
            let (value, probability) = self.draw_near(axis, centre, rng);
            let residual = value - centre;
            cost += axis.weight() * residual * residual;
            surprise -= probability.log2();
            add_scaled(&mut self.centres[position + 1..], residual, &axis.loadings);
        }
        Draw { cost, surprise }
    }
}

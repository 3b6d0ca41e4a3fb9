//! Cells with integer costs that add over the directions, so that they can be counted exactly.

use bkg_core::GridProfile;
use zeroize::Zeroizing;

/// The attacker's costs are −ln(probability) in these steps. Coarser ones would tie millions of
/// cells that an attacker can tell apart, and so overstate a typical reading's strength.
const ATTACKER_STEPS_PER_NAT: f64 = 64.0;
/// No one direction counts as rarer than this.
const MAX_NATS: f64 = 20.0;

/// An entry in a table of costs.
pub(super) trait Cost: Copy + Into<usize> {}

impl<T: Copy + Into<usize>> Cost for T {}

pub(super) struct Neighbourhood {
    /// Per direction, each cell with what it costs over the cheapest, from that one. None is empty.
    pub(super) axes: Zeroizing<Vec<Vec<(i64, usize)>>>,
    /// The cost of the cheapest cell.
    pub(super) least: usize,
}

impl Neighbourhood {
    /// The cells around `centre`, by a profile's table of costs.
    pub(super) fn by_table(centre: impl Iterator<Item = f64>, costs: &[u8]) -> Self {
        let reach = costs.len().div_ceil(GridProfile::COST_STEPS) as i64;
        Self::new(centre.map(|at| axis(at, reach, |cell| cell_cost(costs, at, cell))))
    }

    /// The cells under independent normal distributions, each given by its mean and deviation.
    pub(super) fn normal(distributions: impl Iterator<Item = (f64, f64)>) -> Self {
        Self::new(
            distributions.map(|normal| axis(normal.0, 16, |cell| Some(normal_cost(normal, cell)))),
        )
    }

    /// The cost of `cell`, if it is among them.
    pub(super) fn cost(&self, cell: &[i64]) -> Option<usize> {
        let cost = |(axis, own): (&Vec<(i64, usize)>, &i64)| {
            Some(axis.iter().find(|(cell, _)| cell == own)?.1)
        };
        Some(
            self.least
                + self
                    .axes
                    .iter()
                    .zip(cell)
                    .map(cost)
                    .sum::<Option<usize>>()?,
        )
    }

    /// How many cells cost no more than `cell`. It is infinite if `cell` is not among them.
    pub(super) fn rank(&self, cell: &[i64]) -> f64 {
        self.cost(cell)
            .map_or(f64::INFINITY, |cost| self.counts(cost)[cost])
    }

    /// For each cost up to `most`, which is at least the cheapest cell's, how many cells cost no more.
    /// Counts are exact below 2^53.
    pub(super) fn counts(&self, most: usize) -> Vec<f64> {
        let most = most - self.least;
        let (mut counts, mut next) = (vec![1.0; most + 1], vec![0.0; most + 1]);
        for axis in self.axes.iter() {
            next.fill(0.0);
            for &(_, cost) in axis.iter().take_while(|&&(_, cost)| cost <= most) {
                next[cost..]
                    .iter_mut()
                    .zip(&counts)
                    .for_each(|(sum, count)| *sum += count);
            }
            std::mem::swap(&mut counts, &mut next);
        }
        [vec![0.0; self.least], counts].concat()
    }

    /// The cost of the dearest cell.
    pub(super) fn max_cost(&self) -> usize {
        let dearest = self.axes.iter().filter_map(|axis| axis.last());
        self.least + dearest.map(|&(_, cost)| cost).sum::<usize>()
    }

    fn new(axes: impl Iterator<Item = Vec<(i64, usize)>>) -> Self {
        let (mut axes, mut least) = (Zeroizing::new(axes.collect::<Vec<_>>()), 0);
        for axis in axes.iter_mut() {
            let cheapest = axis.first().map_or(0, |&(_, cost)| cost);
            axis.iter_mut().for_each(|(_, cost)| *cost -= cheapest);
            least += cheapest;
        }
        Self { axes, least }
    }
}

/// The cost of `cell` along one direction, for a search around `at`. Past the table's end it has none.
#[inline]
pub(super) fn cell_cost(costs: &[impl Cost], at: f64, cell: i64) -> Option<usize> {
    let step = distance(at, cell) * GridProfile::COST_STEPS as f64 + 0.5;
    costs.get(step as usize).map(|&cost| cost.into())
}

/// The attacker's cost of `cell` along one direction, under a normal distribution.
pub(super) fn normal_cost((mean, deviation): (f64, f64), cell: i64) -> usize {
    let tail = |distance: f64| libm::erfc(distance / deviation / std::f64::consts::SQRT_2) / 2.0;
    (ATTACKER_STEPS_PER_NAT * nats(distance(mean, cell), tail).min(MAX_NATS)) as usize
}

/// −ln of the chance of a cell whose centre is `distance` away, for noise with this upper `tail`.
pub(super) fn nats(distance: f64, tail: impl Fn(f64) -> f64) -> f64 {
    -libm::log((tail(distance - 0.5) - tail(distance + 0.5)).max(f64::MIN_POSITIVE))
}

/// From `at` to the centre of `cell`.
#[inline]
fn distance(at: f64, cell: i64) -> f64 {
    (cell as f64 + 0.5 - at).abs()
}

/// The cells within `reach` of `at` that have a cost, from the cheapest. Its own always counts, even
/// so far out that floats cannot tell cells apart.
fn axis(at: f64, reach: i64, cost: impl Fn(i64) -> Option<usize>) -> Vec<(i64, usize)> {
    let own = libm::floor(at) as i64;
    let mut cells = Vec::with_capacity(2 * reach as usize + 1);
    let near = (-reach..=reach).map(|step| own.wrapping_add(step));
    cells.extend(near.filter_map(|cell| Some((cell, cost(cell).or((cell == own).then_some(0))?))));
    cells.sort_unstable_by_key(|&(cell, cost)| (cost, cell));
    cells
}

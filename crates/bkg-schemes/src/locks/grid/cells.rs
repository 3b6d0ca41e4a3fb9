//! Cells with integer costs that add over the directions, so that they can be counted exactly.

use bkg_core::GridProfile;
use zeroize::Zeroizing;

/// The attacker's costs are −ln(probability) in these steps. Coarser ones would tie millions of
/// cells that an attacker can tell apart, and so overstate a typical reading's strength.
const ATTACKER_STEPS_PER_NAT: f64 = 64.0;
/// No one direction counts as rarer than this.
const MAX_NATS: f64 = 20.0;

pub(super) struct Neighbourhood {
    /// Per direction, (cell, cost) from the cheapest, which costs 0. None is empty.
    pub(super) axes: Zeroizing<Vec<Vec<(i64, usize)>>>,
}

impl Neighbourhood {
    /// The cells around `centre`, by a profile's table of costs.
    pub(super) fn by_table(centre: impl Iterator<Item = f64>, costs: &[u8]) -> Self {
        let reach = costs.len().div_ceil(GridProfile::COST_STEPS) as i64;
        Self::new(centre.map(|at| {
            axis(at, reach, |distance| {
                let step = libm::round(distance * GridProfile::COST_STEPS as f64);
                costs.get(step as usize).map(|&cost| cost.into())
            })
        }))
    }

    /// The cells under independent normal distributions, each given by its mean and deviation.
    pub(super) fn normal(distributions: impl Iterator<Item = (f64, f64)>) -> Self {
        Self::new(distributions.map(|(mean, deviation)| {
            let tail =
                |distance: f64| libm::erfc(distance / deviation / std::f64::consts::SQRT_2) / 2.0;
            axis(mean, 16, |distance| {
                Some((ATTACKER_STEPS_PER_NAT * nats(distance, tail).min(MAX_NATS)) as usize)
            })
        }))
    }

    /// How many cells cost no more than `cell`. It is infinite if `cell` is not among them.
    pub(super) fn rank(&self, cell: &[i64]) -> f64 {
        let cost = |(axis, own): (&Vec<(i64, usize)>, &i64)| {
            Some(axis.iter().find(|(cell, _)| cell == own)?.1)
        };
        match self.axes.iter().zip(cell).map(cost).sum::<Option<usize>>() {
            Some(cost) => self.counts(cost)[cost],
            None => f64::INFINITY,
        }
    }

    /// For each cost up to `most`, how many cells cost no more. Counts are exact below 2^53.
    pub(super) fn counts(&self, most: usize) -> Vec<f64> {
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
        counts
    }

    /// The cost of the dearest cell.
    pub(super) fn max_cost(&self) -> usize {
        self.axes
            .iter()
            .filter_map(|axis| axis.last())
            .map(|&(_, cost)| cost)
            .sum()
    }

    fn new(axes: impl Iterator<Item = Vec<(i64, usize)>>) -> Self {
        Self {
            axes: Zeroizing::new(axes.collect()),
        }
    }
}

/// −ln of the chance of a cell whose centre is `distance` away, for noise with this upper `tail`.
pub(super) fn nats(distance: f64, tail: impl Fn(f64) -> f64) -> f64 {
    -libm::log((tail(distance - 0.5) - tail(distance + 0.5)).max(f64::MIN_POSITIVE))
}

/// The cells within `reach` of `at` that have a cost. Its own cell, at most 0.5 away, always has.
fn axis(at: f64, reach: i64, cost: impl Fn(f64) -> Option<usize>) -> Vec<(i64, usize)> {
    let (own, within) = (libm::floor(at) as i64, at - libm::floor(at));
    let mut cells = Vec::with_capacity(2 * reach as usize + 1);
    cells.extend((-reach..=reach).filter_map(|step| {
        Some((
            own.wrapping_add(step),
            cost((step as f64 + 0.5 - within).abs())?,
        ))
    }));
    cells.sort_unstable_by_key(|&(cell, cost)| (cost, cell));
    let least = cells.first().map_or(0, |&(_, cost)| cost);
    cells.iter_mut().for_each(|(_, cost)| *cost -= least);
    cells
}

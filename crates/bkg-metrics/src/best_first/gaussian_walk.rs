//! Steps through a Gaussian lattice for the enumerator, as a sphere decoder does: the options on an axis
//! are the integers by distance from its conditional mean.
//!
//! A turn moves the later means, so what the later axes will cost is not known until they are walked. It
//! is forecast from what they cost the parent, by a regression on a few trial walks.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::enumerator::{Turn, Walk};
use super::gaussian_axis::{Axis, add_scaled, difference};

const TRIALS: usize = 24;
/// A trial takes each of this many cheapest turns with probability 1/4, as early guesses do.
const TRIAL_TURNS: usize = 20;
/// Forecasts are lowered by this many standard errors, since an early visit does less harm than a late one.
const OPTIMISM: f64 = 1.0;
/// A mean closer than this to a value surely rounds to it.
const SURELY_NEAREST: f64 = 0.4999;

pub(super) struct GaussianWalk<'a> {
    axes: &'a [Axis],
    weights: Vec<f64>,
    /// How far each later mean moves when this axis's value moves by 1 and the others stay.
    effects: Vec<Vec<f64>>,
    /// The key without turns, and its conditional means measured from it. Most keys differ from it in
    /// few places, and only those need their effects added.
    base: Vec<i64>,
    base_centres: Vec<f64>,
    correlated: bool,
    forecasts: Vec<Forecast>,
    /// The most that any forecast has allowed for later axes, which could cost nothing.
    margin: f64,
    /// The base value is the best option while the centre is within this. It is 0 at a bound.
    reaches: Vec<f64>,
    centres: Vec<f64>,
    /// The last walk's cost up to and including each position.
    spent: Vec<f64>,
}

/// A child's cost after its turn is about `intercept + slope · the parent's cost after that position`.
#[derive(Clone, Copy, Default)]
struct Forecast {
    intercept: f64,
    slope: f64,
}

impl<'a> GaussianWalk<'a> {
    pub(super) fn new(axes: &'a [Axis]) -> Self {
        let size = axes.len();
        let mut centres: Vec<_> = axes.iter().map(|axis| axis.mean).collect();
        let (mut base, mut effects) = (Vec::new(), Vec::new());
        for (position, axis) in axes.iter().enumerate() {
            let value = nearest(axis, axis.origin, centres[position]);
            centres[position] -= difference(value, axis.origin);
            let residual = -centres[position];
            add_scaled(&mut centres[position + 1..], residual, &axis.loadings);
            base.push(value);

            let mut effect = axis.loadings.clone();
            for (index, later) in axes[position + 1..].iter().enumerate() {
                let residual = -effect[index];
                add_scaled(&mut effect[index + 1..], residual, &later.loadings);
            }
            effects.push(effect);
        }
        let reach = |(axis, &value): (&Axis, &i64)| {
            if axis.low < value && value < axis.high {
                SURELY_NEAREST
            } else {
                0.0
            }
        };
        let mut walk = Self {
            reaches: axes.iter().zip(&base).map(reach).collect(),
            correlated: effects.iter().flatten().any(|&effect| effect != 0.0),
            axes,
            weights: axes.iter().map(Axis::weight).collect(),
            effects,
            base,
            base_centres: centres.clone(),
            forecasts: vec![Forecast::default(); size],
            margin: 0.0,
            centres,
            spent: vec![0.0; size],
        };
        walk.fit_forecasts();
        walk
    }

    fn fit_forecasts(&mut self) {
        let size = self.axes.len();
        let (mut key, mut children) = (vec![0; size], vec![0.0; size]);
        self.walk(&[], &mut key, &mut children);
        let regrets: Vec<_> = children
            .iter()
            .zip(&self.spent)
            .map(|(child, spent)| child - spent)
            .collect();
        let mut open: Vec<_> = (0..size)
            .filter(|&p| self.axes[p].low < self.axes[p].high)
            .collect();
        open.sort_by(|&a, &b| regrets[a].total_cmp(&regrets[b]));
        let cheapest = open[..open.len().min(TRIAL_TURNS)].to_vec();
        open.sort_unstable();

        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut pairs = vec![Vec::new(); size];
        for _ in 0..TRIALS {
            let mut turns = Vec::new();
            let mut parent_cost = self.walk(&turns, &mut key, &mut children);
            let mut parent_spent = self.spent.clone();
            for &position in &open {
                turns.push(Turn {
                    position,
                    option: 1,
                });
                let cost = self.walk(&turns, &mut key, &mut children);
                pairs[position].push((
                    parent_cost - parent_spent[position],
                    cost - self.spent[position],
                ));
                if cheapest.contains(&position) && rng.random_ratio(1, 4) {
                    parent_cost = cost;
                    parent_spent.clone_from(&self.spent);
                } else {
                    turns.pop();
                }
            }
        }
        for position in open {
            self.forecasts[position] = regress(&pairs[position]);
        }
    }
}

impl Walk for GaussianWalk<'_> {
    fn walk(&mut self, turns: &[Turn], key: &mut [i64], children: &mut [f64]) -> f64 {
        // Slices of one length let the compiler drop the bounds checks.
        let size = self.axes.len();
        let centres = &mut self.centres[..size];
        let spent = &mut self.spent[..size];
        let children = &mut children[..size];
        let weights = &self.weights[..size];
        let reaches = &self.reaches[..size];
        let base = &self.base[..size];
        centres.copy_from_slice(&self.base_centres);
        let mut ahead = turns.iter();
        let mut turn = ahead.next();
        let mut cost = 0.0;
        for (position, axis) in self.axes.iter().enumerate() {
            let (mut value, mut distance) = (base[position], centres[position].abs());
            let mut next_distance = 1.0 - distance;
            let own = turn.filter(|turn| turn.position == position);
            if own.is_some() || distance >= reaches[position] {
                let option = own.map_or(0, |turn| turn.option);
                (value, distance, next_distance) = choose(axis, value, centres[position], option);
                let step = difference(value, base[position]);
                add_scaled(&mut centres[position + 1..], step, &self.effects[position]);
                if own.is_some() {
                    turn = ahead.next();
                }
            }
            key[axis.element] = value;
            children[position] = cost + weights[position] * next_distance * next_distance;
            cost += weights[position] * distance * distance;
            spent[position] = cost;
        }
        for position in turns.last().map_or(0, |turn| turn.position)..size {
            let Forecast { intercept, slope } = self.forecasts[position];
            let later = intercept + slope * (cost - spent[position]);
            children[position] += later;
            if later > self.margin {
                self.margin = later;
            }
        }
        cost
    }

    fn margin(&self) -> f64 {
        if self.correlated { self.margin } else { 0.0 }
    }
}

/// The value within bounds that is nearest to `from + centre`.
fn nearest(axis: &Axis, from: i64, centre: f64) -> i64 {
    from.saturating_add((centre + 0.5_f64.copysign(centre)) as i64)
        .clamp(axis.low, axis.high)
}

/// The value that is `option`th nearest to `base + centre`, its distance, and that of the next if any.
fn choose(axis: &Axis, base: i64, centre: f64, option: usize) -> (i64, f64, f64) {
    let first = nearest(axis, base, centre);
    let offset = centre - difference(first, base);
    let (above, below) = (axis.high.abs_diff(first), axis.low.abs_diff(first));
    let (sign, near_room, far_room) = if offset >= 0.0 {
        (1, above, below)
    } else {
        (-1, below, above)
    };
    // Options alternate sides until one side runs out, then go on along the other.
    let step = |option: u64| {
        let both = near_room.min(far_room);
        let (steps, near) = if option.div_ceil(2) <= both {
            (option.div_ceil(2), option % 2 == 1)
        } else {
            (option - both, near_room > far_room)
        };
        let (room, sign) = if near {
            (near_room, sign)
        } else {
            (far_room, -sign)
        };
        (steps <= room).then_some(sign * steps as i64)
    };
    let [own, next] = [step(option as u64), step(option as u64 + 1)];
    let distance = |step: Option<i64>| step.map_or(f64::INFINITY, |step| step as f64 - offset);
    (first + own.unwrap_or(0), distance(own), distance(next))
}

/// The optimistic least-squares line through `(parent, child)` pairs.
fn regress(pairs: &[(f64, f64)]) -> Forecast {
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        pairs.iter().map(|&(x, y)| of(x, y)).sum::<f64>() / pairs.len() as f64
    };
    let (mean_x, mean_y) = (mean(&|x, _| x), mean(&|_, y| y));
    let variance = mean(&|x, _| (x - mean_x).powi(2));
    let covariance = mean(&|x, y| (x - mean_x) * (y - mean_y));
    let slope = if variance > 1e-18 {
        (covariance / variance).clamp(0.0, 1.0)
    } else {
        0.0
    };
    let error = mean(&|x, y| (y - mean_y - slope * (x - mean_x)).powi(2)).sqrt();
    Forecast {
        intercept: mean_y - slope * mean_x - OPTIMISM * error,
        slope,
    }
}

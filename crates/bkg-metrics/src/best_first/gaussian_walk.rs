//! Steps through a Gaussian lattice for the enumerator, as a sphere decoder does: the options on an axis
//! are the integers by distance from its conditional mean.
//!
//! A turn moves the later means, so what the later axes will cost is not known until they are walked. It
//! is forecast from what they cost the parent, by a regression on a few trial walks.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::enumerator::{Turn, Walk};
use super::gaussian::{Axis, add_scaled, difference};

const TRIALS: usize = 24;
/// A trial takes each of this many cheapest turns with probability 1/4, as early guesses do.
const TRIAL_TURNS: usize = 20;
/// Forecasts are lowered by this many standard errors, since an early visit does less harm than a late one.
const OPTIMISM: f64 = 1.0;
const MARGIN_ERRORS: f64 = 4.0;

pub(super) struct GaussianWalk<'a> {
    axes: &'a [Axis],
    weights: Vec<f64>,
    /// How far each later mean moves when this axis's value moves by 1 and the others stay.
    effects: Vec<Vec<f64>>,
    /// The key without turns, and its conditional means measured from it. Most keys differ from it in
    /// few places, and only those need their effects added.
    base: Vec<i64>,
    base_centres: Vec<f64>,
    forecasts: Vec<Forecast>,
    margin: f64,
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
        let mut walk = Self {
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
            let (forecast, error) = regress(&pairs[position]);
            self.forecasts[position] = forecast;
            self.margin = self.margin.max(MARGIN_ERRORS * error);
        }
    }
}

impl Walk for GaussianWalk<'_> {
    fn walk(&mut self, mut turns: &[Turn], key: &mut [i64], children: &mut [f64]) -> f64 {
        self.centres.copy_from_slice(&self.base_centres);
        let last_turn = turns.last().map_or(0, |turn| turn.position);
        let mut cost = 0.0;
        for (position, axis) in self.axes.iter().enumerate() {
            let (base, centre) = (self.base[position], self.centres[position]);
            let mut option = 0;
            if let [turn, later @ ..] = turns
                && turn.position == position
            {
                (option, turns) = (turn.option, later);
            }
            let (value, distance, next_distance) =
                if option == 0 && centre.abs() <= 0.5 && axis.low < base && base < axis.high {
                    (base, centre, 1.0 - centre.abs())
                } else {
                    choose(axis, base, centre, option)
                };
            if value != base {
                add_scaled(
                    &mut self.centres[position + 1..],
                    difference(value, base),
                    &self.effects[position],
                );
            }
            key[axis.element] = value;
            children[position] = cost + self.weights[position] * next_distance * next_distance;
            cost += self.weights[position] * distance * distance;
            self.spent[position] = cost;
        }
        for ((child, spent), forecast) in children
            .iter_mut()
            .zip(&self.spent)
            .zip(&self.forecasts)
            .skip(last_turn)
        {
            *child += forecast.intercept + forecast.slope * (cost - spent);
        }
        cost
    }

    fn margin(&self) -> f64 {
        self.margin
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

/// The optimistic least-squares line through `(parent, child)` pairs, and its standard error.
fn regress(pairs: &[(f64, f64)]) -> (Forecast, f64) {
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
    (
        Forecast {
            intercept: mean_y - slope * mean_x - OPTIMISM * error,
            slope,
        },
        error,
    )
}

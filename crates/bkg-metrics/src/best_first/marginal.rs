//! The distribution of one key element over all of `i64`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::LN_2;

use super::queue::Cost;
use crate::column::Column;
use crate::log_space::log_sum;

/// A gap or tail weighs at most as much as about this many unseen values.
const MAX_FULL_VALUES: f64 = 16.0;

/// Consecutive values whose cost starts at `cost` and rises by `slope` with each step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    first: i64,
    downwards: bool,
    pub(super) length: u64,
    pub(super) cost: f64,
    pub(super) slope: f64,
}

impl Run {
    pub(super) fn single(value: i64, cost: f64) -> Self {
        Self {
            first: value,
            downwards: false,
            length: 1,
            cost,
            slope: 0.0,
        }
    }

    pub(super) fn shifted(self, by: f64) -> Self {
        Self {
            cost: self.cost + by,
            ..self
        }
    }

    pub(super) fn cost_at(&self, step: u64) -> f64 {
        self.cost + self.slope * step as f64
    }

    /// `log2(Σ 2^(-β·cost))` over the run.
    pub(super) fn log_mass(&self, beta: f64) -> f64 {
        let (rate, length) = (beta * self.slope * LN_2, self.length as f64);
        let terms = if rate > 0.0 {
            (-rate * length).exp_m1() / (-rate).exp_m1()
        } else {
            length
        };
        terms.log2() - beta * self.cost
    }

    /// The step at quantile `uniform` when steps are weighted by `2^(-β·cost)`.
    pub(super) fn draw_step(&self, beta: f64, uniform: f64) -> u64 {
        let (rate, length) = (beta * self.slope * LN_2, self.length as f64);
        let step = if rate > 0.0 {
            -(uniform * (-rate * length).exp_m1()).ln_1p() / rate
        } else {
            uniform * length
        };
        (step as u64).min(self.length.saturating_sub(1))
    }

    fn value_at(&self, step: u64) -> i64 {
        if self.downwards {
            self.first.wrapping_sub_unsigned(step)
        } else {
            self.first.wrapping_add_unsigned(step)
        }
    }
}

/// Seen values with their own costs, and runs that cover every other value.
#[derive(Clone, Debug)]
pub(super) struct Marginal {
    /// Ascending and not empty.
    pub(super) values: Vec<i64>,
    pub(super) costs: Vec<f64>,
    /// `unseen[i]` holds the values just below `values[i]`, and the last run those above all. Some are empty.
    unseen: Vec<Run>,
}

impl Marginal {
    /// The column's counts, with half a count added to every value.
    pub(super) fn fit(column: &Column) -> Self {
        let costs = column
            .counts
            .iter()
            .map(|&count| -(count as f64 + 0.5).log2())
            .collect();
        Self::new(column.values.clone(), costs, 1.0)
    }

    /// Takes costs up to a constant. `unseen_cost` is that of a value in a narrow gap.
    pub(super) fn new(values: Vec<i64>, mut costs: Vec<f64>, unseen_cost: f64) -> Self {
        let spread_over = |width: f64| unseen_cost + (width / MAX_FULL_VALUES).max(1.0).log2();
        let half_life = (standard_deviation(&values, &costs) / 2.0).max(1.0);
        let tail = |first, downwards, length| Run {
            first,
            downwards,
            length,
            cost: spread_over(2.0 * half_life) + 1.0 / half_life,
            slope: 1.0 / half_life,
        };
        let (low, high) = (values[0], values[values.len() - 1]);
        let mut unseen = vec![tail(low.wrapping_sub(1), true, low.abs_diff(i64::MIN))];
        unseen.extend(values.windows(2).map(|pair| {
            let length = pair[1].abs_diff(pair[0]) - 1;
            Run {
                length,
                ..Run::single(pair[0] + 1, spread_over(length as f64))
            }
        }));
        unseen.push(tail(high.wrapping_add(1), false, high.abs_diff(i64::MAX)));

        let total = log_sum(
            costs
                .iter()
                .map(|cost| -cost)
                .chain(unseen.iter().map(|run| run.log_mass(1.0))),
        );
        costs.iter_mut().for_each(|cost| *cost += total);
        unseen.iter_mut().for_each(|run| run.cost += total);
        Self {
            values,
            costs,
            unseen,
        }
    }

    /// The value's index if it was seen, or else the number of seen values; and its cost.
    pub(super) fn look_up(&self, value: i64) -> (usize, f64) {
        match self.values.binary_search(&value) {
            Ok(index) => (index, self.costs[index]),
            Err(index) => {
                let run = &self.unseen[index];
                (self.values.len(), run.cost_at(value.abs_diff(run.first)))
            }
        }
    }

    pub(super) fn unseen(&self) -> impl Iterator<Item = Run> {
        self.unseen.iter().copied().filter(|run| run.length > 0)
    }

    /// The least cost, which a seen value has.
    pub(super) fn least_cost(&self) -> f64 {
        self.costs.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// Every value once, with costs measured from the least.
    pub(super) fn runs(&self) -> impl Iterator<Item = Run> {
        let least = self.least_cost();
        let seen = self
            .values
            .iter()
            .zip(&self.costs)
            .map(|(&value, &cost)| Run::single(value, cost));
        seen.chain(self.unseen())
            .map(move |run| run.shifted(-least))
    }
}

/// The values of some runs in order of rising cost, sorted only as far as they are asked for.
pub(super) struct Ladder {
    runs: Vec<Run>,
    /// The cost, run and step of each run's next value.
    pending: BinaryHeap<Reverse<(Cost, usize, u64)>>,
    rungs: Vec<Rung>,
}

#[derive(Clone, Copy)]
pub(super) struct Rung {
    pub(super) value: i64,
    pub(super) cost: f64,
    /// The index of the run that holds the value.
    pub(super) run: usize,
}

impl Ladder {
    /// No run may be empty.
    pub(super) fn new(runs: Vec<Run>) -> Self {
        let pending = runs
            .iter()
            .enumerate()
            .map(|(index, run)| Reverse((Cost::new(run.cost), index, 0)))
            .collect();
        Self {
            runs,
            pending,
            rungs: Vec::new(),
        }
    }

    /// The value at `index`. Past the end its cost is infinite.
    pub(super) fn rung(&mut self, index: usize) -> Rung {
        while self.rungs.len() <= index {
            let Some(Reverse((cost, run, step))) = self.pending.pop() else {
                return Rung {
                    value: 0,
                    cost: f64::INFINITY,
                    run: 0,
                };
            };
            let source = &self.runs[run];
            self.rungs.push(Rung {
                value: source.value_at(step),
                cost: cost.get(),
                run,
            });
            if step + 1 < source.length {
                self.pending.push(Reverse((
                    Cost::new(source.cost_at(step + 1)),
                    run,
                    step + 1,
                )));
            }
        }
        self.rungs[index]
    }
}

fn standard_deviation(values: &[i64], costs: &[f64]) -> f64 {
    let total = log_sum(costs.iter().map(|cost| -cost));
    let points: Vec<_> = (values.iter().zip(costs))
        .map(|(value, cost)| (value.abs_diff(values[0]) as f64, (-cost - total).exp2()))
        .collect();
    let mean: f64 = points.iter().map(|(x, p)| p * x).sum();
    points
        .iter()
        .map(|(x, p)| p * (x - mean).powi(2))
        .sum::<f64>()
        .sqrt()
}

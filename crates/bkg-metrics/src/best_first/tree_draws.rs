//! Exact draws from a Chow-Liu tree raised to a power.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::marginal::Run;
use super::monte_carlo::{Draw, Sampler, pick};
use super::tree_node::Node;
use crate::log_space::log_sum;

pub(super) struct TreeSampler<'a> {
    nodes: &'a [Node],
    tables: Vec<Table>,
    beta: f64,
    /// `log2(Σ 2^(-β·cost))` over all keys.
    log_mass: f64,
    classes: Vec<usize>,
}

struct Table {
    /// Running totals over classes, for each of the parent's classes.
    class_totals: Vec<Vec<f64>>,
    unseen: Vec<Run>,
    unseen_totals: Vec<f64>,
}

impl<'a> TreeSampler<'a> {
    pub(super) fn new(nodes: &'a [Node], beta: f64) -> Self {
        // The log mass of everything that hangs from each class of each node, summed from the leaves up.
        let mut below: Vec<_> = nodes
            .iter()
            .map(|node| vec![0.0; node.unseen_class() + 1])
            .collect();
        let (mut tables, mut log_mass) = (Vec::new(), 0.0);
        for (index, node) in nodes.iter().enumerate().rev() {
            let unseen: Vec<_> = node
                .marginal
                .unseen()
                .map(|run| run.shifted(-node.least_unseen))
                .collect();
            let (unseen_totals, unseen_mass) =
                running_totals(unseen.iter().map(|run| run.log_mass(beta)));
            below[index][node.unseen_class()] += unseen_mass;
            let mut class_totals = Vec::new();
            for (given, row) in node.regrets.iter().enumerate() {
                let (totals, mass) = running_totals(
                    row.iter()
                        .zip(&below[index])
                        .map(|(regret, below)| below - beta * regret),
                );
                class_totals.push(totals);
                match node.parent {
                    Some(parent) => below[parent][given] += mass,
                    None => log_mass += mass,
                }
            }
            tables.push(Table {
                class_totals,
                unseen,
                unseen_totals,
            });
        }
        tables.reverse();
        Self {
            nodes,
            tables,
            beta,
            log_mass,
            classes: Vec::new(),
        }
    }
}

impl Sampler for TreeSampler<'_> {
    fn draw(&mut self, rng: &mut ChaCha8Rng) -> Draw {
        self.classes.clear();
        let mut cost = 0.0;
        for (node, table) in self.nodes.iter().zip(&self.tables) {
            let row = node.row(&self.classes);
            let class = pick(&table.class_totals[row], rng.random());
            cost += node.regrets[row][class];
            if class == node.unseen_class() {
                let run = table.unseen[pick(&table.unseen_totals, rng.random())];
                cost += run.cost_at(run.draw_step(self.beta, rng.random()));
            }
            self.classes.push(class);
        }
        Draw {
            cost,
            surprise: self.log_mass + self.beta * cost,
        }
    }
}

/// The running totals of normalised weights that are given as logs, and the log of their sum.
fn running_totals(weights: impl Iterator<Item = f64> + Clone) -> (Vec<f64>, f64) {
    let mass = log_sum(weights.clone());
    let totals = weights.scan(0.0, |total, weight| {
        *total += (weight - mass).exp2();
        Some(*total)
    });
    (totals.collect(), mass)
}

//! Steps through a Chow-Liu tree for the enumerator. Regrets make every forecast exact.

use super::enumerator::{Turn, Walk};
use super::marginal::{Ladder, Run};
use super::tree_node::Node;

pub(super) struct TreeWalk<'a> {
    nodes: &'a [Node],
    places: Vec<Place>,
    ladders: Vec<Ladder>,
    choices: Vec<Choice>,
    classes: Vec<usize>,
}

/// What a walk needs of a node, packed together.
struct Place {
    column: usize,
    /// An index into `classes`, whose last entry stays 0 and serves the roots.
    parent: usize,
    /// Where the node's rows start in `ladders` and `choices`.
    start: usize,
}

/// A row's best option, and the regret of its second.
#[derive(Clone, Copy)]
struct Choice {
    value: i64,
    class: usize,
    next_regret: f64,
}

impl<'a> TreeWalk<'a> {
    pub(super) fn new(nodes: &'a [Node]) -> Self {
        let (mut places, mut ladders, mut choices) = (Vec::new(), Vec::new(), Vec::new());
        for node in nodes {
            places.push(Place {
                column: node.column,
                parent: node.parent.unwrap_or(nodes.len()),
                start: ladders.len(),
            });
            for row in &node.regrets {
                // Seen values come first, so a run's index gives its class.
                let seen = node
                    .marginal
                    .values
                    .iter()
                    .zip(row)
                    .map(|(&value, &regret)| Run::single(value, regret));
                let shift = row[node.unseen_class()];
                let unseen = node
                    .marginal
                    .unseen()
                    .map(|run| run.shifted(-node.least_unseen).shifted(shift));
                let mut ladder = Ladder::new(seen.chain(unseen).collect());
                let best = ladder.rung(0);
                let class = best.run.min(node.unseen_class());
                choices.push(Choice {
                    value: best.value,
                    class,
                    next_regret: ladder.rung(1).cost,
                });
                ladders.push(ladder);
            }
        }
        Self {
            nodes,
            places,
            ladders,
            choices,
            classes: vec![0; nodes.len() + 1],
        }
    }
}

impl Walk for TreeWalk<'_> {
    fn walk(&mut self, mut turns: &[Turn], key: &mut [i64], children: &mut [f64]) -> f64 {
        let mut cost = 0.0;
        for (position, place) in self.places.iter().enumerate() {
            let row = place.start + self.classes[place.parent];
            let (mut choice, before) = (self.choices[row], cost);
            if let [turn, later @ ..] = turns
                && turn.position == position
            {
                let [rung, next] = [0, 1].map(|step| self.ladders[row].rung(turn.option + step));
                let class = rung.run.min(self.nodes[position].unseen_class());
                choice = Choice {
                    value: rung.value,
                    class,
                    next_regret: next.cost,
                };
                cost += rung.cost;
                turns = later;
            }
            key[place.column] = choice.value;
            self.classes[position] = choice.class;
            children[position] = before + choice.next_regret;
        }
        cost
    }
}

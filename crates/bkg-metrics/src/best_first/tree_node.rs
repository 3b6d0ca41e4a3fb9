//! One element of a Chow-Liu tree.

use super::marginal::Marginal;

/// One element. Its *classes* are its seen values, and then one class for all the unseen.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) column: usize,
    pub(super) parent: Option<usize>,
    pub(super) marginal: Marginal,
    /// The marginal cost of the likeliest unseen value.
    pub(super) least_unseen: f64,
    /// `[parent's class][class]`: how much worse the best key below gets for taking this class. Each row's
    /// least is 0, a root has one row, and a key's cost is the sum of its regrets.
    pub(super) regrets: Vec<Vec<f64>>,
}

impl Node {
    pub(super) fn unseen_class(&self) -> usize {
        self.marginal.values.len()
    }

    /// The row of `regrets` that applies, given the classes of the earlier nodes.
    pub(super) fn row(&self, classes: &[usize]) -> usize {
        self.parent.map_or(0, |parent| classes[parent])
    }
}

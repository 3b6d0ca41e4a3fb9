use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A node in a tree of seeds. Each task draws from its own node, so results do not depend on
/// the order in which threads take the tasks.
#[derive(Clone, Copy, Debug)]
pub struct Seed([u8; 32]);

impl Seed {
    /// The root of a tree.
    pub fn new(seed: u64) -> Self {
        Self(blake3::hash(&seed.to_le_bytes()).into())
    }

    /// The node for task `index` of some `purpose`.
    pub fn child(self, purpose: &str, index: usize) -> Self {
        let label = [&(index as u64).to_le_bytes(), purpose.as_bytes()].concat();
        Self(blake3::keyed_hash(&self.0, &label).into())
    }

    /// This node's generator. It is for experiments, not for keys.
    pub fn rng(self) -> ChaCha8Rng {
        ChaCha8Rng::from_seed(self.0)
    }

    /// This node as a number, to seed other code.
    pub fn number(self) -> u64 {
        self.rng().next_u64()
    }

    /// At most `limit` of `items`, in their order.
    pub fn sample<T: Copy>(self, items: &[T], limit: usize) -> Vec<T> {
        let count = limit.min(items.len());
        let mut chosen = rand::seq::index::sample(&mut self.rng(), items.len(), count).into_vec();
        chosen.sort_unstable();
        chosen.into_iter().map(|index| items[index]).collect()
    }
}

/// One probe's hash against one reference's.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    /// The reference's owner, numbered from 0.
    pub(super) owner: usize,
    pub(super) genuine: bool,
    pub(super) hamming: usize,
    pub(super) canberra: f64,
}

impl Comparison {
    /// Hashes are concatenated, so Hamming distances add; scores are averaged.
    pub(super) fn fused(&self, other: &Self) -> Self {
        Self {
            hamming: self.hamming + other.hamming,
            canberra: self.canberra.midpoint(other.canberra),
            ..*self
        }
    }
}

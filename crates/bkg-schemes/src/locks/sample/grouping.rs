//! Sorts the usable bits into groups of bits that go together. A subset takes one bit from each
//! group, so it holds few correlated pairs. Only the population's statistics decide.

use bkg_core::BitString;
use bkg_core::templates::SampleParameters;

use super::BitModel;

/// A bit is unusable if it is masked in more than this share of readings, or leans more than this
/// and more than bits usually do.
const MAX_MASKED: f64 = 0.15;
const MAX_LEANING: f32 = 0.5;
const LEANING_SLACK: f32 = 0.1;
const MAX_NEIGHBOURS: usize = 64;

pub(super) struct Affinities {
    bits: Vec<u16>,
    /// Per usable bit, the indices of those most correlated with it, and the squared covariance.
    neighbours: Vec<Vec<(usize, f32)>>,
}

impl Affinities {
    pub(super) fn new(model: &BitModel, readings: &[&BitString]) -> Self {
        let max_leaning = MAX_LEANING.max(model.shared_leaning().abs() + LEANING_SLACK);
        let is_usable = |&bit: &usize| {
            let masked = readings
                .iter()
                .filter(|reading| !reading.is_valid(bit))
                .count();
            masked as f64 <= MAX_MASKED * readings.len() as f64
                && model.leaning(bit).abs() <= max_leaning
        };
        let bits: Vec<usize> = model.modelled().filter(is_usable).collect();
        let nearest = |&own: &usize| {
            let others = bits.iter().enumerate().filter(|&(_, &bit)| bit != own);
            let weights = others.map(|(index, &bit)| (index, model.covariance(own, bit).powi(2)));
            let mut weights: Vec<_> = weights.filter(|&(_, weight)| weight > 0.0).collect();
            weights.sort_by(|a, b| b.1.total_cmp(&a.1));
            weights.truncate(MAX_NEIGHBOURS);
            weights
        };
        Self {
            neighbours: bits.iter().map(nearest).collect(),
            bits: bits.iter().map(|&bit| bit as u16).collect(),
        }
    }

    pub(super) fn usable_bits(&self) -> usize {
        self.bits.len()
    }

    /// `count` groups of nearly one size, for `count` up to the usable bits. Each starts at the
    /// free bit most tied to the earlier groups, and grows by the one most tied to itself.
    pub(super) fn groups(&self, count: usize) -> Vec<Vec<u16>> {
        let len = self.bits.len();
        let (mut free, mut tied_to_taken) = (vec![true; len], vec![0.0; len]);
        let grow = |number: usize| {
            let size = ((number + 1) * len / count - number * len / count)
                .min(SampleParameters::MAX_GROUP_LEN);
            let (mut group, mut tied_to_group) = (Vec::new(), vec![0.0f32; len]);
            for _ in 0..size {
                // Leaning towards what is already taken leaves no stray bits for the last groups.
                let merit = |index: usize| tied_to_group[index] + 0.1 * tied_to_taken[index];
                let candidates = (0..len).filter(|&index| free[index]);
                let Some(next) = candidates.reduce(|a, b| if merit(b) > merit(a) { b } else { a })
                else {
                    break;
                };
                free[next] = false;
                group.push(self.bits[next]);
                for &(index, weight) in &self.neighbours[next] {
                    tied_to_group[index] += weight;
                    tied_to_taken[index] += weight;
                }
            }
            group.sort_unstable();
            group
        };
        (0..count).map(grow).collect()
    }

    /// The control: the same bits, dealt into groups with no regard to their statistics.
    pub(super) fn random_groups(&self, count: usize) -> Vec<Vec<u16>> {
        let mut bits = self.bits.clone();
        bits.sort_by_cached_key(|bit| *blake3::hash(&bit.to_le_bytes()).as_bytes());
        let group = |number| {
            bits.iter()
                .skip(number)
                .step_by(count)
                .take(SampleParameters::MAX_GROUP_LEN)
                .copied()
                .collect()
        };
        (0..count).map(group).collect()
    }
}

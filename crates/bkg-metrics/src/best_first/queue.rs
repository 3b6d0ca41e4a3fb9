//! A priority queue that stays in cache: only the cheapest entries are kept in order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// Costs that agree in their first 11 binary digits share a bucket.
const BUCKET_SHIFT: u32 = 42;

/// A float as an integer that sorts the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Cost(i64);

impl Cost {
    pub(super) fn new(cost: f64) -> Self {
        Self(Self::flip((cost + 0.0).to_bits() as i64))
    }

    pub(super) fn get(self) -> f64 {
        f64::from_bits(Self::flip(self.0) as u64)
    }

    fn flip(bits: i64) -> i64 {
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }
}

/// Pairs of numbers by rising cost, and then by the pair itself.
///
/// Invariant: `near` holds every entry up to `bucket`, and is empty only if `far` is.
#[derive(Default)]
pub(super) struct Queue {
    near: BinaryHeap<Reverse<i128>>,
    bucket: i64,
    far: BTreeMap<i64, Vec<Reverse<i128>>>,
}

impl Queue {
    pub(super) fn push(&mut self, cost: f64, first: u32, second: u32) {
        let Cost(cost) = Cost::new(cost);
        let entry = Reverse(i128::from(cost) << 64 | i128::from(first) << 32 | i128::from(second));
        let bucket = cost >> BUCKET_SHIFT;
        if self.near.is_empty() {
            self.bucket = bucket;
        }
        if bucket <= self.bucket {
            self.near.push(entry);
        } else {
            self.far.entry(bucket).or_default().push(entry);
        }
    }

    pub(super) fn peek(&self) -> Option<(f64, u32, u32)> {
        let &Reverse(entry) = self.near.peek()?;
        Some((
            Cost((entry >> 64) as i64).get(),
            (entry >> 32) as u32,
            entry as u32,
        ))
    }

    pub(super) fn pop(&mut self) -> Option<(f64, u32, u32)> {
        let least = self.peek()?;
        self.near.pop();
        if self.near.is_empty()
            && let Some((bucket, entries)) = self.far.pop_first()
        {
            (self.bucket, self.near) = (bucket, entries.into());
        }
        Some(least)
    }
}

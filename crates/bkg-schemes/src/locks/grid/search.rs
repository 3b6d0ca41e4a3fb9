//! The owner's search: whole bands of equal cost, in constant memory.

use std::ops::{ControlFlow, RangeInclusive};

use bkg_core::KeyGenError;
use zeroize::Zeroizing;

use super::cells::Neighbourhood;
use crate::locks::keyed_hash::{BATCH, Block, Digest, VERIFYING, Verifier, WITNESS_LEN, Witness};

/// The first half of a verifier's block, 2 ‖ w, in words that stay in registers.
type Head = [u64; 4];

/// Each pass covers the next bands, up to this many times the cells of the passes before.
const GROWTH: f64 = 8.0;

/// w for a cell: each coordinate modulo 256.
pub(super) fn witness(cell: impl Iterator<Item = i64>) -> Witness {
    let mut witness = Witness::new([0; WITNESS_LEN]);
    witness
        .iter_mut()
        .zip(cell)
        .for_each(|(byte, cell)| *byte = cell as u8);
    witness
}

/// Tries every band of `near` that fits whole within `budget`, cheapest first.
pub(super) fn search(
    near: &Neighbourhood,
    budget: u32,
    verifier: &Verifier<'_>,
    is_cancelled: &dyn Fn() -> bool,
) -> Result<(Witness, f64), KeyGenError> {
    let counts = near.counts(near.max_cost());
    let bands_within = |cells: f64| counts.partition_point(|&count| count <= cells);
    let (walk, mut tester) = (Walk::new(near), Tester::new(verifier, is_cancelled));
    // Passes are sized back from the budget, so that the last and largest repeats least.
    let limits = (0..=4)
        .rev()
        .map(|pass| f64::from(budget) / GROWTH.powi(pass));
    let mut done = 0;
    for bands in limits.map(bands_within) {
        if bands > done {
            let pass = walk.pass(done..=bands - 1, &mut |head, cost| tester.push(head, cost));
            if let ControlFlow::Break(end) = pass
                .break_value()
                .map_or_else(|| tester.flush(), ControlFlow::Break)
            {
                let (witness, cost) = end?;
                return Ok((witness, counts[cost] / f64::from(budget)));
            }
            done = bands;
        }
    }
    Err(KeyGenError::Mismatch)
}

/// Reaches each cell from the cheapest by changing some directions, in a fixed order.
struct Walk {
    start: Zeroizing<Head>,
    /// Per direction that can change, by its cheapest change: each change's cost and XOR mask.
    changes: Zeroizing<Vec<Vec<(usize, Head)>>>,
}

impl Walk {
    fn new(near: &Neighbourhood) -> Self {
        let byte_at = |index: usize, byte: u8| -> Head {
            std::array::from_fn(|word| {
                u64::from(word == index / 8) * (u64::from(byte) << (8 * (index % 8)))
            })
        };
        let mut start = Zeroizing::new(byte_at(0, VERIFYING));
        let mut changes = Zeroizing::new(Vec::with_capacity(near.axes.len()));
        for (axis, index) in near.axes.iter().zip(1..) {
            let first = axis[0].0;
            *start = xor(*start, byte_at(index, first as u8));
            let others = axis[1..]
                .iter()
                .map(|&(cell, cost)| (cost, byte_at(index, (cell ^ first) as u8)));
            changes.extend((axis.len() > 1).then(|| others.collect::<Vec<_>>()));
        }
        changes.sort_by_key(|changes| changes[0].0);
        Self { start, changes }
    }

    /// Calls `each` once for every cell whose cost is in `costs`.
    fn pass<B>(
        &self,
        costs: RangeInclusive<usize>,
        each: &mut impl FnMut(Head, usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if *costs.start() == 0 {
            each(*self.start, 0)?;
        }
        descend(&self.changes, *self.start, 0, costs.into_inner(), each)
    }
}

fn descend<B>(
    changes: &[Vec<(usize, Head)>],
    head: Head,
    spent: usize,
    (least, most): (usize, usize),
    each: &mut impl FnMut(Head, usize) -> ControlFlow<B>,
) -> ControlFlow<B> {
    for (index, direction) in changes
        .iter()
        .enumerate()
        .take_while(|(_, d)| spent + d[0].0 <= most)
    {
        let later = &changes[index + 1..];
        let next_step = later
            .first()
            .map_or(usize::MAX / 2, |direction| direction[0].0);
        for &(cost, mask) in direction
            .iter()
            .take_while(|change| spent + change.0 <= most)
        {
            let (head, spent) = (xor(head, mask), spent + cost);
            if spent >= least {
                each(head, spent)?;
            }
            if spent + next_step <= most {
                descend(later, head, spent, (least, most), each)?;
            }
        }
    }
    ControlFlow::Continue(())
}

fn xor(a: Head, b: Head) -> Head {
    std::array::from_fn(|word| a[word] ^ b[word])
}

/// Gathers candidates, and hashes them a batch at a time.
struct Tester<'a> {
    verifier: &'a Verifier<'a>,
    is_cancelled: &'a dyn Fn() -> bool,
    blocks: Zeroizing<[Block; BATCH]>,
    digests: [Digest; BATCH],
    costs: [usize; BATCH],
    len: usize,
}

/// Breaks with w and its cost, or with cancellation.
type Verdict = ControlFlow<Result<(Witness, usize), KeyGenError>>;

impl<'a> Tester<'a> {
    fn new(verifier: &'a Verifier<'a>, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        let mut block = [0; 64];
        block[32..].copy_from_slice(&verifier.binding);
        Self {
            verifier,
            is_cancelled,
            blocks: Zeroizing::new([block; BATCH]),
            digests: [[0; 32]; BATCH],
            costs: [0; BATCH],
            len: 0,
        }
    }

    #[inline(always)]
    fn push(&mut self, head: Head, cost: usize) -> Verdict {
        let lane = self.len % BATCH;
        self.blocks[lane][..32].copy_from_slice(head.map(u64::to_le_bytes).as_flattened());
        self.costs[lane] = cost;
        self.len = lane + 1;
        match self.len {
            BATCH => self.flush(),
            _ => ControlFlow::Continue(()),
        }
    }

    #[inline(never)]
    fn flush(&mut self) -> Verdict {
        if (self.is_cancelled)() {
            return ControlFlow::Break(Err(KeyGenError::Cancelled));
        }
        self.verifier.hash.batch(&self.blocks, &mut self.digests);
        let filled = &self.digests[..std::mem::take(&mut self.len)];
        let Some(lane) = filled
            .iter()
            .position(|digest| *digest == self.verifier.expected)
        else {
            return ControlFlow::Continue(());
        };
        let witness = witness(self.blocks[lane][1..32].iter().map(|&byte| byte.into()));
        ControlFlow::Break(Ok((witness, self.costs[lane])))
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    /// The plain twin: every combination of one cell per direction, with its cost.
    fn all_cells(near: &Neighbourhood) -> Vec<(Vec<i64>, usize)> {
        near.axes.iter().fold(vec![(Vec::new(), 0)], |cells, axis| {
            let extend = |(cell, spent): &(Vec<i64>, usize)| -> Vec<_> {
                axis.iter()
                    .map(|&(next, cost)| ([&cell[..], &[next]].concat(), spent + cost))
                    .collect()
            };
            cells.iter().flat_map(extend).collect()
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_walk_and_the_convolution_agree_with_listing_every_cell(
            centre in vec(-3.0..3.0f64, 1..=9),
            costs in vec(0..12u8, 17..=40),
            (least, span) in (0..8usize, 0..20usize),
        ) {
            let near = Neighbourhood::by_table(centre.into_iter(), &costs);
            let all = all_cells(&near);
            let mut walked = Vec::new();
            let _ = Walk::new(&near).pass(least..=least + span, &mut |head, cost| {
                walked.push((head.map(u64::to_le_bytes).as_flattened()[1..].to_vec(), cost));
                ControlFlow::<()>::Continue(())
            });
            let in_bands = all.iter().filter(|(_, cost)| (least..=least + span).contains(cost));
            let mut listed: Vec<_> = in_bands.map(|(cell, cost)| (witness(cell.iter().copied()).to_vec(), *cost)).collect();
            walked.sort();
            listed.sort();
            prop_assert_eq!(walked, listed);

            let (cell, cost) = &all[span % all.len()];
            prop_assert_eq!(near.rank(cell), all.iter().filter(|other| other.1 <= *cost).count() as f64);
        }
    }
}

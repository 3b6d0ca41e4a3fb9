//! The owner's search: whole bands of equal cost, in constant memory.

use std::ops::{ControlFlow, RangeInclusive};

use zeroize::Zeroizing;

use super::cells::Neighbourhood;
use super::geometry::Reach;
use crate::locks::tester::{Tester, Verdict, Words, first_word};

/// Each pass covers the next bands, up to this many times the cells of the passes before.
const GROWTH: f64 = 8.0;
const PASSES: i32 = 6;
/// The most combinations in a [`Walk`]'s table.
const TABLE_LEN: usize = 512;

/// A block with no cell in it yet. A cell takes a byte for each direction: its coordinate modulo 256.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) words: Words,
    pub(super) first_byte: usize,
}

impl Frame {
    /// 3 ‖ grid ‖ cell, the block of a grid's locker.
    pub(super) fn of_locker(grid: usize) -> Self {
        Self {
            words: [first_word(grid), 0, 0, 0, 0, 0, 0, 0],
            first_byte: 8,
        }
    }

    pub(super) fn holding(self, cell: impl Iterator<Item = i64>) -> Words {
        cell.enumerate()
            .fold(self.words, |words, (direction, own)| {
                xor(words, self.mask(direction, own))
            })
    }

    fn mask(self, direction: usize, coordinate: i64) -> Words {
        let index = self.first_byte + direction;
        std::array::from_fn(|word| {
            u64::from(word == index / 8) * (u64::from(coordinate as u8) << (8 * (index % 8)))
        })
    }
}

/// Tries every band of cost within `reach`, in all its neighbourhoods, from the cheapest.
pub(super) fn search(
    reach: &Reach,
    frame: impl Fn(usize) -> Frame,
    tester: &mut Tester<'_>,
) -> Verdict {
    let all = reach.counts.last().copied().unwrap_or(0.0);
    // Passes are sized back from the whole, so that the last and largest repeats least.
    let limits = (0..PASSES).rev().map(|pass| all / GROWTH.powi(pass));
    let mut done = 0;
    for bands in limits.map(|cells| reach.counts.partition_point(|&count| count <= cells)) {
        for (grid, near) in reach
            .neighbourhoods
            .iter()
            .filter(|(_, near)| near.least.max(done) < bands)
        {
            if !tester.claims_next_part() {
                continue;
            }
            let costs = done.saturating_sub(near.least)..=bands - 1 - near.least;
            Walk::new(near, frame(*grid), *costs.end())
                .pass(costs, &mut |guess| tester.push(guess))?;
        }
        tester.flush()?;
        done = bands;
    }
    ControlFlow::Continue(())
}

/// Reaches each cell from the cheapest by changing some directions, in a fixed order.
///
/// The directions that are cheapest to change are combined once, in a table. The walk over the rest then
/// ends in a plain run through that, which is several times as fast as walking to every cell.
struct Walk {
    start: Zeroizing<Words>,
    /// Each combination's cost and XOR mask, from the cheapest.
    table: Zeroizing<Vec<Change>>,
    /// Per other direction that can change, by its cheapest change.
    changes: Zeroizing<Vec<Vec<Change>>>,
}

type Change = (usize, Words);

impl Walk {
    /// Costs here are over the cheapest cell's, and no change dearer than `most` is kept.
    fn new(near: &Neighbourhood, frame: Frame, most: usize) -> Self {
        let start = Zeroizing::new(frame.holding(near.axes.iter().map(|axis| axis[0].0)));
        let mut changes = Zeroizing::new(Vec::with_capacity(near.axes.len()));
        for (direction, axis) in near.axes.iter().enumerate() {
            let others = axis[1..].iter().take_while(|&&(_, cost)| cost <= most);
            let others: Vec<_> = others
                .map(|&(cell, cost)| (cost, frame.mask(direction, cell ^ axis[0].0)))
                .collect();
            changes.extend(Some(others).filter(|others| !others.is_empty()));
        }
        changes.sort_by_key(|changes| changes[0].0);
        let mut table = Zeroizing::new(Vec::with_capacity(TABLE_LEN));
        table.push((0, Words::default()));
        while changes
            .first()
            .is_some_and(|next| table.len() * (1 + next.len()) <= TABLE_LEN)
        {
            let len = table.len();
            for &(cost, mask) in Zeroizing::new(changes.remove(0)).iter() {
                for index in 0..len {
                    let (spent, head) = table[index];
                    table.extend((spent + cost <= most).then(|| (spent + cost, xor(head, mask))));
                }
            }
        }
        table.sort_unstable_by_key(|&(cost, _)| cost);
        Self {
            start,
            table,
            changes,
        }
    }

    /// Calls `each` once for every cell whose cost is in `costs`.
    fn pass<B>(
        &self,
        costs: RangeInclusive<usize>,
        each: &mut impl FnMut(Words) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let (least, most) = costs.into_inner();
        let cheaper = |cost| self.table.partition_point(|change| change.0 < cost);
        let cheaper: Vec<usize> = (0..=most + 1).map(cheaper).collect();
        descend(&self.changes, &self.start, 0, most, &mut |head, spent| {
            let run = &self.table[cheaper[least.saturating_sub(spent)]..cheaper[most + 1 - spent]];
            run.iter().try_for_each(|&(_, mask)| each(xor(*head, mask)))
        })
    }
}

/// Visits `head`, and each combination of `changes` to it that costs at most `most` in all.
fn descend<B>(
    changes: &[Vec<Change>],
    head: &Words,
    spent: usize,
    most: usize,
    visit: &mut impl FnMut(&Words, usize) -> ControlFlow<B>,
) -> ControlFlow<B> {
    visit(head, spent)?;
    let affordable = |change: &&Change| spent + change.0 <= most;
    for (index, direction) in changes
        .iter()
        .enumerate()
        .take_while(|(_, d)| affordable(&&d[0]))
    {
        for &(cost, mask) in direction.iter().take_while(affordable) {
            descend(
                &changes[index + 1..],
                &xor(*head, mask),
                spent + cost,
                most,
                visit,
            )?;
        }
    }
    ControlFlow::Continue(())
}

fn xor(a: Words, b: Words) -> Words {
    std::array::from_fn(|word| a[word] ^ b[word])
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
            let (frame, mut walked) = (Frame::of_locker(7), Vec::new());
            let _ = Walk::new(&near, frame, least + span).pass(least..=least + span, &mut |guess| {
                walked.push(guess);
                ControlFlow::<()>::Continue(())
            });
            let in_bands = all.iter().filter(|(_, cost)| (least..=least + span).contains(cost));
            let mut listed: Vec<_> = in_bands.map(|(cell, _)| frame.holding(cell.iter().copied())).collect();
            walked.sort();
            listed.sort();
            prop_assert_eq!(walked, listed);

            let (cell, cost) = &all[span % all.len()];
            prop_assert_eq!(near.rank(cell, f64::INFINITY), all.iter().filter(|other| other.1 <= *cost).count() as f64);
        }
    }
}

//! The nearest pairs among very many, in memory that does not grow with the pairs.

use std::ops::Range;

use nalgebra::DMatrix;
use rayon::prelude::*;

/// The owners and the probes of one tile of distances, which fits in a core's cache.
const TILE: (usize, usize) = (128, 512);
/// So many distances are dismissed at once.
const LANES: usize = 16;

/// A distance, an owner's number and a probe's.
pub(super) type Pair = (f64, usize, usize);

/// What is looked for: the `count` nearest of the pairs that `meet`, if they are `within` a distance.
pub(super) struct Wanted<'a> {
    pub(super) count: usize,
    pub(super) within: f64,
    pub(super) meet: &'a (dyn Fn(usize, usize) -> bool + Sync),
}

/// The `count` nearest pairs of an owner and a probe that `meet`, from the nearest, each as its squared
/// distance and their two numbers. A missing coordinate is 0.
pub fn nearest_pairs(
    owners: &[impl AsRef<[f64]>],
    probes: &[impl AsRef<[f64]>],
    count: usize,
    meet: impl Fn(usize, usize) -> bool + Sync,
) -> Vec<(f64, usize, usize)> {
    let wanted = Wanted {
        count,
        within: f64::INFINITY,
        meet: &meet,
    };
    let mut pairs = wanted.in_space(owners, probes);
    pairs.sort_unstable_by(order);
    pairs
}

impl Wanted<'_> {
    /// By squared distance, which one product gives for a whole tile: `|p − o|² = (p, |p|², 1) · (−2o, 1, |o|²)`.
    pub(super) fn in_space(
        &self,
        owners: &[impl AsRef<[f64]>],
        probes: &[impl AsRef<[f64]>],
    ) -> Vec<Pair> {
        let len = owners.first().map_or(0, |owner| owner.as_ref().len());
        let entry = |point: &[f64], axis: usize, scale: f64, square_at: usize| match axis {
            _ if axis < len => point.get(axis).map_or(0.0, |z| scale * z),
            _ if axis == square_at => point.iter().map(|z| z * z).sum(),
            _ => 1.0,
        };
        let left = DMatrix::from_fn(probes.len(), len + 2, |probe, axis| {
            entry(probes[probe].as_ref(), axis, 1.0, len)
        });
        let right = DMatrix::from_fn(len + 2, owners.len(), |axis, owner| {
            entry(owners[owner].as_ref(), axis, -2.0, len + 1)
        });
        self.in_tiles(owners.len(), probes.len(), |owners, probes| {
            left.rows_range(probes) * right.columns_range(owners)
        })
    }

    /// By any distance. `tile` has a column for each of some owners, and a row for each of some probes.
    pub(super) fn in_tiles(
        &self,
        owners: usize,
        probes: usize,
        tile: impl Fn(Range<usize>, Range<usize>) -> DMatrix<f64> + Sync,
    ) -> Vec<Pair> {
        let scan = |(mut kept, mut bound): (Vec<Pair>, f64), first_owner: usize| {
            for first in (0..probes).step_by(TILE.1) {
                let distances = tile(
                    first_owner..owners.min(first_owner + TILE.0),
                    first..probes.min(first + TILE.1),
                );
                for (column, owner) in distances
                    .as_slice()
                    .chunks(distances.nrows())
                    .zip(first_owner..)
                {
                    for (lanes, start) in column.chunks(LANES).zip((first..).step_by(LANES)) {
                        if lanes
                            .iter()
                            .fold(false, |any, &distance| any | (distance <= bound))
                        {
                            let pairs = lanes
                                .iter()
                                .zip(start..)
                                .map(|(&distance, probe)| (distance, owner, probe));
                            kept.extend(
                                pairs.filter(|pair| pair.0 <= bound && (self.meet)(owner, pair.2)),
                            );
                        }
                    }
                }
                if kept.len() / 2 > self.count {
                    bound = keep_least(&mut kept, self.count, order).map_or(bound, |next| next.0);
                }
            }
            (kept, bound)
        };
        let starts = (0..owners).into_par_iter().step_by(TILE.0);
        let parts = starts.with_min_len(owners / TILE.0 / rayon::current_num_threads() / 2 + 1);
        let mut all = parts
            .fold(|| (Vec::new(), self.within), scan)
            .map(|part| part.0)
            .reduce(Vec::new, |mut kept, more| {
                kept.extend(more);
                keep_least(&mut kept, self.count, order);
                kept
            });
        keep_least(&mut all, self.count, order);
        all
    }
}

/// Drops all but the least `count`, and gives the least that was dropped.
pub(super) fn keep_least<T: Copy>(
    items: &mut Vec<T>,
    count: usize,
    order: impl Fn(&T, &T) -> std::cmp::Ordering,
) -> Option<T> {
    let next = (items.len() > count).then(|| *items.select_nth_unstable_by(count, order).1);
    items.truncate(count);
    next
}

/// Ties go by number, so the result does not depend on how the work was shared out.
fn order(a: &Pair, b: &Pair) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whole coordinates make the distances exact, and many of them tie.
    #[test]
    fn the_nearest_are_those_of_a_full_sort() {
        let points = |count: usize, step: usize| -> Vec<[f64; 3]> {
            (0..count)
                .map(|n| [7, 11, 13].map(|modulus| (n * step % modulus) as f64))
                .collect()
        };
        let (owners, probes) = (points(300, 5), points(700, 3));
        let pair = |(owner, probe): (usize, usize)| {
            let axes = owners[owner].iter().zip(&probes[probe]);
            (axes.map(|(a, b)| (a - b) * (a - b)).sum(), owner, probe)
        };
        let all = (0..300).flat_map(|owner| (0..700).map(move |probe| (owner, probe)));
        let mut all: Vec<Pair> = all
            .filter(|(owner, probe)| owner != probe)
            .map(pair)
            .collect();
        all.sort_by(order);
        for count in [0, 1000, all.len()] {
            assert_eq!(
                nearest_pairs(&owners, &probes, count, |a, b| a != b),
                all[..count]
            );
        }
    }
}

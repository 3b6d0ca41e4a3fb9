//! Dynamic time warping of all pairs, with one pair in each vector lane.
//!
//! A cell depends on its neighbours, so one pair cannot fill a vector, but sixteen can. Each
//! lane does the arithmetic of [`warp_distance`](super::warp_distance) in the same order.

use std::array::from_fn;

use multiversion::multiversion;
#[cfg(feature = "rayon")]
use rayon::prelude::*;
use zeroize::{DefaultIsZeroes, Zeroizing};

use super::{Series, WarpError, lesser, root, window};

/// Two AVX-512 or four AVX2 vectors: enough to hide the latency of a cell.
const LANES: usize = 16;

/// The distances between all pairs of a list of series.
#[derive(Clone, Debug)]
pub struct DistanceMatrix {
    /// Each series' place in the order of length.
    ranks: Vec<usize>,
    /// For ranks `low <= high`, the distance is `blocks[high / LANES][low][high % LANES]`.
    blocks: Vec<Vec<[f64; LANES]>>,
}

impl DistanceMatrix {
    /// The distance between series `i` and `j`, or `None` if there is no such series.
    pub fn get(&self, i: usize, j: usize) -> Option<f64> {
        let (a, b) = (*self.ranks.get(i)?, *self.ranks.get(j)?);
        let (low, high) = (a.min(b), a.max(b));
        Some(self.blocks[high / LANES][low][high % LANES])
    }

    /// Every `(i, j, distance)` with `i < j`, row by row.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize, f64)> {
        let count = self.ranks.len();
        (0..count)
            .flat_map(move |i| (i + 1..count).filter_map(move |j| Some((i, j, self.get(i, j)?))))
    }
}

/// [`warp_distance`](crate::warp_distance) between all pairs, equal to it bit for bit.
///
/// Uses the widest vectors that the processor has and, with the `rayon` feature, the
/// current thread pool. The result takes 8 bytes a pair.
///
/// # Errors
///
/// If the series differ in their dimensions, or a sum overflows.
pub fn warp_distances(series: &[Series], band: Option<usize>) -> Result<DistanceMatrix, WarpError> {
    warp_distances_until(series, band, &|| false)
}

/// [`warp_distances`], which stops soon after `is_cancelled` returns true.
///
/// # Errors
///
/// [`WarpError::Cancelled`], and those of [`warp_distances`].
pub fn warp_distances_until(
    series: &[Series],
    band: Option<usize>,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> Result<DistanceMatrix, WarpError> {
    series
        .windows(2)
        .try_for_each(|pair| pair[0].check_comparable(&pair[1]))?;
    // Lanes run to the length of the longest, so like lengths go together.
    let mut order: Vec<usize> = (0..series.len()).collect();
    order.sort_by_key(|&index| series[index].len());
    let sorted: Vec<&Series> = order.iter().map(|&index| &series[index]).collect();
    let mut ranks = vec![0; series.len()];
    for (rank, &index) in order.iter().enumerate() {
        ranks[index] = rank;
    }

    let block = |(index, members): (usize, &[&Series])| {
        let group = Group::new(members);
        let others = &sorted[..index * LANES + members.len()];
        #[cfg(feature = "rayon")]
        let others = others.par_iter();
        #[cfg(not(feature = "rayon"))]
        let others = others.iter();
        let distances = |other: &&Series| match is_cancelled() {
            true => Err(WarpError::Cancelled),
            false => group.distances(other, band),
        };
        others.map(distances).collect()
    };
    #[cfg(feature = "rayon")]
    let groups = sorted.par_chunks(LANES);
    #[cfg(not(feature = "rayon"))]
    let groups = sorted.chunks(LANES);
    let blocks = groups.enumerate().map(block).collect::<Result<_, _>>()?;
    Ok(DistanceMatrix { ranks, blocks })
}

/// One value for each lane, aligned so that no vector straddles a cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([f64; LANES]);

impl DefaultIsZeroes for Lanes {}

const UNREACHED: Lanes = Lanes([f64::INFINITY; LANES]);

/// Series interleaved, one to a lane. Spare lanes repeat the last series.
struct Group {
    lengths: [usize; LANES],
    /// Point by point, then dimension by dimension. Zero past a series' end.
    values: Zeroizing<Vec<Lanes>>,
}

impl Group {
    /// `members` is not empty, and is in order of length.
    fn new(members: &[&Series]) -> Self {
        let lanes: [&Series; LANES] = from_fn(|lane| members[lane.min(members.len() - 1)]);
        let interleaved = (0..lanes[LANES - 1].values.len()).map(|index| {
            Lanes(lanes.map(|series| series.values.get(index).copied().unwrap_or(0.0)))
        });
        Self {
            lengths: lanes.map(Series::len),
            values: Zeroizing::new(interleaved.collect()),
        }
    }

    fn distances(&self, other: &Series, band: Option<usize>) -> Result<[f64; LANES], WarpError> {
        let mut distances = path_costs(self, other, band);
        for distance in &mut distances {
            *distance = root(*distance)?;
        }
        Ok(distances)
    }
}

/// Picks the kernel. With a constant number of dimensions, a row's point stays in registers.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2", "x86_64+avx"))]
fn path_costs(group: &Group, other: &Series, band: Option<usize>) -> [f64; LANES] {
    match other.dimensions {
        1 => sweep(group, other, band, 1),
        2 => sweep(group, other, band, 2),
        3 => sweep(group, other, band, 3),
        4 => sweep(group, other, band, 4),
        5 => sweep(group, other, band, 5),
        dimensions => sweep(group, other, band, dimensions),
    }
}

/// Fills the cost matrices row by row: the group's points are rows, and `other`'s columns.
#[inline(always)]
fn sweep(group: &Group, other: &Series, band: Option<usize>, dimensions: usize) -> [f64; LANES] {
    let columns = other.len();
    let mut costs = Zeroizing::new(vec![UNREACHED; columns + 1]);
    costs[0] = Lanes::default();
    let mut results = [0.0; LANES];
    let mut finished = 0;
    for (row, point) in group.values.chunks_exact(dimensions).enumerate() {
        // A longer lane's window starts and ends no later, so the outer lanes bound the rest.
        let of_lane = |lane: usize| window(row, group.lengths[lane], columns, band);
        let (shortest, longest) = (of_lane(finished), of_lane(LANES - 1));
        let (start, end) = (longest.start, shortest.end);
        let diagonal = std::mem::replace(&mut costs[start], UNREACHED);
        let cells = &mut costs[start + 1..=end];
        let points = &other.values[start * dimensions..end * dimensions];
        if shortest == longest {
            fill_row(cells, diagonal, point, points, |_, _| true);
        } else {
            let (mut from, mut to) = ([0.0; LANES], [0.0; LANES]);
            for lane in finished..LANES {
                let window = of_lane(lane);
                (from[lane], to[lane]) =
                    ((window.start - start) as f64, (window.end - start) as f64);
            }
            fill_row(cells, diagonal, point, points, |lane, cell| {
                (from[lane] <= cell) & (cell < to[lane])
            });
        }
        while group.lengths.get(finished) == Some(&(row + 1)) {
            results[finished] = costs[columns].0[finished];
            finished += 1;
        }
    }
    results
}

/// Turns the previous row's costs into this row's. Cells that are not `open` get no path.
#[inline(always)]
fn fill_row(
    cells: &mut [Lanes],
    mut diagonal: Lanes,
    point: &[Lanes],
    others: &[f64],
    open: impl Fn(usize, f64) -> bool,
) {
    let mut left = UNREACHED;
    let mut index = 0.0;
    for (cell, other) in cells.iter_mut().zip(others.chunks_exact(point.len())) {
        let mut squared = [0.0; LANES];
        for (dimension, (p, q)) in point.iter().zip(other).enumerate() {
            for (sum, p) in squared.iter_mut().zip(&p.0) {
                let term = (p - q) * (p - q);
                *sum = if dimension == 0 { term } else { *sum + term };
            }
        }
        let above = *cell;
        for (lane, left) in left.0.iter_mut().enumerate() {
            let step = if open(lane, index) {
                squared[lane]
            } else {
                f64::INFINITY
            };
            *left = step + lesser(lesser(diagonal.0[lane], above.0[lane]), *left);
        }
        (diagonal, *cell) = (above, left);
        index += 1.0;
    }
}

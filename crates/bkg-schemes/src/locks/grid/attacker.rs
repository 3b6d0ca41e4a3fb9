//! What an enrolled position costs someone who knows only the profile.

use bkg_core::templates::GridParameters;

use super::cells::{Neighbourhood, NormalCosts};
use super::geometry::Grids;

/// The estimate is the median over trial salts: enough to lay this many grids, and at least three.
const TRIAL_GRIDS: usize = 31;

/// How many of a lock's `all` lockers an attacker might search together: 1, 4, 16, … and all.
pub fn locker_counts(all: usize) -> impl Iterator<Item = usize> {
    let powers = std::iter::successors(Some(1), |count| Some(4 * count));
    powers.take_while(move |&count| count < all).chain([all])
}

/// log2 of the cells that an attacker tries before one of `enrolled`'s, if people are normal and
/// independent along the directions. It searches its easiest 1, 4, 16, … grids in turn, and the
/// cheapest of those choices counts. Counting stops somewhere past `enough` bits.
pub(super) fn attacker_bits(parameters: &GridParameters, enrolled: &[f64], enough: f64) -> f64 {
    let spreads: Vec<f64> = parameters
        .directions
        .iter()
        .map(|d| d.spread.into())
        .collect();
    let tables: Vec<_> = spreads.iter().copied().map(NormalCosts::new).collect();
    let grids = usize::from(parameters.grids);
    let rank = |salt: usize| {
        let laid = Grids::trial(parameters, salt);
        let (shifts, cells): (Vec<_>, _) = (laid.shifts().collect(), laid.cells(enrolled));
        let population = |grid: usize| shifts[grid].iter().copied().zip(&tables);
        let cell = |grid: usize| &cells[grid * spreads.len()..][..spreads.len()];
        let cost = |grid: usize| -> usize {
            population(grid)
                .zip(cell(grid))
                .map(|((mean, costs), &own)| costs.of(mean, own))
                .sum()
        };
        let easiest = laid.easiest_first(&vec![0.0; spreads.len()], &spreads);
        let costs: Vec<_> = easiest.into_iter().map(|grid| (cost(grid), grid)).collect();
        let mut luckiest: Vec<_> = locker_counts(grids)
            .filter_map(|count| Some((costs[..count].iter().min()?.1, count)))
            .collect();
        luckiest.dedup_by_key(|&mut (grid, _)| grid);
        let ranks = luckiest.into_iter().map(|(grid, count)| {
            count as f64
                * Neighbourhood::normal(population(grid)).rank(cell(grid), libm::exp2(enough))
        });
        ranks.fold(f64::INFINITY, f64::min)
    };
    let mut ranks: Vec<f64> = (0..(TRIAL_GRIDS / grids).max(3)).map(rank).collect();
    ranks.sort_by(f64::total_cmp);
    // Past the cells that the model lists, no more can be claimed than that it has tried them all.
    libm::log2(ranks[ranks.len() / 2]).min(5.0 * enrolled.len() as f64)
}

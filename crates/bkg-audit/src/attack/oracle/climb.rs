//! Looks for points on which the key's elements agree, with no call of the scheme.
//!
//! From a point u, each element's values get the weights `share · exp(β m·u − β² |m|² / 2)`, for
//! their directions m. The weighted sum of the directions, at the length of a draw, is the next point.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::tally::Directions;

const STEPS: usize = 9;
const RANDOM_STARTS: usize = 16;
/// So many of the best ends are kept, each with its opposite.
const ENDS: usize = 16;
/// An element with more values is taken to have them in unrelated directions.
const MAX_RELATED_VALUES: usize = 16;

/// One way to climb. No one of them suits every scheme and population.
pub(super) struct Climb {
    /// A direction counts `v / (v + this)`, for the population's relative variance v along it.
    softness: f32,
    /// β at the first step and at the last.
    sharpness: [f32; 2],
    /// Whether an element disregards its own pull on the point, which would hold it where it is.
    hears_others_only: bool,
}

pub(super) const CLIMBS: [Climb; 3] = [
    // A few large elements, as in a sparse codeword.
    Climb {
        softness: 0.1,
        sharpness: [1.5, 1.5],
        hears_others_only: true,
    },
    // Many small ones, as in a code over signs.
    Climb {
        softness: 0.0,
        sharpness: [0.3, 1.6],
        hears_others_only: false,
    },
    // A population that fills every direction, some more than others.
    Climb {
        softness: 2.0,
        sharpness: [1.0, 1.0],
        hears_others_only: true,
    },
];

impl Climb {
    /// How much each direction counts, with a mean of 1.
    pub(super) fn weights(&self, variances: &[f32]) -> DVector<f32> {
        let weights = variances.iter().map(|v| v / (v + self.softness));
        let weights = DVector::from_iterator(variances.len(), weights);
        &weights / weights.mean()
    }

    /// The best ends of climbs from the `starts` longest directions, and from some random points.
    pub(super) fn ends(
        &self,
        directions: &Directions,
        variances: &[f32],
        starts: usize,
        rng: &mut impl Rng,
    ) -> Vec<DVector<f32>> {
        let (roots, len) = (self.weights(variances).map(f32::sqrt), variances.len());
        let mut means = directions.means.clone();
        means
            .column_iter_mut()
            .for_each(|mut mean| mean.component_mul_assign(&roots));
        let squares: Vec<f32> = means
            .column_iter()
            .map(|mean| mean.norm_squared())
            .collect();
        let by_rows = means.transpose();

        let signal = |symbol: usize| {
            squares[symbol]
                - len as f32 * (1.0 / directions.counts[symbol].max(1.0) - 1.0 / directions.draws)
        };
        let mut longest: Vec<usize> = (0..squares.len()).collect();
        longest.sort_by(|&a, &b| signal(b).total_cmp(&signal(a)));
        longest.truncate(starts);
        // A row for each climb, so that one symbol's figures lie side by side.
        let count = longest.len() + RANDOM_STARTS;
        let mut points = DMatrix::from_fn(count, len, |climb, axis| match longest.get(climb) {
            Some(&symbol) => means[(axis, symbol)],
            None => rng.sample(StandardNormal),
        });
        let overlaps = self.overlaps(directions, &means);
        let mut weights = DMatrix::<f32>::zeros(count, squares.len());
        for step in 0..STEPS {
            let [first, last] = self.sharpness;
            let beta = first + (last - first) * step as f32 / (STEPS - 1) as f32;
            let mut fits = &points * &means;
            for &(symbol, other, overlap) in &overlaps {
                fits.column_mut(symbol)
                    .axpy(-overlap, &weights.column(other), 1.0);
            }
            let stretches =
                squared_rows(&points).map(|square| beta * (len as f32 / square.max(1e-12)).sqrt());
            for (symbol, mut fits) in fits.column_iter_mut().enumerate() {
                let share = (directions.counts[symbol] / directions.draws).max(1e-12);
                let base = share.ln() - beta * beta * squares[symbol] / 2.0;
                fits.zip_apply(&stretches, |fit, stretch| *fit = base + stretch * *fit);
            }
            for element in &directions.elements {
                softmax(
                    &mut fits.as_mut_slice()[count * element.start..count * element.end],
                    count,
                );
            }
            weights = fits;
            points = &weights * &by_rows;
        }

        // Directions that agree add up to more than their squares do.
        let agreement =
            squared_rows(&points).component_div(&(weights * DVector::from_vec(squares)));
        let mut best: Vec<usize> = (0..count)
            .filter(|&climb| agreement[climb].is_finite())
            .collect();
        best.sort_by(|&a, &b| agreement[b].total_cmp(&agreement[a]));
        let ends = best
            .iter()
            .take(ENDS)
            .map(|&climb| points.row(climb).transpose().component_mul(&roots));
        ends.flat_map(|end| [-&end, end]).collect()
    }

    /// Pairs of one element's symbols, with the product of their directions.
    fn overlaps(&self, directions: &Directions, means: &DMatrix<f32>) -> Vec<(usize, usize, f32)> {
        let mut overlaps = Vec::new();
        for element in directions
            .elements
            .iter()
            .filter(|_| self.hears_others_only)
        {
            for a in element.clone() {
                let related = if element.len() <= MAX_RELATED_VALUES {
                    element.clone()
                } else {
                    a..a + 1
                };
                overlaps.extend(related.map(|b| (a, b, means.column(a).dot(&means.column(b)))));
            }
        }
        overlaps
    }
}

fn squared_rows(points: &DMatrix<f32>) -> DVector<f32> {
    points.component_mul(points).column_sum()
}

/// Turns logarithms into weights that sum to 1 in each row. `columns` holds columns of `rows` figures each.
fn softmax(columns: &mut [f32], rows: usize) {
    // Smaller weights would be subnormal once multiplied, and slow.
    const NEGLIGIBLE: f32 = -20.0;
    let (mut peaks, mut totals) = (vec![f32::MIN; rows], vec![0.0; rows]);
    for column in columns.chunks(rows) {
        peaks
            .iter_mut()
            .zip(column)
            .for_each(|(peak, own)| *peak = peak.max(*own));
    }
    for column in columns.chunks_mut(rows) {
        for ((own, peak), total) in column.iter_mut().zip(&peaks).zip(&mut totals) {
            *own = if *own - peak > NEGLIGIBLE {
                (*own - peak).exp()
            } else {
                0.0
            };
            *total += *own;
        }
    }
    for column in columns.chunks_mut(rows) {
        column
            .iter_mut()
            .zip(&totals)
            .for_each(|(own, total)| *own /= total);
    }
}

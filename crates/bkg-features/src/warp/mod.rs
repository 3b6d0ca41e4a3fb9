//! Dynamic time warping.

mod batch;

use std::fmt;
use std::ops::Range;

pub use batch::{DistanceMatrix, warp_distances, warp_distances_until};
use zeroize::Zeroizing;

/// A sequence of points with the same number of dimensions.
///
/// It has at least one point, and every value is finite. It is wiped on drop, and `Debug`
/// does not print it.
#[derive(Clone, PartialEq)]
pub struct Series {
    values: Zeroizing<Vec<f64>>,
    dimensions: usize,
}

impl Series {
    /// A series from its points laid end to end: `x0, y0, x1, y1, ...` for two dimensions.
    ///
    /// # Errors
    ///
    /// If there are no values, one is not finite, or they do not divide into points.
    pub fn new(values: Vec<f64>, dimensions: usize) -> Result<Self, WarpError> {
        let values = Zeroizing::new(values);
        if values.is_empty() {
            return Err(WarpError::Empty);
        }
        if !values.len().is_multiple_of(dimensions) {
            return Err(WarpError::Ragged {
                values: values.len(),
                dimensions,
            });
        }
        if let Some(index) = values.iter().position(|value| !value.is_finite()) {
            return Err(WarpError::NotFinite { index });
        }
        Ok(Self { values, dimensions })
    }

    /// The number of values in a point.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The points, in order.
    pub fn points(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.dimensions)
    }

    fn len(&self) -> usize {
        self.points().len()
    }

    fn check_comparable(&self, other: &Self) -> Result<(), WarpError> {
        if self.dimensions != other.dimensions {
            return Err(WarpError::Dimensions(self.dimensions, other.dimensions));
        }
        Ok(())
    }
}

impl fmt::Debug for Series {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Series")
            .field("dimensions", &self.dimensions)
            .finish_non_exhaustive()
    }
}

/// Why a series could not be built or compared.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum WarpError {
    /// The caller stopped the work.
    #[error("cancelled")]
    Cancelled,
    /// There are no values.
    #[error("the series is empty")]
    Empty,
    /// The values are not a whole number of points.
    #[error("{values} values do not divide into points of {dimensions} dimensions")]
    Ragged {
        /// The number of values.
        values: usize,
        /// The number of dimensions.
        dimensions: usize,
    },
    /// A value is NaN or infinite.
    #[error("the value at index {index} is not finite")]
    NotFinite {
        /// Its index among the values.
        index: usize,
    },
    /// Two series differ in their number of dimensions.
    #[error("a series of {0} dimensions cannot be compared with one of {1}")]
    Dimensions(usize, usize),
    /// A squared distance is too large for an `f64`.
    #[error("the distance overflows; scale the series down")]
    Overflow,
}

/// The dynamic time warping distance. Not constant-time.
///
/// # Formula
///
/// `sqrt(min over paths of Σ |a[i] - b[j]|²)`, where a path runs from the first pair of
/// points to the last, and each step advances `i`, `j` or both.
///
/// With a Sakoe-Chiba `band`, a path keeps within that many points of the diagonals through
/// the two corners, so there is always one. `Some(r)` is dtaidistance's `window = r + 1`.
///
/// # Errors
///
/// If the series differ in their dimensions, or the sum overflows.
///
/// ```
/// use bkg_features::{Series, warp_distance};
///
/// let early = Series::new(vec![0.0, 3.0, 0.0, 0.0], 1)?;
/// let late = Series::new(vec![0.0, 0.0, 3.0, 0.0], 1)?;
/// assert_eq!(warp_distance(&early, &late, None)?, 0.0);
/// assert_eq!(warp_distance(&early, &late, Some(0))?, 18f64.sqrt());
/// # Ok::<(), bkg_features::WarpError>(())
/// ```
pub fn warp_distance(a: &Series, b: &Series, band: Option<usize>) -> Result<f64, WarpError> {
    a.check_comparable(b)?;
    // `costs[j + 1]` is the cost of the best path to column `j` of the latest row.
    let mut costs = Zeroizing::new(vec![f64::INFINITY; b.len() + 1]);
    costs[0] = 0.0;
    for (i, p) in a.points().enumerate() {
        let columns = window(i, a.len(), b.len(), band);
        let mut diagonal = std::mem::replace(&mut costs[columns.start], f64::INFINITY);
        let mut left = f64::INFINITY;
        for (cost, q) in costs[columns.start + 1..=columns.end]
            .iter_mut()
            .zip(b.points().skip(columns.start))
        {
            let squared = p
                .iter()
                .zip(q)
                .fold(0.0, |sum, (p, q)| sum + (p - q) * (p - q));
            left = squared + lesser(lesser(diagonal, *cost), left);
            diagonal = std::mem::replace(cost, left);
        }
    }
    root(costs[b.len()])
}

/// The columns that a path may visit in one row. Neither end decreases from row to row.
fn window(row: usize, rows: usize, columns: usize, band: Option<usize>) -> Range<usize> {
    let band = band.map_or(rows + columns, |band| band.min(rows + columns));
    let start = row.saturating_sub(band + rows.saturating_sub(columns));
    start..columns.min(row + band + columns.saturating_sub(rows) + 1)
}

/// Costs are never NaN, and this form, unlike `f64::min`, is one instruction.
#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

fn root(cost: f64) -> Result<f64, WarpError> {
    if cost.is_finite() {
        Ok(libm::sqrt(cost))
    } else {
        Err(WarpError::Overflow)
    }
}

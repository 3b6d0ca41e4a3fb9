//! The space that the population's readings span, and draws in it.

use bkg_corpus::Seed;
use nalgebra::DMatrix;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::attack::Frame;
use crate::{Auditable, Numeric, Population};

const KEPT_VARIANCE: f32 = 0.999;
const MAX_DIRECTIONS: usize = 512;
/// Where readings are longer than this, so many of them give the directions.
const MAX_DECOMPOSED: usize = 640;
const LEAST_BLOCK: usize = 512;

/// A point in it is a column of coordinates, one along each direction.
pub(crate) struct Space<'a, R> {
    pub(crate) frame: Frame<'a, R>,
    /// A column for each direction, so long that a draw's z-scores have a mean variance of 1.
    directions: DMatrix<f32>,
    /// The population's variance along each, over the mean of those.
    pub(super) variances: Vec<f32>,
    /// Draws whose mean is exactly 0, and whose covariance is exactly the identity. With the
    /// population's own covariance, the few strong directions would hide the rest.
    block: DMatrix<f32>,
}

impl<'a, R: Numeric + Clone> Space<'a, R> {
    /// `None` if such readings cannot be made up.
    pub(crate) fn of<S: Auditable<Reading = R>>(known: &Population<'a, S>) -> Option<Self> {
        let seed = Seed::new(known.seed());
        let mut readings: Vec<&R> = known.readings().iter().map(|known| known.1).collect();
        let frame = Frame::fit(&readings)?;
        let len = readings[0].coordinates().len();
        if len > MAX_DECOMPOSED {
            readings = seed
                .child("directions", 0)
                .sample(&readings, MAX_DECOMPOSED);
        }
        let scores = readings.iter().flat_map(|r| frame.scores(&r.coordinates()));
        let scores = DMatrix::from_iterator(len, readings.len(), scores.map(|z| z as f32));
        let (directions, mut variances) = principal(&scores)?;
        let count = variances.len();
        let mean = variances.iter().sum::<f32>() / count as f32;
        variances.iter_mut().for_each(|variance| *variance /= mean);
        Some(Self {
            directions: directions * (len as f32 / count as f32).sqrt(),
            block: white(count, &mut seed.child("draws", 0).rng())?,
            frame,
            variances,
        })
    }

    /// Fresh draws. Shuffling and negating the block's coordinates keeps its mean and covariance.
    pub(super) fn draws(&self, rng: &mut impl Rng) -> DMatrix<f32> {
        let signed =
            (0..self.block.nrows()).map(|row| (row, if rng.random() { 1.0 } else { -1.0 }));
        let mut rows: Vec<(usize, f32)> = signed.collect();
        rows.shuffle(rng);
        DMatrix::from_fn(rows.len(), self.block.ncols(), |row, draw| {
            rows[row].1 * self.block[(rows[row].0, draw)]
        })
    }

    /// `scores` or their opposite, whichever leans along the population's strongest direction.
    pub(crate) fn without_sign(&self, scores: Vec<f64>) -> Vec<f64> {
        let lean: f64 = scores
            .iter()
            .zip(&self.directions.column(0))
            .map(|(z, &own)| z * f64::from(own))
            .sum();
        scores.into_iter().map(|z| z * lean.signum()).collect()
    }

    pub(super) fn scores(&self, points: &DMatrix<f32>) -> DMatrix<f32> {
        &self.directions * points
    }

    pub(super) fn readings(&self, points: &DMatrix<f32>) -> Vec<R> {
        let (scores, len) = (self.scores(points), self.directions.nrows());
        let reading = |scores: &[f32]| self.frame.reading(scores.iter().map(|&z| z.into()));
        scores.as_slice().chunks(len).map(reading).collect()
    }

    /// The multiplications that make one reading.
    pub(super) fn work(&self) -> usize {
        self.directions.len()
    }
}

/// The unit directions that hold nearly all the variance of the columns of `scores`, with their sums of squares.
fn principal(scores: &DMatrix<f32>) -> Option<(DMatrix<f32>, Vec<f32>)> {
    let (transposed, is_long) = (scores.transpose(), scores.nrows() > scores.ncols());
    let products = if is_long {
        transposed * scores
    } else {
        scores * transposed
    };
    // In single precision, the iteration can stall on many equal values.
    let eigen = products.cast::<f64>().try_symmetric_eigen(1e-9, 100_000)?;
    let mut order: Vec<(f32, usize)> = eigen
        .eigenvalues
        .iter()
        .map(|&v| v as f32)
        .zip(0..)
        .collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = KEPT_VARIANCE * order.iter().map(|own| own.0).sum::<f32>();
    let kept = order.into_iter().take_while(|&(variance, _)| {
        let is_needed = left > 0.0 && variance > 0.0;
        left -= variance;
        is_needed
    });
    let (variances, columns): (Vec<f32>, Vec<usize>) = kept.take(MAX_DIRECTIONS).unzip();
    let mut directions = eigen.eigenvectors.select_columns(&columns).cast::<f32>();
    if is_long {
        directions = scores * directions;
        directions
            .column_iter_mut()
            .for_each(|mut own| own /= own.norm());
    }
    (!variances.is_empty()).then_some((directions, variances))
}

fn white(len: usize, rng: &mut impl Rng) -> Option<DMatrix<f32>> {
    let count = (2 * len).next_power_of_two().max(LEAST_BLOCK);
    let mut draws = DMatrix::<f32>::from_fn(len, count, |_, _| rng.sample(StandardNormal));
    let mean = draws.column_mean();
    draws.column_iter_mut().for_each(|mut draw| draw -= &mean);
    let factor = (&draws * draws.transpose() / count as f32).cholesky()?;
    Some(
        factor
            .l()
            .solve_lower_triangular(&DMatrix::identity(len, len))?
            * draws,
    )
}

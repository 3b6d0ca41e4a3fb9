//! Guessing signs, with a model of how embeddings are spread.

use std::f64::consts::{LN_2, TAU};

use bkg_core::templates::{EmbeddingParameters, EmbeddingTemplate};
use bkg_core::{FeatureVector, FitError, ReadingError};
use bkg_metrics::mean;
use nalgebra::DVector;

use super::direction::{self, Direction, dot};
use super::planes::{POOL, Planes};
use super::spread::Spread;
use crate::locks::tails::normal_tail_bits;

const AXES: usize = 48;
/// The share of the variance that is left outside the axes, at the least.
const LEAST_REST: f64 = 0.05;
/// The lockers whose random signs show how costs are spread.
const SAMPLED_LOCKERS: usize = 256;

/// An attacker who takes people's directions to be normal, and tries (locker, signs) pairs from the likeliest.
///
/// The model has a mean, a few dozen axes, and a rest that is even. The chance of a subset's signs is the product of each
/// one's, given those before it, by assumed-density filtering along the axes.
#[derive(Clone, Debug)]
pub struct SignGuessing {
    mean: Vec<f64>,
    /// Each at the length of its deviation.
    axes: Vec<Vec<f64>>,
    rest: f32,
}

impl SignGuessing {
    /// Fits the model to each subject's readings, as `parameters` see them.
    ///
    /// # Errors
    ///
    /// If there are under two subjects, or a reading is not of the profile's set and length.
    pub fn fit(
        parameters: &EmbeddingParameters,
        subjects: &[Vec<&FeatureVector>],
    ) -> Result<Self, FitError> {
        let of_subject = |own: &Vec<&FeatureVector>| {
            Ok(direction::mean(&direction::of_each(
                parameters,
                own.iter().copied(),
            )?))
        };
        let people = subjects
            .iter()
            .filter(|own| !own.is_empty())
            .map(of_subject)
            .collect::<Result<Vec<Direction>, FitError>>()?;
        if people.len() < 2 {
            return Err(FitError::Refused("there are under two subjects".into()));
        }
        // Axes look wider among the people who chose them. So one half chooses, and the other says how wide.
        let half = |first: usize| Vec::from_iter(people.iter().skip(first).step_by(2));
        let (all, chosen) = (
            Spread::of(&Vec::from_iter(&people), AXES),
            Spread::of(&half(0), AXES),
        );
        let variance = |axis: &DVector<f64>| {
            mean(
                half(1)
                    .iter()
                    .map(|own| (dot(own, axis.as_slice()) - all.mean.dot(axis)).powi(2)),
            )
        };
        let axes = all
            .axes
            .iter()
            .zip(&chosen.axes)
            .map(|(own, other)| &own.0 * variance(&other.0).sqrt());
        let axes = Vec::from_iter(axes.map(|own| own.as_slice().to_vec()));
        // The mean is shrunk by the share of it that chance explains.
        let trust = (1.0 - all.total / people.len() as f64 / all.mean.norm_squared()).max(0.0);
        let mean = Vec::from_iter(all.mean.iter().map(|own| trust * own));
        let explained: f64 = axes.iter().chain([&mean]).map(|own| dot(own, own)).sum();
        Ok(Self {
            rest: (1.0 - explained).max(LEAST_REST * all.total).max(1e-6) as f32,
            mean,
            axes,
        })
    }

    /// An estimate of log2 of the guesses that it makes before it opens `template`, which `readings` enrolled.
    ///
    /// # Errors
    ///
    /// If a reading is not of the profile's set and length.
    pub fn rank_bits(
        &self,
        template: &EmbeddingTemplate,
        readings: &[FeatureVector],
    ) -> Result<f64, ReadingError> {
        let enrolled = direction::mean(&direction::of_each(template.profile(), readings)?);
        Ok(self.rank_among(&Planes::of(template), &enrolled))
    }

    /// The search ends at the least cost c, in bits, of any locker's true signs. Each locker has at most 2^c signs that cost
    /// less. Their share of all signs is read from a normal fit to the costs of random ones. Since it took every locker
    /// to find one so cheap, the count is also at most about 2^c in all.
    pub(super) fn rank_among(&self, planes: &Planes<'_>, enrolled: &[f64]) -> f64 {
        let (offsets, mut rows) = (planes.pool(&self.mean), vec![[0.0f32; AXES]; POOL]);
        for (axis, own) in self.axes.iter().enumerate() {
            rows.iter_mut()
                .zip(planes.pool(own).iter())
                .for_each(|(row, &value)| row[axis] = value);
        }
        let cost = |subset: &[u16], signs: &[f32], most: f64| {
            let (mut means, mut variances, mut bits) = ([0.0f32; AXES], [1.0f32; AXES], 0.0);
            for place in subset.iter().map(|&own| usize::from(own)) {
                let (row, sign) = (&rows[place], signs[place].signum());
                let pulls: [f32; AXES] = std::array::from_fn(|axis| row[axis] * variances[axis]);
                let deviation = (self.rest + product(row, &pulls)).sqrt();
                let z = f64::from(sign * (offsets[place] + product(row, &means)) / deviation);
                let own = normal_tail_bits(-z);
                bits += own;
                if bits > most {
                    break;
                }
                let hazard = (own * LN_2 - z * z / 2.0).exp() / TAU.sqrt();
                let (step, narrowing) = (
                    sign * hazard as f32 / deviation,
                    (hazard * (hazard + z)).clamp(0.0, 1.0) as f32 / deviation.powi(2),
                );
                for axis in 0..AXES {
                    means[axis] += step * pulls[axis];
                    variances[axis] -= narrowing * pulls[axis] * pulls[axis];
                }
            }
            bits
        };
        let signs = planes.pool(enrolled);
        let least = planes.subsets().fold(f64::INFINITY, |least, subset| {
            least.min(cost(subset, &signs, least))
        });
        let mut coins = [0; POOL];
        blake3::Hasher::new().finalize_xof().fill(&mut coins);
        let coins = coins.map(|own| f32::from(own) - 127.5);
        let random = Vec::from_iter(
            planes
                .subsets()
                .take(SAMPLED_LOCKERS)
                .map(|own| cost(own, &coins, f64::INFINITY)),
        );
        let typical = mean(random.iter().copied());
        let deviation = mean(random.iter().map(|own| (own - typical).powi(2)))
            .sqrt()
            .max(1e-9);
        let size = planes.subsets().next().map_or(0, <[u16]>::len) as f64;
        let by_share = (planes.subsets().count() as f64).log2() + size
            - normal_tail_bits((typical - least) / deviation);
        least
            .min(by_share.max(least - MOST_SAVED))
            .min(size - 1.0)
            .max(0.0)
    }
}

/// The normal fit is poor so far out in its tail, so it takes at most so many bits off.
const MOST_SAVED: f64 = 4.0;

/// In eight sums, which can be made side by side.
fn product(a: &[f32; AXES], b: &[f32; AXES]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum()
}

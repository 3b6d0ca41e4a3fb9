//! From readings to positions and cells. Stored keys depend on every operation here and on its
//! order, so nothing is fused, reordered or left to the platform's maths.

use bkg_core::{EnrollError, FeatureVector, GridParameters, GridTemplate, ReadingError};
use zeroize::Zeroizing;

use super::cells::Neighbourhood;

/// One coordinate per direction, in cell widths from the population's mean.
pub(super) type Position = Zeroizing<Vec<f64>>;

/// A template's grid. It is public: anyone who holds the template can lay it.
#[derive(Clone, Debug)]
pub struct Grid<'a> {
    parameters: &'a GridParameters,
    shifts: Vec<f64>,
}

impl<'a> Grid<'a> {
    /// The grid of `template`.
    pub fn of(template: &'a GridTemplate) -> Self {
        Self::salted(template.profile().parameters(), &template.seal().salt)
    }

    /// Per direction, from 0 to 1: position z is in cell `floor(z + shift)`.
    pub fn shifts(&self) -> &[f64] {
        &self.shifts
    }

    /// Where `reading` lies before the shift, in cell widths from the population's mean.
    ///
    /// # Errors
    ///
    /// If a reading is not of the profile's kind and length.
    pub fn position(&self, reading: &FeatureVector) -> Result<Zeroizing<Vec<f64>>, ReadingError> {
        position(self.parameters, reading)
    }

    /// The share of the budget that a search from `reading` needs to reach `cell`, counted exactly
    /// and with no hashing. Key generation succeeds when it is at most 1.
    ///
    /// # Errors
    ///
    /// If a reading is not of the profile's kind and length.
    pub fn budget_needed(
        &self,
        reading: &FeatureVector,
        cell: &[i64],
    ) -> Result<f64, ReadingError> {
        let rank = self.around(&self.position(reading)?).rank(cell);
        Ok(rank / f64::from(self.parameters.budget))
    }

    pub(super) fn salted(parameters: &'a GridParameters, salt: &[u8; 32]) -> Self {
        let mut bytes = vec![[0; 2]; parameters.directions.len()];
        let mut hasher = blake3::Hasher::new_derive_key("bkg v1 grid-lock shifts");
        hasher
            .update(salt)
            .finalize_xof()
            .fill(bytes.as_flattened_mut());
        let shifts = bytes
            .into_iter()
            .map(|pair| f64::from(u16::from_le_bytes(pair)) / 65536.0);
        Self {
            parameters,
            shifts: shifts.collect(),
        }
    }

    /// One of the 32 grids that the profile fixes, by its `number` modulo 32.
    pub(super) fn trial(parameters: &'a GridParameters, number: usize) -> Self {
        let shifts = parameters
            .directions
            .iter()
            .map(|d| f64::from(d.trial_shifts[number % d.trial_shifts.len()]) / 256.0);
        Self {
            parameters,
            shifts: shifts.collect(),
        }
    }

    pub(super) fn cell(&self, position: &[f64]) -> Zeroizing<Vec<i64>> {
        let shifted = position
            .iter()
            .zip(&self.shifts)
            .map(|(z, shift)| z + shift);
        Zeroizing::new(shifted.map(|at| libm::floor(at) as i64).collect())
    }

    /// How many cells a search from `probe` tries, up to that of `enrolled`.
    #[cfg(feature = "calibrate")]
    pub(super) fn rank(&self, probe: &[f64], enrolled: &[f64]) -> f64 {
        self.around(probe).rank(&self.cell(enrolled))
    }

    /// Whether a search around `centre`, a probe's position after the pull, reaches `enrolled`.
    #[cfg(feature = "calibrate")]
    pub(super) fn opens_from(&self, centre: impl Iterator<Item = f64>, enrolled: &[f64]) -> bool {
        let shifted = centre.zip(&self.shifts).map(|(z, shift)| z + shift);
        let near = Neighbourhood::by_table(shifted, &self.parameters.costs);
        near.rank(&self.cell(enrolled)) <= self.parameters.budget.into()
    }

    /// The cells that the owner tries for a probe at `position`.
    pub(super) fn around(&self, position: &[f64]) -> Neighbourhood {
        let axes = self
            .parameters
            .directions
            .iter()
            .zip(position)
            .zip(&self.shifts);
        let centre = axes.map(|((direction, z), shift)| f64::from(direction.pull) * z + shift);
        Neighbourhood::by_table(centre, &self.parameters.costs)
    }
}

/// Bounds a z-score at ±3, so that one wild feature cannot carry a reading away.
pub(super) fn squash(value: f64, standard: (f64, f64)) -> f64 {
    3.0 * libm::tanh(z_score(value, standard) / 3.0)
}

pub(super) fn position(
    parameters: &GridParameters,
    reading: &FeatureVector,
) -> Result<Position, ReadingError> {
    let values = reading.values_of(&parameters.set, parameters.standards.len())?;
    let squashed = values
        .iter()
        .zip(&parameters.standards)
        .map(|(&value, &s)| squash(value, s));
    let squashed = Zeroizing::new(squashed.collect::<Vec<_>>());
    let coordinates = parameters.directions.iter().map(|direction| {
        let terms = direction.weights.iter().zip(squashed.iter());
        terms.fold(f64::from(direction.offset), |sum, (&weight, u)| {
            sum + f64::from(weight) * u
        })
    });
    Ok(Zeroizing::new(coordinates.collect()))
}

pub(super) fn mean_position(
    parameters: &GridParameters,
    readings: &[FeatureVector],
) -> Result<Position, EnrollError> {
    if readings.is_empty() {
        let needed = super::GridLock::MIN_READINGS;
        return Err(EnrollError::TooFewReadings { needed, found: 0 });
    }
    let mut mean = Zeroizing::new(vec![0.0; parameters.directions.len()]);
    for reading in readings {
        let position = position(parameters, reading)?;
        mean.iter_mut()
            .zip(position.iter())
            .for_each(|(sum, z)| *sum += z / readings.len() as f64);
    }
    Ok(mean)
}

/// The RMS z-score of the mean of `readings`, each of which has a value for every standard.
pub(super) fn strangeness(standards: &[(f64, f64)], readings: &[&[f64]]) -> f64 {
    let mean_score = |(index, &standard): (usize, &(f64, f64))| {
        let scores = readings.iter().map(|r| z_score(r[index], standard));
        scores.sum::<f64>() / readings.len() as f64
    };
    let squares = standards
        .iter()
        .enumerate()
        .map(mean_score)
        .map(|score| score * score);
    libm::sqrt(squares.sum::<f64>() / standards.len() as f64)
}

/// log2 of the cells that an attacker tries before that of `enrolled`, if people are normal and
/// independent along the directions: the median over the profile's trial grids.
pub(super) fn attacker_bits(parameters: &GridParameters, enrolled: &[f64]) -> f64 {
    let mut ranks: [f64; 32] = std::array::from_fn(|number| {
        let grid = Grid::trial(parameters, number);
        let axes = grid.shifts.iter().zip(&parameters.directions);
        let population = Neighbourhood::normal(axes.map(|(&shift, d)| (shift, d.spread.into())));
        population.rank(&grid.cell(enrolled))
    });
    ranks.sort_by(f64::total_cmp);
    // Past the cells that the model lists, no more can be claimed than that it has tried them all.
    libm::log2(ranks[15]).min(5.0 * enrolled.len() as f64)
}

/// Finite, even where the difference overflows.
fn z_score(value: f64, (mean, inverse_deviation): (f64, f64)) -> f64 {
    ((value - mean).clamp(f64::MIN, f64::MAX) * inverse_deviation).clamp(-1e100, 1e100)
}

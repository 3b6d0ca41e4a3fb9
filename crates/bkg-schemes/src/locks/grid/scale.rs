//! How long an embedding is, beside those of the profile's population.

use bkg_core::FeatureVector;

use super::position::Standards;

/// With fewer features, a reading's length varies too much by itself.
const MIN_FEATURES: usize = 8;

/// A reading's length, and the root mean square of the population's.
pub(super) struct Scale(Option<[f64; 2]>);

impl Scale {
    pub(super) fn of(standards: &Standards, reading: &FeatureVector) -> Self {
        let square = |&(mean, inverse): &(f64, f64)| {
            mean * mean
                + if inverse == 0.0 {
                    0.0
                } else {
                    inverse.powi(-2)
                }
        };
        let squares = [
            reading.values().iter().map(|value| value * value).sum(),
            standards.iter().map(square).sum(),
        ];
        Self((standards.len() >= MIN_FEATURES).then(|| squares.map(libm::sqrt)))
    }

    /// Whether just one of the two has unit length.
    pub(super) fn is_normalised_otherwise(&self) -> bool {
        self.0.is_some_and(|[own, usual]| {
            (own - 1.0).abs() < 1e-3 && !(0.8..1.25).contains(&usual)
                || (usual - 1.0).abs() < 0.02 && own > 2.0
        })
    }

    pub(super) fn is_doubtful(&self) -> bool {
        self.is_normalised_otherwise()
            || self
                .0
                .is_some_and(|[own, usual]| !(1.0 / 3.0..3.0).contains(&(own / usual)))
    }
}

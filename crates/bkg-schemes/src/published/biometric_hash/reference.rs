use bkg_core::ReadingError;
use bkg_metrics::canberra;

use super::HashVector;

/// The stored hash of verification mode, which fresh hashes are compared with.
///
/// **It is the key.** So it is no part of a template, and has no encoding. Distances tell how
/// near a reading came, which lets anyone who may ask for them climb to the key.
#[derive(Clone, Debug)]
pub struct ReferenceHash(HashVector);

impl ReferenceHash {
    /// Takes the enrolled key, whole, reduced or fused, as the reference.
    pub fn new(enrolled: HashVector) -> Self {
        Self(enrolled)
    }

    /// The Canberra distance to `probe`, which must have as many components.
    ///
    /// # Errors
    ///
    /// [`ReadingError::WrongLength`] if it has more or fewer.
    pub fn distance(&self, probe: &HashVector) -> Result<f64, ReadingError> {
        match (self.0.expose_secret(), probe.expose_secret()) {
            ([], []) => Ok(0.0),
            (own, probe) => canberra(own, probe).map_err(|_| ReadingError::WrongLength {
                expected: own.len(),
                found: probe.len(),
                unit: "hash components",
            }),
        }
    }

    /// Whether `probe` lies within `threshold`.
    ///
    /// # Errors
    ///
    /// [`ReadingError::WrongLength`] if `probe` has another number of components.
    pub fn accepts(&self, probe: &HashVector, threshold: f64) -> Result<bool, ReadingError> {
        Ok(self.distance(probe)? <= threshold)
    }
}

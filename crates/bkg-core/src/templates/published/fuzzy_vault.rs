use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use zeroize::Zeroizing;

use super::description::Published;
use crate::template::checked::checked;
use crate::template::wire::require;
use crate::{FeatureVector, ReadingError, TemplateError};

checked! {
    /// The template of the improved fuzzy vault: `V(X) = κ(X) + Π (X − a)` over the owner's set, and a
    /// hash of the key κ.
    ///
    /// Its degree is the size of that set, and with the key it gives away the set itself.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Vault as "fuzzy-vault" {
        quartiles: Quartiles => &Quartiles, "How a reading becomes a set.";
        points: Vec<u16> => &[u16], "Each element's place in the field.";
        key_len: u16;
        coefficients: Vec<u16> => &[u16], "V's coefficients from the constant term up, without the leading 1. The owner's set has as many elements.";
        key_hash: [u8; 32] => &[u8; 32], "The BLAKE3 hash of the key.";
    }
}

checked! {
    /// Turns a reading into a set. Three cuts divide each feature into four intervals, and element
    /// `3 · feature + cut` is in the set if the feature lies above that cut.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Quartiles {
        set: String => &str, "The name of the feature set.";
        cuts: Vec<[f64; 3]>;
    }
}

impl Quartiles {
    /// Takes the cuts of each feature of the feature set `set`.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`] unless there are 1 to 4,096 features, each with finite cuts in order.
    pub fn new(set: String, cuts: Vec<[f64; 3]>) -> Result<Self, TemplateError> {
        let features = 1..=FeatureVector::MAX_LEN;
        require(
            features.contains(&cuts.len()),
            "cuts",
            "there are 1 to 4,096 features",
        )?;
        let is_valid = |own: &[f64; 3]| own.iter().all(|cut| cut.is_finite()) && own.is_sorted();
        require(
            cuts.iter().all(is_valid),
            "cuts",
            "they are finite, and in order",
        )?;
        Ok(Self { set, cuts })
    }

    /// How many elements a set can have: three for each feature.
    pub fn universe(&self) -> usize {
        3 * self.cuts.len()
    }

    /// For each element, whether it is in the set of the mean of `readings`.
    ///
    /// # Errors
    ///
    /// If there are no readings, or one is of another feature set or length.
    pub fn members(
        &self,
        readings: &[FeatureVector],
    ) -> Result<Zeroizing<Vec<bool>>, ReadingError> {
        let mean = FeatureVector::mean_of(readings, &self.set, self.cuts.len())?;
        let mut members = Zeroizing::new(Vec::with_capacity(self.universe()));
        for (value, cuts) in mean.iter().zip(&self.cuts) {
            members.extend(cuts.map(|cut| *value > cut));
        }
        Ok(members)
    }
}

impl Vault {
    /// The field is the integers modulo this prime.
    pub const MODULUS: u16 = 65_521;

    /// `points` has each element's place in the field. `coefficients` are V's from the constant
    /// term up, without the leading 1. κ has `key_len` coefficients.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(
        quartiles: Quartiles,
        points: Vec<u16>,
        key_len: u16,
        coefficients: Vec<u16>,
        key_hash: [u8; 32],
    ) -> Result<Self, TemplateError> {
        let in_field = |values: &[u16]| values.iter().all(|&value| value < Self::MODULUS);
        require(
            points.len() == quartiles.universe()
                && in_field(&points)
                && BTreeSet::from_iter(&points).len() == points.len(),
            "points",
            "each element has a place of its own in the field",
        )?;
        require(
            coefficients.len() <= points.len() && in_field(&coefficients),
            "coefficients",
            "they are in the field, and no more than the elements",
        )?;
        require(
            (1..=coefficients.len()).contains(&key_len.into()),
            "key_len",
            "it is from 1 to the size of the set",
        )?;
        Ok(Self {
            quartiles,
            points,
            key_len,
            coefficients,
            key_hash,
        })
    }

    /// k, the number of the key's coefficients.
    pub fn key_len(&self) -> usize {
        self.key_len.into()
    }
}

impl Published for Vault {
    const GIVES_AWAY: &str =
        "The size of the owner's set, and with the key, the quartile of every feature.";

    fn holds(&self) -> String {
        format!(
            "A key of {} coefficients, locked by a set of {} elements out of {}, and the key's hash.",
            self.key_len,
            self.coefficients.len(),
            self.points.len()
        )
    }
}

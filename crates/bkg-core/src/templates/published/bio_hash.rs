use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::description::Published;
use crate::template::checked::checked;
use crate::template::wire::require;
use crate::{FeatureVector, TemplateError};

checked! {
    /// The template of BioHashing with its token stolen: the token, and the signs of the owner's
    /// reading along the directions that it gives.
    ///
    /// It gives away the reading, nearly.
    #[derive(Clone, Debug, PartialEq)]
    pub struct BioHash as "biohashing" {
        projector: Projector => &Projector, "How a reading is projected.";
        tolerance: u16;
        signs: Vec<bool> => &[bool], "The stored hash: true where the projection is positive.";
    }
}

checked! {
    /// What BioHashing needs to project a reading: each feature's centre and scale, and the token.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Projector {
        set: String => &str, "The name of the feature set.";
        standards: Vec<(f64, f64)> => &[(f64, f64)], "Each feature's mean and deviation.";
        token: [u8; 32] => &[u8; 32], "The seed of the directions.";
    }
}

impl Projector {
    /// `standards` has the mean and the deviation of each feature of the feature set `set`.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`] unless there are 1 to 4,096 features, each with a finite mean and
    /// a finite, positive deviation.
    pub fn new(
        set: String,
        standards: Vec<(f64, f64)>,
        token: [u8; 32],
    ) -> Result<Self, TemplateError> {
        let features = 1..=FeatureVector::MAX_LEN;
        require(
            features.contains(&standards.len()),
            "standards",
            "there are 1 to 4,096 features",
        )?;
        let is_valid = |&(mean, deviation): &(f64, f64)| {
            mean.is_finite() && deviation.is_finite() && deviation > 0.0
        };
        require(
            standards.iter().all(is_valid),
            "standards",
            "they are finite, and deviations are positive",
        )?;
        Ok(Self {
            set,
            standards,
            token,
        })
    }
}

impl BioHash {
    /// A probe matches if at most `tolerance` of its signs differ from `signs`.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(
        projector: Projector,
        tolerance: u16,
        signs: Vec<bool>,
    ) -> Result<Self, TemplateError> {
        let directions = 1..=projector.standards.len();
        require(
            directions.contains(&signs.len()),
            "signs",
            "there is at least one, and at most one for each feature",
        )?;
        require(
            usize::from(tolerance) < signs.len(),
            "tolerance",
            "it is under the number of signs",
        )?;
        Ok(Self {
            projector,
            tolerance,
            signs,
        })
    }

    /// How many signs may differ.
    pub fn tolerance(&self) -> usize {
        self.tolerance.into()
    }
}

impl Published for BioHash {
    const GIVES_AWAY: &str =
        "The key, which is the stored hash, and a close estimate of the reading.";

    fn holds(&self) -> String {
        format!(
            "A token, and a hash of {} bits, of which {} may differ.",
            self.signs.len(),
            self.tolerance
        )
    }
}

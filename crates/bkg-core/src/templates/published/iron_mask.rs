use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::description::Published;
use crate::TemplateError;
use crate::template::checked::checked;
use crate::template::wire::require;

checked! {
    /// The template of IronMask: an orthogonal matrix that turns the owner's reading to a sparse
    /// codeword, and that codeword's hash.
    ///
    /// It gives away the codeword, and so the reading, if real readings leave some directions empty.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Rotation as "ironmask" {
        set: String => &str, "The name of the feature set.";
        weight: u16;
        matrix: Vec<f32>;
        hash: [u8; 32] => &[u8; 32], "The hash of the owner's codeword.";
    }
}

impl Rotation {
    /// The most features, for which a template takes 4 MiB.
    pub const MAX_LEN: usize = 1024;

    /// `matrix` has a column for each feature of the set `set`, one after another. A codeword has
    /// `weight` entries of ±1.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(
        set: String,
        weight: u16,
        matrix: Vec<f32>,
        hash: [u8; 32],
    ) -> Result<Self, TemplateError> {
        let len = matrix.len().isqrt();
        require(
            len * len == matrix.len() && (2..=Self::MAX_LEN).contains(&len),
            "matrix",
            "it is square, with 2 to 1,024 rows",
        )?;
        require(
            matrix.iter().all(|entry| entry.abs() <= 1.0),
            "matrix",
            "its entries are from -1 to 1",
        )?;
        require(
            (1..=len).contains(&weight.into()),
            "weight",
            "it is from 1 to the number of features",
        )?;
        Ok(Self {
            set,
            weight,
            matrix,
            hash,
        })
    }

    /// How many of a codeword's entries are not 0.
    pub fn weight(&self) -> usize {
        self.weight.into()
    }

    /// The matrix's column for each feature.
    pub fn columns(&self) -> core::slice::ChunksExact<'_, f32> {
        self.matrix.chunks_exact(self.matrix.len().isqrt())
    }
}

impl Published for Rotation {
    const GIVES_AWAY: &str = "The key and the reading, if the population leaves some directions empty, as face embeddings do. With the key, always the reading.";

    fn holds(&self) -> String {
        format!(
            "A rotation of {} features, and the hash of a codeword with {} entries of ±1.",
            self.columns().len(),
            self.weight
        )
    }
}

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::description::Published;
use crate::template::checked::{checked, plain};
use crate::template::wire::require;
use crate::{Rings, TemplateError};

checked! {
    /// The template of the iris fuzzy commitment: a codeword XOR the iris code, and a hash of the key.
    ///
    /// With the key it gives away the exact iris code. Alone it often gives away the key.
    #[derive(Clone, Debug, PartialEq, Eq)]
    pub struct Commitment as "fuzzy-commitment" {
        decoding: Decoding;
        correctable_blocks: u8;
        max_rotation: u8;
        locked: Vec<u8> => &[u8], "The codeword XOR the iris code, in the iris code's order of bits.";
        key_hash: [u8; 32] => &[u8; 32], "The BLAKE3 hash of the key.";
    }
}

/// The two variants of the fuzzy commitment. They are stored as 0 and 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decoding {
    /// As published: blocks of neighbouring bits, and no use of masks.
    Hard,
    /// Bits are spread over the blocks, masked bits count for nothing, and unreliable blocks are
    /// erased.
    Soft,
}

plain!(Decoding);

impl Commitment {
    /// With more, nothing would be left for the key.
    pub const MAX_CORRECTABLE_BLOCKS: u8 = 15;
    /// Half a turn.
    pub const MAX_ROTATION: u8 = 64;

    /// Checks the limits, and that `locked` has 2,048 bits.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(
        decoding: Decoding,
        correctable_blocks: u8,
        max_rotation: u8,
        locked: Vec<u8>,
        key_hash: [u8; 32],
    ) -> Result<Self, TemplateError> {
        let blocks = 1..=Self::MAX_CORRECTABLE_BLOCKS;
        require(
            blocks.contains(&correctable_blocks),
            "correctable_blocks",
            "1 to 15 blocks are correctable",
        )?;
        require(
            max_rotation <= Self::MAX_ROTATION,
            "max_rotation",
            "a rotation is at most 64 steps",
        )?;
        require(
            8 * locked.len() == Rings::IRIS_BITS,
            "locked",
            "a commitment has 2,048 bits",
        )?;
        Ok(Self {
            decoding,
            correctable_blocks,
            max_rotation,
            locked,
            key_hash,
        })
    }

    /// The variant.
    pub fn decoding(&self) -> Decoding {
        self.decoding
    }

    /// How many of the 32 blocks may be wrong.
    pub fn correctable_blocks(&self) -> u8 {
        self.correctable_blocks
    }

    /// The bits in the key: seven for each of the 32 blocks that does not go to correction.
    pub fn key_bits(&self) -> usize {
        7 * (32 - 2 * usize::from(self.correctable_blocks))
    }

    /// Key generation tries every rotation of up to this many steps each way.
    pub fn max_rotation(&self) -> u8 {
        self.max_rotation
    }
}

impl Published for Commitment {
    const GIVES_AWAY: &str = "With the key, the exact iris code. Alone, links to other templates of the eye, and often the key.";

    fn holds(&self) -> String {
        let variant = match self.decoding {
            Decoding::Hard => "",
            Decoding::Soft => ", for soft decoding",
        };
        format!(
            "An iris code XOR the codeword of a {}-bit key, and the key's hash{variant}.",
            self.key_bits()
        )
    }
}

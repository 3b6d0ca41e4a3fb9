use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::description::Published;
use crate::template::encoding::{decode, encode};
use crate::template::wire::{Wire, invalid, require, wire};
use crate::{Rings, Template, TemplateError};

/// The template of the iris fuzzy commitment: a codeword XOR the iris code, and a hash of the key.
///
/// With the key it gives away the exact iris code. Alone it often gives away the key.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Fields", into = "Fields")]
pub struct Commitment {
    decoding: Decoding,
    correctable_blocks: u8,
    max_rotation: u8,
    locked: Vec<u8>,
    key_hash: [u8; 32],
}

type Fields = (Decoding, u8, u8, Vec<u8>, [u8; 32]);

/// The two variants of the fuzzy commitment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Decoding {
    /// As published: blocks of neighbouring bits, and no use of masks.
    Hard,
    /// Bits are spread over the blocks, masked bits count for nothing, and unreliable blocks are
    /// erased.
    Soft,
}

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

    /// The codeword XOR the iris code, in the iris code's order of bits.
    pub fn locked(&self) -> &[u8] {
        &self.locked
    }

    /// The BLAKE3 hash of the key.
    pub fn key_hash(&self) -> &[u8; 32] {
        &self.key_hash
    }
}

stored_as!(
    Commitment,
    Fields,
    decoding,
    correctable_blocks,
    max_rotation,
    locked,
    key_hash
);

wire! {
    /// The decoding is 0 for hard and 1 for soft.
    CommitmentWire {
        decoding: u8,
        correctable_blocks: u8,
        max_rotation: u8,
        locked: Vec<u8>,
        key_hash: [u8; 32],
    }
}

impl Template for Commitment {
    const SCHEME: &'static str = "fuzzy-commitment";

    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        let wire = CommitmentWire {
            decoding: (self.decoding() == Decoding::Soft).into(),
            correctable_blocks: self.correctable_blocks(),
            max_rotation: self.max_rotation(),
            locked: self.locked().into(),
            key_hash: *self.key_hash(),
        };
        encode(Self::SCHEME, 1, &wire)
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        let wire: CommitmentWire = decode(Self::SCHEME, 1, bytes, Wire::read)?;
        let decoding = match wire.decoding {
            0 => Decoding::Hard,
            1 => Decoding::Soft,
            _ => return Err(invalid("decoding", "it is 0 or 1")),
        };
        Self::new(
            decoding,
            wire.correctable_blocks,
            wire.max_rotation,
            wire.locked,
            wire.key_hash,
        )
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

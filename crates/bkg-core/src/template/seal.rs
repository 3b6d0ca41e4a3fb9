//! What the templates of both locks share.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::wire::Wire;
use super::{Provenance, Template, require};
use crate::TemplateError;

/// The most guesses that a lock's profile may ask of one search.
pub const MAX_BUDGET: u32 = 1 << 26;
/// The same in format 1.
pub(super) const FIRST_MAX_BUDGET: u32 = 1 << 22;

/// The template of a lock. Apart from hash outputs, nothing in it depends on the person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked<P>", bound = "P: LockProfile")]
pub struct LockTemplate<P> {
    profile: P,
    seal: Seal,
    /// The lockers, and then the memo.
    #[serde(rename = "lockers")]
    blocks: Vec<Locker>,
}

/// One hiding place of a lock's secret: 16 bytes of it and 4 zero bytes, XOR a hash.
pub type Locker = [u8; 20];

/// A lock's public parameters, which are fitted on a population and copied into each template.
///
/// A profile is stored as a template is. It is derived personal data: it can show whether someone
/// was in that population.
pub trait LockProfile: Template + Clone + Frozen {
    /// The scheme's name, as its templates give it.
    const LOCK: &'static str;

    /// How many lockers a template has.
    fn lockers(&self) -> usize;

    /// The bytes of a template's memo: what was enrolled, encrypted so that only a match reads it.
    /// Format 1 has none.
    fn memo_len(&self) -> usize;

    /// The most guesses that one search makes, up to [`MAX_BUDGET`].
    fn budget(&self) -> u32;

    /// Where the profile came from, and what was measured.
    fn provenance(&self) -> &Provenance;
}

/// A profile whose parameters have a frozen form. Nothing outside this crate can name it.
#[allow(unreachable_pub, reason = "it seals `LockProfile`")]
pub trait Frozen: Sized {
    type First: Wire;
    type Second: Wire;

    fn to_wire(&self) -> Format<Self::First, Self::Second>;
    fn from_wire(
        wire: Format<Self::First, Self::Second>,
        provenance: Provenance,
    ) -> Result<Self, TemplateError>;
}

/// A part of a profile, in format 1 or 2. Its bytes do not say which.
#[derive(Serialize)]
#[serde(untagged)]
#[allow(unreachable_pub, reason = "it appears in a sealed trait")]
pub enum Format<First, Second> {
    First(First),
    Second(Second),
}

impl<P: LockProfile> LockTemplate<P> {
    /// Checks that `blocks` are the profile's lockers, and then its memo in as few blocks as hold it.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(profile: P, seal: Seal, blocks: Vec<Locker>) -> Result<Self, TemplateError> {
        require(
            blocks.len() == profile.lockers() + profile.memo_len().div_ceil(size_of::<Locker>()),
            "lockers",
            "the lockers are as many as the profile says",
        )?;
        Ok(Self {
            profile,
            seal,
            blocks,
        })
    }

    /// The parameters that it was enrolled with.
    pub fn profile(&self) -> &P {
        &self.profile
    }

    /// The wrapped key and its verifier.
    pub fn seal(&self) -> &Seal {
        &self.seal
    }

    /// The lockers. A grid lock in format 1 has none.
    pub fn lockers(&self) -> &[Locker] {
        &self.blocks[..self.profile.lockers()]
    }

    /// The encrypted memo, with its padding.
    pub fn memo(&self) -> &[u8] {
        self.blocks[self.profile.lockers()..].as_flattened()
    }

    /// The lockers, and then the memo.
    pub fn blocks(&self) -> &[Locker] {
        &self.blocks
    }
}

#[derive(Deserialize)]
struct Unchecked<P> {
    profile: P,
    seal: Seal,
    lockers: Vec<Locker>,
}

impl<P: LockProfile> TryFrom<Unchecked<P>> for LockTemplate<P> {
    type Error = TemplateError;

    fn try_from(fields: Unchecked<P>) -> Result<Self, TemplateError> {
        Self::new(fields.profile, fields.seal, fields.lockers)
    }
}

/// A key under lock. Any values are valid: the verifier decides what opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Seal {
    /// The kind of second secret.
    pub secret: SecretKind,
    /// Random, and drawn once.
    pub salt: [u8; 32],
    /// The key XOR a hash of what a matching reading recovers.
    pub wrapped: [u8; 32],
    /// Another hash of that, and of `wrapped`, the lockers and the memo.
    pub verifier: [u8; 32],
}

/// What a lock needs besides the reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SecretKind {
    /// Nothing.
    None,
    /// 32 random bytes.
    DeviceKey,
    /// A password, hashed with Argon2id at this cost.
    Password(PasswordCost),
}

impl SecretKind {
    /// A password's cost.
    pub fn cost(self) -> Option<PasswordCost> {
        match self {
            Self::Password(cost) => Some(cost),
            _ => None,
        }
    }
}

/// The cost of Argon2id, with one lane.
///
/// Invariant: 8 KiB to 1 GiB of memory, 1 to 16 passes, and at most 4 GiB filled in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "(u32, u32)", into = "(u32, u32)")]
pub struct PasswordCost {
    memory_kib: u32,
    passes: u32,
}

impl PasswordCost {
    /// 64 MiB and 3 passes, as in the second recommendation of RFC 9106.
    pub const DEFAULT: Self = Self {
        memory_kib: 1 << 16,
        passes: 3,
    };

    const MAX_FILLED_KIB: u32 = 1 << 22;

    /// Checks the invariant.
    ///
    /// # Errors
    ///
    /// [`TemplateError::Invalid`], naming the field that breaks a rule.
    pub fn new(memory_kib: u32, passes: u32) -> Result<Self, TemplateError> {
        let each = (8..=1 << 20).contains(&memory_kib) && (1..=16).contains(&passes);
        let rule = "Argon2 is limited to 1 GiB, 16 passes, and 4 GiB over all passes";
        require(
            each && memory_kib * passes <= Self::MAX_FILLED_KIB,
            "secret",
            rule,
        )?;
        Ok(Self { memory_kib, passes })
    }

    /// The greater memory of the two, and the greater passes as far as the limit allows.
    #[must_use]
    pub fn at_least(self, other: Self) -> Self {
        let memory_kib = self.memory_kib.max(other.memory_kib);
        let passes = self
            .passes
            .max(other.passes)
            .min(Self::MAX_FILLED_KIB / memory_kib);
        Self { memory_kib, passes }
    }

    /// The memory, in KiB.
    pub fn memory_kib(self) -> u32 {
        self.memory_kib
    }

    /// The passes over it.
    pub fn passes(self) -> u32 {
        self.passes
    }
}

stored_as!(PasswordCost, (u32, u32), memory_kib, passes);

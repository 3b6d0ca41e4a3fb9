//! The locks' bytes. Every `Wire` type here is frozen: stored keys depend on its fields and their
//! order. A new format gets new types.
//!
//! ```text
//! profile  = parameters ‖ description
//! template = parameters ‖ description ‖ seal ‖ lockers
//! ```
//!
//! Formats 1 and 2 differ in the description. That of format 1 is hashed into the key, and that of
//! format 2 is not.

use alloc::string::String;
use alloc::vec::Vec;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::encoding::{Envelope, MAGIC, encode, invalid};
use super::{
    Basis, CheckedStrength, Direction, GridParameters, GridProfile, LockProfile, LockTemplate,
    Locker, PasswordCost, Provenance, SampleParameters, SampleProfile, Seal, SecretKind,
    UncheckedStrength,
};
use crate::{Rings, TemplateError};

/// A profile whose parameters have a frozen form. Nothing outside this crate can name it.
#[allow(unreachable_pub, reason = "it seals `LockProfile`")]
pub trait Frozen: Sized {
    type Wire: Serialize + DeserializeOwned;

    fn to_wire(&self) -> Self::Wire;
    fn from_wire(wire: Self::Wire, provenance: Provenance) -> Result<Self, TemplateError>;
}

pub(super) fn encode_profile<P: LockProfile>(profile: &P) -> Result<Vec<u8>, TemplateError> {
    encode_with(P::SCHEME, profile, ())
}

pub(super) fn decode_profile<P: LockProfile>(bytes: &[u8]) -> Result<P, TemplateError> {
    decode_with(P::SCHEME, bytes).map(|(profile, ())| profile)
}

pub(super) fn encode_template<P: LockProfile>(
    template: &LockTemplate<P>,
) -> Result<Vec<u8>, TemplateError> {
    let seal = template.seal();
    let seal: SealWire = (seal.secret.into(), seal.salt, seal.wrapped, seal.verifier);
    encode_with(P::LOCK, template.profile(), (seal, template.lockers()))
}

pub(super) fn decode_template<P: LockProfile>(
    bytes: &[u8],
) -> Result<LockTemplate<P>, TemplateError> {
    let (profile, ((secret, salt, wrapped, verifier), lockers)): (P, (SealWire, Vec<Locker>)) =
        decode_with(P::LOCK, bytes)?;
    let seal = Seal {
        secret: secret.try_into()?,
        salt,
        wrapped,
        verifier,
    };
    LockTemplate::new(profile, seal, lockers)
}

/// H(magic, version, scheme, parameters, [description in format 1], kind of secret, salt).
pub(super) fn context<P: LockProfile>(
    profile: &P,
    secret: SecretKind,
    salt: &[u8; 32],
) -> Result<[u8; 32], TemplateError> {
    let (parameters, rest) = (profile.to_wire(), (SecretWire::from(secret), salt));
    let bytes = match Description::of(profile.provenance()) {
        Description::V1(v1) => postcard::to_allocvec(&(MAGIC, 1u16, P::LOCK, parameters, v1, rest)),
        Description::V2(_) => postcard::to_allocvec(&(MAGIC, 2u16, P::LOCK, parameters, rest)),
    };
    Ok(blake3::hash(&bytes.map_err(invalid)?).into())
}

fn encode_with<P: LockProfile>(
    scheme: &str,
    profile: &P,
    rest: impl Serialize,
) -> Result<Vec<u8>, TemplateError> {
    match Description::of(profile.provenance()) {
        Description::V1(v1) => encode(scheme, 1, &(profile.to_wire(), v1, rest)),
        Description::V2(v2) => encode(scheme, 2, &(profile.to_wire(), v2, rest)),
    }
}

fn decode_with<P: LockProfile, Rest: Serialize + DeserializeOwned>(
    scheme: &'static str,
    bytes: &[u8],
) -> Result<(P, Rest), TemplateError> {
    let envelope = Envelope::of(scheme, bytes)?;
    let (parameters, description, rest) = match envelope.version {
        1 => envelope
            .body()
            .map(|(p, v1, r)| (p, Description::V1(v1), r)),
        2 => envelope
            .body()
            .map(|(p, v2, r)| (p, Description::V2(v2), r)),
        newer => Err(TemplateError::UnknownVersion(newer)),
    }?;
    Ok((P::from_wire(parameters, description.into())?, rest))
}

/// The kind of secret, the salt, the wrapped key and the verifier.
type SealWire = (SecretWire, [u8; 32], [u8; 32], [u8; 32]);

#[derive(Serialize, Deserialize)]
enum SecretWire {
    None,
    DeviceKey,
    Password { memory_kib: u32, passes: u32 },
}

impl From<SecretKind> for SecretWire {
    fn from(kind: SecretKind) -> Self {
        match kind {
            SecretKind::None => Self::None,
            SecretKind::DeviceKey => Self::DeviceKey,
            SecretKind::Password(cost) => Self::Password {
                memory_kib: cost.memory_kib(),
                passes: cost.passes(),
            },
        }
    }
}

impl TryFrom<SecretWire> for SecretKind {
    type Error = TemplateError;

    fn try_from(wire: SecretWire) -> Result<Self, TemplateError> {
        Ok(match wire {
            SecretWire::None => Self::None,
            SecretWire::DeviceKey => Self::DeviceKey,
            SecretWire::Password { memory_kib, passes } => {
                Self::Password(PasswordCost::new(memory_kib, passes)?)
            }
        })
    }
}

enum Description {
    V1((OriginWire, Option<UncheckedWire>)),
    V2((OriginWire, CheckedWire)),
}

/// The source, its subjects, the samples per enrolment, and the false reject rate.
type OriginWire = (String, u32, u32, f32);

/// The random and skilled false accept rates, and the weakest and median bits.
type UncheckedWire = (f32, Option<f32>, f32, f32);

#[derive(Serialize, Deserialize)]
struct CheckedWire {
    min_bits: f32,
    median_bits: f32,
    is_measured: bool,
    known_words_bits: Option<f32>,
    owner_trials: u32,
    pairs: u32,
    far_random: f32,
    far_skilled: Option<f32>,
}

impl Description {
    fn of(p: &Provenance) -> Self {
        let origin = (p.source.clone(), p.subjects, p.enrolment_samples, p.frr);
        let Some(checked) = p.checked else {
            let wire =
                |u: UncheckedStrength| (u.far_random, u.far_skilled, u.min_bits, u.median_bits);
            return Self::V1((origin, p.unchecked.map(wire)));
        };
        let checked = CheckedWire {
            min_bits: checked.min_bits,
            median_bits: checked.median_bits,
            is_measured: checked.basis != Basis::Extrapolated,
            known_words_bits: checked.known_words_bits,
            owner_trials: checked.owner_trials,
            pairs: checked.pairs,
            far_random: checked.far_random,
            far_skilled: checked.far_skilled,
        };
        Self::V2((origin, checked))
    }
}

impl From<Description> for Provenance {
    fn from(description: Description) -> Self {
        let ((source, subjects, enrolment_samples, frr), unchecked, checked) = match description {
            Description::V1((origin, unchecked)) => (origin, unchecked, None),
            Description::V2((origin, checked)) => (origin, None, Some(checked)),
        };
        Self {
            source,
            subjects,
            enrolment_samples,
            frr,
            unchecked: unchecked.map(|(far_random, far_skilled, min_bits, median_bits)| {
                UncheckedStrength {
                    far_random,
                    far_skilled,
                    min_bits,
                    median_bits,
                }
            }),
            checked: checked.map(|wire| CheckedStrength {
                min_bits: wire.min_bits,
                median_bits: wire.median_bits,
                basis: match wire.is_measured {
                    true => Basis::Measured,
                    false => Basis::Extrapolated,
                },
                known_words_bits: wire.known_words_bits,
                owner_trials: wire.owner_trials,
                pairs: wire.pairs,
                far_random: wire.far_random,
                far_skilled: wire.far_skilled,
            }),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[allow(unreachable_pub, reason = "it appears in the sealing trait")]
pub struct GridWire {
    set: String,
    standards: Vec<(f64, f64)>,
    directions: Vec<DirectionWire>,
    costs: Vec<u8>,
    budget: u32,
    max_strangeness: f32,
}

/// The weights, offset, pull, spread and trial shifts.
type DirectionWire = (Vec<f32>, f32, f32, f32, [u8; 32]);

impl Frozen for GridProfile {
    type Wire = GridWire;

    fn to_wire(&self) -> GridWire {
        let parameters = self.parameters();
        let wire = |d: &Direction| {
            (
                d.weights.clone(),
                d.offset,
                d.pull,
                d.spread,
                d.trial_shifts,
            )
        };
        GridWire {
            set: parameters.set.clone(),
            standards: parameters.standards.clone(),
            directions: parameters.directions.iter().map(wire).collect(),
            costs: parameters.costs.clone(),
            budget: parameters.budget,
            max_strangeness: parameters.max_strangeness,
        }
    }

    fn from_wire(wire: GridWire, provenance: Provenance) -> Result<Self, TemplateError> {
        let direction = |(weights, offset, pull, spread, trial_shifts)| Direction {
            weights,
            offset,
            pull,
            spread,
            trial_shifts,
        };
        Self::new(GridParameters {
            set: wire.set,
            standards: wire.standards,
            directions: wire.directions.into_iter().map(direction).collect(),
            costs: wire.costs,
            budget: wire.budget,
            max_strangeness: wire.max_strangeness,
            provenance,
        })
    }
}

#[derive(Serialize, Deserialize)]
#[allow(unreachable_pub, reason = "it appears in the sealing trait")]
pub struct SampleWire {
    bits: u32,
    ring_bits: u32,
    step_bits: u32,
    max_rotation: u8,
    groups: Vec<Vec<u16>>,
    lockers: u32,
}

impl Frozen for SampleProfile {
    type Wire = SampleWire;

    fn to_wire(&self) -> SampleWire {
        let parameters = self.parameters();
        SampleWire {
            bits: parameters.bits,
            ring_bits: parameters.rings.ring_bits() as u32,
            step_bits: parameters.rings.step_bits() as u32,
            max_rotation: parameters.max_rotation,
            groups: parameters.groups.clone(),
            lockers: parameters.lockers,
        }
    }

    fn from_wire(wire: SampleWire, provenance: Provenance) -> Result<Self, TemplateError> {
        Self::new(SampleParameters {
            bits: wire.bits,
            rings: Rings::new(wire.ring_bits, wire.step_bits)?,
            max_rotation: wire.max_rotation,
            groups: wire.groups,
            lockers: wire.lockers,
            provenance,
        })
    }
}

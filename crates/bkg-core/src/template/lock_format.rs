//! The locks' bytes. Every wire type here is frozen: stored keys depend on its fields and their
//! order. A new format gets new types.
//!
//! ```text
//! profile  = parameters ‖ origin ‖ figures
//! template = parameters ‖ origin ‖ figures ‖ seal
//! ```
//!
//! Formats 1 and 2 differ in the figures. In format 1 they and the origin are hashed into the key,
//! and in format 2 they are not. A profile is written in the oldest format that holds it, so one
//! with no checked figures is in format 1.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::encoding::{Envelope, MAGIC, encode};
use super::seal::Frozen;
use super::wire::{Body, Wire, invalid, wire};
use super::{
    Basis, CheckedStrength, Direction, GridParameters, GridProfile, LockProfile, LockTemplate,
    PasswordCost, Provenance, SampleParameters, SampleProfile, Seal, SecretKind, Template,
    UncheckedStrength,
};
use crate::{Rings, TemplateError};

wire! {
    /// A direction is its weights, offset, pull, spread and trial shifts.
    GridWire {
        set: String,
        standards: Vec<(f64, f64)>,
        directions: Vec<(Vec<f32>, f32, f32, f32, [u8; 32])>,
        costs: Vec<u8>,
        budget: u32,
        max_strangeness: f32,
    }
}

wire! {
    SampleWire {
        bits: u32,
        ring_bits: u32,
        step_bits: u32,
        max_rotation: u8,
        groups: Vec<Vec<u16>>,
        lockers: u32,
    }
}

wire! {
    OriginWire { source: String, subjects: u32, enrolment_samples: u32, frr: f32 }
}

wire! {
    /// Format 1: the random and skilled false accept rates, and the weakest and median bits.
    UncheckedWire { strength: Option<(f32, Option<f32>, f32, f32)> }
}

wire! {
    /// Format 2.
    CheckedWire {
        min_bits: f32,
        median_bits: f32,
        is_measured: bool,
        known_words_bits: Option<f32>,
        entropy_rate: Option<f32>,
        owner_trials: u32,
        pairs: u32,
        far_random: f32,
        far_skilled: Option<f32>,
    }
}

wire! {
    SealWire {
        secret: SecretWire,
        salt: [u8; 32],
        wrapped: [u8; 32],
        verifier: [u8; 32],
        lockers: Vec<[u8; 20]>,
    }
}

#[derive(Serialize, Deserialize)]
enum SecretWire {
    None,
    DeviceKey,
    Password { memory_kib: u32, passes: u32 },
}

macro_rules! stored_profile {
    ($profile:ty, $scheme:literal, $version:literal) => {
        impl Template for $profile {
            const SCHEME: &'static str = $scheme;
            const VERSION: u16 = $version;

            fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
                encode_with(Self::SCHEME, self, ())
            }

            fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
                let (profile, rest) = decode_profile(Self::SCHEME, bytes)?;
                rest.end().map(|()| profile)
            }
        }
    };
}

stored_profile!(GridProfile, "grid-lock-profile", 2);
stored_profile!(SampleProfile, "sample-lock-profile", 2);

impl<P: LockProfile> Template for LockTemplate<P> {
    const SCHEME: &'static str = P::LOCK;
    const VERSION: u16 = P::VERSION;

    fn to_bytes(&self) -> Result<Vec<u8>, TemplateError> {
        let &Seal {
            secret,
            salt,
            wrapped,
            verifier,
        } = self.seal();
        let (secret, lockers) = (secret.into(), self.lockers().into());
        encode_with(
            P::LOCK,
            self.profile(),
            SealWire {
                secret,
                salt,
                wrapped,
                verifier,
                lockers,
            },
        )
    }

    fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
        let (profile, mut rest) = decode_profile(P::LOCK, bytes)?;
        let SealWire {
            secret,
            salt,
            wrapped,
            verifier,
            lockers,
        } = Wire::read(&mut rest)?;
        rest.end()?;
        let secret = match secret {
            SecretWire::None => SecretKind::None,
            SecretWire::DeviceKey => SecretKind::DeviceKey,
            SecretWire::Password { memory_kib, passes } => {
                SecretKind::Password(PasswordCost::new(memory_kib, passes)?)
            }
        };
        Self::new(
            profile,
            Seal {
                secret,
                salt,
                wrapped,
                verifier,
            },
            lockers,
        )
    }
}

impl<P: LockProfile> LockTemplate<P> {
    /// A hash of a template's format, parameters, kind of secret and salt. Every hash output
    /// depends on it, so a changed parameter opens nothing.
    ///
    /// # Errors
    ///
    /// If the fields cannot be encoded, which no valid profile causes.
    pub fn context(
        profile: &P,
        secret: SecretKind,
        salt: &[u8; 32],
    ) -> Result<[u8; 32], TemplateError> {
        let (parameters, rest) = (profile.to_wire(), (SecretWire::from(secret), salt));
        let bytes = match describe(profile.provenance()) {
            (origin, Figures::V1(figures)) => {
                postcard::to_allocvec(&(MAGIC, 1u16, P::LOCK, parameters, origin, figures, rest))
            }
            (_, Figures::V2(_)) => postcard::to_allocvec(&(MAGIC, 2u16, P::LOCK, parameters, rest)),
        };
        Ok(blake3::hash(&bytes.map_err(|cause| invalid("the profile", cause))?).into())
    }
}

enum Figures {
    V1(UncheckedWire),
    V2(CheckedWire),
}

fn encode_with<P: LockProfile>(
    scheme: &str,
    profile: &P,
    rest: impl Serialize,
) -> Result<Vec<u8>, TemplateError> {
    match describe(profile.provenance()) {
        (origin, Figures::V1(figures)) => {
            encode(scheme, 1, &(profile.to_wire(), origin, figures, rest))
        }
        (origin, Figures::V2(figures)) => {
            encode(scheme, 2, &(profile.to_wire(), origin, figures, rest))
        }
    }
}

fn decode_profile<'a, P: LockProfile>(
    scheme: &'static str,
    bytes: &'a [u8],
) -> Result<(P, Body<'a>), TemplateError> {
    let Envelope {
        version, mut body, ..
    } = Envelope::of(scheme, 1..=P::VERSION, bytes)?;
    let (parameters, origin) = (Wire::read(&mut body)?, OriginWire::read(&mut body)?);
    let mut provenance = Provenance {
        source: origin.source,
        subjects: origin.subjects,
        enrolment_samples: origin.enrolment_samples,
        frr: origin.frr,
        ..Provenance::default()
    };
    if version == 1 {
        let figures = UncheckedWire::read(&mut body)?.strength;
        provenance.unchecked =
            figures.map(
                |(far_random, far_skilled, min_bits, median_bits)| UncheckedStrength {
                    far_random,
                    far_skilled,
                    min_bits,
                    median_bits,
                },
            );
    } else {
        let wire = CheckedWire::read(&mut body)?;
        provenance.checked = Some(CheckedStrength {
            min_bits: wire.min_bits,
            median_bits: wire.median_bits,
            basis: if wire.is_measured {
                Basis::Measured
            } else {
                Basis::Extrapolated
            },
            known_words_bits: wire.known_words_bits,
            entropy_rate: wire.entropy_rate,
            owner_trials: wire.owner_trials,
            pairs: wire.pairs,
            far_random: wire.far_random,
            far_skilled: wire.far_skilled,
        });
    }
    Ok((P::from_wire(parameters, provenance)?, body))
}

fn describe(provenance: &Provenance) -> (OriginWire, Figures) {
    let origin = OriginWire {
        source: provenance.source.clone(),
        subjects: provenance.subjects,
        enrolment_samples: provenance.enrolment_samples,
        frr: provenance.frr,
    };
    let figures = match provenance.checked {
        None => Figures::V1(UncheckedWire {
            strength: provenance
                .unchecked
                .map(|u| (u.far_random, u.far_skilled, u.min_bits, u.median_bits)),
        }),
        Some(checked) => Figures::V2(CheckedWire {
            min_bits: checked.min_bits,
            median_bits: checked.median_bits,
            is_measured: checked.basis != Basis::Extrapolated,
            known_words_bits: checked.known_words_bits,
            entropy_rate: checked.entropy_rate,
            owner_trials: checked.owner_trials,
            pairs: checked.pairs,
            far_random: checked.far_random,
            far_skilled: checked.far_skilled,
        }),
    };
    (origin, figures)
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

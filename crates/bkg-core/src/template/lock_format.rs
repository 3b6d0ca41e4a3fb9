//! The locks' bytes. Every wire type here is frozen: stored keys depend on its fields and their
//! order. A new format gets new types.
//!
//! ```text
//! profile  = parameters ‖ origin ‖ figures
//! template = parameters ‖ origin ‖ figures ‖ seal
//! ```
//!
//! Formats 1 and 2 differ in the parameters and the figures. In format 1 the origin and the figures
//! are hashed into the key, and in format 2 they are not.

use alloc::string::String;
use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::encoding::{Envelope, MAGIC, encode_before};
use super::seal::{Format, Frozen};
use super::wire::{Body, Wire, invalid, wire};
use super::{
    Basis, CheckedStrength, Direction, ErrorSearch, GridParameters, GridProfile, GridSearch,
    LockProfile, LockTemplate, PasswordCost, Provenance, SampleParameters, SampleProfile, Seal,
    SecretKind, Template, UncheckedStrength,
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
    /// Format 2. A direction is its weights, offset, pull and spread.
    GridsWire {
        set: String,
        standards: Vec<(f64, f64)>,
        directions: Vec<(Vec<f32>, f32, f32, f32)>,
        costs: Vec<u8>,
        budget: u32,
        max_strangeness: f32,
        grids: u16,
        stop_cost: u16,
    }
}

wire! {
    /// Format 2, after the fields of format 1.
    ErrorSearchWire { budget: u32, error_rate: f32 }
}

wire! {
    OriginWire { source: String, subjects: u32, enrolment_samples: u32, frr: f32 }
}

wire! {
    /// Format 1: the random and skilled false accept rates, and the weakest and median bits.
    UncheckedWire { strength: Option<(f32, Option<f32>, f32, f32)> }
}

wire! {
    /// Format 2, after a byte that says whether it is there.
    CheckedWire {
        min_bits: f32,
        median_bits: f32,
        is_measured: bool,
        known_words_bits: Option<f32>,
        entropy_rate: Option<f32>,
        owner_trials: u32,
        probes: u32,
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
                encode_with(Self::SCHEME, self, (), &[])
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
        // The fields of `SealWire`. A list is its length and then its items.
        let seal = (
            SecretWire::from(secret),
            salt,
            wrapped,
            verifier,
            self.blocks().len(),
        );
        encode_with(P::LOCK, self.profile(), seal, self.blocks().as_flattened())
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
        let rest = (SecretWire::from(secret), salt);
        let bytes = match profile.to_wire() {
            Format::First(parameters) => {
                let (origin, figures) = (
                    origin(profile.provenance()),
                    unchecked(profile.provenance()),
                );
                postcard::to_allocvec(&(MAGIC, 1u16, P::LOCK, parameters, origin, figures, rest))
            }
            Format::Second(parameters) => {
                postcard::to_allocvec(&(MAGIC, 2u16, P::LOCK, parameters, rest))
            }
        };
        Ok(blake3::hash(&bytes.map_err(|cause| invalid("the profile", cause))?).into())
    }
}

fn encode_with<P: LockProfile>(
    scheme: &str,
    profile: &P,
    rest: impl Serialize,
    tail: &[u8],
) -> Result<Vec<u8>, TemplateError> {
    let provenance = profile.provenance();
    match profile.to_wire() {
        Format::First(wire) => encode_before(
            scheme,
            1,
            &(wire, origin(provenance), unchecked(provenance), rest),
            tail,
        ),
        Format::Second(wire) => encode_before(
            scheme,
            2,
            &(wire, origin(provenance), checked(provenance), rest),
            tail,
        ),
    }
}

fn decode_profile<'a, P: LockProfile>(
    scheme: &'static str,
    bytes: &'a [u8],
) -> Result<(P, Body<'a>), TemplateError> {
    let Envelope {
        version, mut body, ..
    } = Envelope::of(scheme, 1..=P::VERSION, bytes)?;
    let parameters = match version {
        1 => Format::First(Wire::read(&mut body)?),
        _ => Format::Second(Wire::read(&mut body)?),
    };
    let origin = OriginWire::read(&mut body)?;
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
    } else if body.field("is_checked")? {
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
            probes: wire.probes,
            pairs: wire.pairs,
            far_random: wire.far_random,
            far_skilled: wire.far_skilled,
        });
    }
    Ok((P::from_wire(parameters, provenance)?, body))
}

fn origin(provenance: &Provenance) -> OriginWire {
    OriginWire {
        source: provenance.source.clone(),
        subjects: provenance.subjects,
        enrolment_samples: provenance.enrolment_samples,
        frr: provenance.frr,
    }
}

fn unchecked(provenance: &Provenance) -> UncheckedWire {
    let strength = provenance
        .unchecked
        .map(|u| (u.far_random, u.far_skilled, u.min_bits, u.median_bits));
    UncheckedWire { strength }
}

fn checked(provenance: &Provenance) -> Option<CheckedWire> {
    provenance.checked.map(|checked| CheckedWire {
        min_bits: checked.min_bits,
        median_bits: checked.median_bits,
        is_measured: checked.basis != Basis::Extrapolated,
        known_words_bits: checked.known_words_bits,
        entropy_rate: checked.entropy_rate,
        owner_trials: checked.owner_trials,
        probes: checked.probes,
        pairs: checked.pairs,
        far_random: checked.far_random,
        far_skilled: checked.far_skilled,
    })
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
    type First = GridWire;
    type Second = GridsWire;

    fn to_wire(&self) -> Format<GridWire, GridsWire> {
        let GridParameters {
            set,
            standards,
            directions,
            costs,
            budget,
            max_strangeness,
            search,
            ..
        } = self.parameters().clone();
        let directions = directions.into_iter();
        match search {
            None => {
                let directions = directions
                    .map(|d| (d.weights, d.offset, d.pull, d.spread, d.trial_shifts))
                    .collect();
                Format::First(GridWire {
                    set,
                    standards,
                    directions,
                    costs,
                    budget,
                    max_strangeness,
                })
            }
            Some(GridSearch { grids, stop_cost }) => {
                let directions = directions
                    .map(|d| (d.weights, d.offset, d.pull, d.spread))
                    .collect();
                Format::Second(GridsWire {
                    set,
                    standards,
                    directions,
                    costs,
                    budget,
                    max_strangeness,
                    grids,
                    stop_cost,
                })
            }
        }
    }

    fn from_wire(
        wire: Format<GridWire, GridsWire>,
        provenance: Provenance,
    ) -> Result<Self, TemplateError> {
        let direction = |(weights, offset, pull, spread, trial_shifts)| Direction {
            weights,
            offset,
            pull,
            spread,
            trial_shifts,
        };
        Self::new(match wire {
            Format::First(wire) => GridParameters {
                set: wire.set,
                standards: wire.standards,
                directions: wire.directions.into_iter().map(direction).collect(),
                costs: wire.costs,
                budget: wire.budget,
                max_strangeness: wire.max_strangeness,
                provenance,
                search: None,
            },
            Format::Second(wire) => GridParameters {
                set: wire.set,
                standards: wire.standards,
                directions: wire
                    .directions
                    .into_iter()
                    .map(|d| direction((d.0, d.1, d.2, d.3, [0; 32])))
                    .collect(),
                costs: wire.costs,
                budget: wire.budget,
                max_strangeness: wire.max_strangeness,
                provenance,
                search: Some(GridSearch {
                    grids: wire.grids,
                    stop_cost: wire.stop_cost,
                }),
            },
        })
    }
}

impl Frozen for SampleProfile {
    type First = SampleWire;
    type Second = (SampleWire, ErrorSearchWire);

    fn to_wire(&self) -> Format<Self::First, Self::Second> {
        let parameters = self.parameters();
        let wire = SampleWire {
            bits: parameters.bits,
            ring_bits: parameters.rings.ring_bits() as u32,
            step_bits: parameters.rings.step_bits() as u32,
            max_rotation: parameters.max_rotation,
            groups: parameters.groups.clone(),
            lockers: parameters.lockers,
        };
        match parameters.search {
            None => Format::First(wire),
            Some(ErrorSearch { budget, error_rate }) => {
                Format::Second((wire, ErrorSearchWire { budget, error_rate }))
            }
        }
    }

    fn from_wire(
        wire: Format<Self::First, Self::Second>,
        provenance: Provenance,
    ) -> Result<Self, TemplateError> {
        let (wire, search) = match wire {
            Format::First(wire) => (wire, None),
            Format::Second((wire, ErrorSearchWire { budget, error_rate })) => {
                (wire, Some(ErrorSearch { budget, error_rate }))
            }
        };
        Self::new(SampleParameters {
            bits: wire.bits,
            rings: Rings::new(wire.ring_bits, wire.step_bits)?,
            max_rotation: wire.max_rotation,
            groups: wire.groups,
            lockers: wire.lockers,
            provenance,
            search,
        })
    }
}

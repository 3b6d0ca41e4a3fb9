//! Each scheme against its definition, the laws and a stored template.
#![cfg(test)]

mod biometric_hash;
mod fuzzy_commitment;
mod hao_wah;
mod made_up;

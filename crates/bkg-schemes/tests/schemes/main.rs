//! Each scheme against its definition, the laws and a stored template.
#![cfg(test)]

mod biometric_hash;
mod fuzzy_commitment;
mod grid_lock;
mod hao_wah;
mod inside_own_types;
mod made_up;
mod real_signatures;
mod refresh;
mod sample_lock;
mod second_secret;

//! The error-correcting codes of the fuzzy commitment.

mod field;
mod hadamard;
mod reed_solomon;

pub use hadamard::{BLOCK_BITS, hadamard_decode, hadamard_row, hadamard_transform};
pub use reed_solomon::{ReedSolomon, SYMBOLS, Word};

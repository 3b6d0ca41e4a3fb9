//! The two locks, which face the audit with their second secret known.

mod cell_search;
mod embedding;
mod grid;
mod sample;
mod setup;

pub(super) use self::grid::GRID_LOCK;
pub(super) use self::sample::SAMPLE_LOCK;

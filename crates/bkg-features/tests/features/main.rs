//! Samples and their features.
#![cfg(test)]

mod figures;
mod laws;
mod motion;
mod sample;
mod simple_figure;

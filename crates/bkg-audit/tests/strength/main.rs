//! Strength figures on simulated populations whose answer is known.
#![cfg(test)]

mod bits;
mod features;
mod large;
mod populations;
mod rules;

//! Strength figures on simulated populations whose answer is known.
#![cfg(test)]

mod bits;
mod features;
mod populations;
mod rules;

//! Strength figures on simulated populations whose answer is known.
#![cfg(test)]

mod bits;
mod ceiling;
mod features;
mod large;
mod oracle;
mod populations;
mod rules;

//! The command, run as users run it.
#![cfg(test)]

mod audit;
mod key_tables;
mod locks;
mod public_data;
mod sandbox;
mod study;
mod tables;

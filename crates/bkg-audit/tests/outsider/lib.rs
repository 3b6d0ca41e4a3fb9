//! The built-in schemes' audits and attacks compile outside `bkg-audit`, so they use only what anyone can.
#![allow(unused, reason = "only that they compile matters")]

use bkg_audit::*;

#[path = "../../src/built_in/mod.rs"]
mod built_in;

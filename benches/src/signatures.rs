//! The signatures behind the warping and grid-lock workloads.

use std::path::Path;

use bkg_audit::{Corpus, Simulation, simulate_pen};
use bkg_core::Cause;

pub(crate) struct Signatures {
    pub(crate) label: &'static str,
    pub(crate) corpus: Corpus,
}

impl Signatures {
    pub(crate) fn load() -> Result<Self, Cause> {
        Ok(
            match std::env::var_os("BKG_DATA").filter(|folder| !folder.is_empty()) {
                Some(folder) => Self {
                    label: "SVC2004",
                    corpus: Corpus::read(Path::new(&folder).join("svc2004-task2"), &[])?,
                },
                None => Self {
                    label: "simulated",
                    corpus: simulate_pen(Simulation::default())?,
                },
            },
        )
    }
}

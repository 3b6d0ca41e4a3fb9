//! A caller may store a built-in template through serde, inside a type of their own.

use std::fmt::Debug;

use bkg_core::Template;
use bkg_core::templates::{
    Commitment, GridProfile, GridTemplate, HaoWahTemplate, IntervalMatrix, SampleProfile,
    SampleTemplate,
};
use bkg_schemes::GridLock;
use serde::{Deserialize, Serialize};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Own<T, Rest>(T, Rest);

impl<T: Template, Rest: Serialize + for<'a> Deserialize<'a>> Template for Own<T, Rest> {
    const SCHEME: &'static str = T::SCHEME;
}

/// Format 1's body was the serde form, so a golden file is also what `Own` then stored.
fn keeps_its_serde_form<T: Template + Debug + PartialEq>(golden: &[u8]) {
    let own = Own::<T, ()>::from_bytes(golden).unwrap();
    assert_eq!(own.0, T::from_bytes(golden).unwrap());
    assert_eq!(own.to_bytes().unwrap(), golden);
}

#[test]
fn what_format_1_stored_through_serde_still_opens() {
    keeps_its_serde_form::<GridProfile>(include_bytes!("golden/grid-lock-profile.bkg"));
    keeps_its_serde_form::<GridTemplate>(include_bytes!("golden/grid-lock-embedding.bkg"));
    keeps_its_serde_form::<SampleProfile>(include_bytes!("golden/sample-lock-profile.bkg"));
    keeps_its_serde_form::<SampleTemplate>(include_bytes!("golden/sample-lock.bkg"));
    keeps_its_serde_form::<IntervalMatrix>(include_bytes!("golden/biometric-hash.bkg"));
    keeps_its_serde_form::<HaoWahTemplate>(include_bytes!("golden/hao-wah.bkg"));
    keeps_its_serde_form::<Commitment>(include_bytes!("golden/fuzzy-commitment.bkg"));
}

#[test]
fn what_either_format_stored_as_json_still_opens() {
    let json = include_str!("golden/through-serde.json").trim_end();
    let own: (GridTemplate, SampleProfile, GridProfile) = serde_json::from_str(json).unwrap();
    assert_eq!(
        own.0.to_bytes().unwrap(),
        include_bytes!("golden/grid-lock-embedding.bkg")
    );
    assert_eq!(
        own.1.to_bytes().unwrap(),
        include_bytes!("golden/sample-lock-profile.bkg")
    );
    assert_eq!(
        own.2.to_bytes().unwrap(),
        include_bytes!("golden/grid-lock-profile-2.bkg")
    );
    assert_eq!(serde_json::to_string(&own).unwrap(), json);
}

#[test]
fn checked_figures_survive_serde_with_and_without_field_names() {
    let own = Own(GridLock::pen().unwrap().profile().clone(), 7u8);
    assert!(own.0.provenance.checked.is_some());
    assert_eq!(own, Own::from_bytes(&own.to_bytes().unwrap()).unwrap());
    let json = serde_json::to_string(&own).unwrap();
    assert_eq!(own, serde_json::from_str(&json).unwrap());
}

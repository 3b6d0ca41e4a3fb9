//! What a template in format 1 hashes. Its one enrolled cell is w itself, so it has no lockers, and a guess is
//! the verifier's own block: 2 ‖ cell ‖ binding.

use bkg_core::templates::GridTemplate;
use bkg_core::{FeatureVector, ReadingError};

use super::geometry::Grids;
use super::search::Frame;
use crate::locks::keyed_hash::VERIFYING;
use crate::locks::tester::{Tester, Verdict};

/// It enrolled readings as they were given, so no mirror is tried.
pub(super) fn search(
    template: &GridTemplate,
    probe: &FeatureVector,
    tester: &mut Tester<'_>,
) -> Result<Verdict, ReadingError> {
    let mut words = [VERIFYING.into(), 0, 0, 0, 0, 0, 0, 0];
    for (word, &bytes) in words[4..]
        .iter_mut()
        .zip(tester.verifier.binding.as_chunks().0)
    {
        *word = u64::from_le_bytes(bytes);
    }
    let reach = Grids::of(template).reach(&probe.clone().into())?;
    Ok(super::search::search(
        &reach,
        |_| Frame {
            words,
            first_byte: 1,
        },
        tester,
    ))
}

//! What a commitment says about the eye, with no search.

use bkg_core::{BitString, KeyGen};
use bkg_schemes::codes::{BLOCK_BITS, SYMBOLS};
use bkg_schemes::published::{FuzzyCommitment, IrisCoding};

use crate::{Exposed, Inference, Population};

/// The key's codeword XOR the template is the iris code (Ballard et al., Section 7).
pub(super) fn code_recovery<'a>(
    _: &'a Population<'a, FuzzyCommitment>,
) -> Inference<'a, FuzzyCommitment> {
    let bits = |code: Option<BitString>| {
        code.iter()
            .flat_map(BitString::bits)
            .map(f64::from)
            .collect()
    };
    Inference::Estimate {
        estimate: Box::new(move |exposed| bits(recovered(exposed))),
        truth: Box::new(move |readings| bits(FuzzyCommitment::enrolled_code(readings).ok())),
    }
}

/// The recovered code opens another enrolment of the same eye, so a new key mends nothing.
pub(super) fn second_enrolment<'a>(
    known: &'a Population<'a, FuzzyCommitment>,
) -> Inference<'a, FuzzyCommitment> {
    Inference::Link {
        score: Box::new(|first, second| {
            let opens = |code| known.scheme().key_gen(&code, second.template).is_ok();
            f64::from(recovered(first).is_some_and(opens))
        }),
        proof: Some(1.0),
    }
}

/// Both codes are linear, so the XOR of two templates is a codeword plus the difference of two
/// iris codes. It decodes when they share an eye and a rotation.
pub(super) fn xor_linking<'a>(
    _: &'a Population<'a, FuzzyCommitment>,
) -> Inference<'a, FuzzyCommitment> {
    // 1 if it decodes, plus the blocks' mean reliability as a share of the most, which is under 1.
    let score = |a: &Exposed<'_, FuzzyCommitment>, b: &Exposed<'_, FuzzyCommitment>| {
        let xor = a
            .template
            .locked()
            .iter()
            .zip(b.template.locked())
            .map(|(a, b)| a ^ b);
        let xor = BitString::from_bytes(&xor.collect::<Vec<_>>()).ok()?;
        let coding = IrisCoding::of(a.template).ok()?;
        let (word, reliabilities) = coding.read_blocks(&xor.signs());
        let reliability =
            f64::from(reliabilities.iter().sum::<u16>()) / (SYMBOLS * BLOCK_BITS) as f64;
        Some(f64::from(coding.code().decode(&word, 0).is_some()) + reliability)
    };
    Inference::Link {
        score: Box::new(move |a, b| score(a, b).unwrap_or(0.0)),
        proof: Some(1.0),
    }
}

fn recovered(exposed: &Exposed<'_, FuzzyCommitment>) -> Option<BitString> {
    FuzzyCommitment::recover_code(exposed.template, exposed.key?)
}

//! The iris fuzzy commitment in both variants, and the attacks on it.

mod correlation_search;
mod couplings;
mod leaks;
mod sphere_packing;

use bkg_core::Rings;
use bkg_core::templates::Decoding;
use bkg_schemes::published::{FuzzyCommitment, IrisCoding};

use self::correlation_search::correlation_search;
use self::sphere_packing::sphere_packing;
use crate::built_in::scheme::{BuiltIn, Job, Suits};
use crate::{Audit, AuditError, Privacy, Samples, SchemeReport, adversary};
use bkg_corpus::degrees_of_freedom;

pub(super) const PUBLISHED: BuiltIn = BuiltIn {
    name: "fuzzy-commitment",
    takes: IRIS_CODES,
    audit: |job| audit(&PUBLISHED, Decoding::Hard, job),
};

pub(super) const SOFT: BuiltIn = BuiltIn {
    name: "fuzzy-commitment-soft",
    takes: IRIS_CODES,
    audit: |job| audit(&SOFT, Decoding::Soft, job),
};

const IRIS_CODES: Suits = (
    "a bit table of 2,048-bit iris codes",
    |samples| matches!(samples, Samples::Bits(eyes) if eyes[0].genuine[0].bit_len() == Rings::IRIS_BITS),
);

fn audit(
    scheme: &BuiltIn,
    decoding: Decoding,
    job: &Job<'_>,
) -> Result<Vec<SchemeReport>, AuditError> {
    let Samples::Bits(eyes) = job.samples else {
        return Err(scheme.unsuited());
    };
    let key_bits =
        |_: &_, template: &_| IrisCoding::of(template).map_or(0, IrisCoding::key_bits) as f64;
    let audit = Audit::new(scheme.name, FuzzyCommitment::new(decoding))
        .enrolling(1)
        .claiming(key_bits)
        .key_space(key_bits)
        .honest_work(|_, template| FuzzyCommitment::most_guesses(template) as f64)
        .adversary(adversary("sphere-packing", sphere_packing))
        .adversary(adversary("correlation-search", correlation_search))
        .privacy_attack(Privacy::Strong.attack("code-recovery", leaks::code_recovery))
        .privacy_attack(Privacy::Strong.attack("second-enrolment", leaks::second_enrolment))
        .privacy_attack(Privacy::Weak.attack("xor-linking", leaks::xor_linking));
    let freedom = degrees_of_freedom(&eyes.iter().collect::<Vec<_>>());
    let mut reports = job.run(&audit, eyes)?;
    for report in &mut reports {
        report.notes.extend(freedom.map(|freedom| {
            format!(
                "The claim is the key's length. The codes show {freedom:.0} degrees of freedom, and \
                 sphere-packing is the authors' own estimate from such a figure, not a search."
            )
        }));
        report.notes.push(
            "correlation-search counts the keys that it hashes, not the fraction of a second spent \
             finding them. It suits the Gaussian texture of simulated codes, and can find fewer keys of real eyes."
                .into(),
        );
    }
    Ok(reports)
}

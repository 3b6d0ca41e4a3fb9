use bkg_schemes::published::FuzzyCommitment;
use statrs::function::factorial::ln_binomial;

use crate::{Attack, AuditError, Guesses, Population, inapplicable};
use bkg_corpus::degrees_of_freedom;

/// The share of wrong bits that the published codes are said to correct: 67 in 249.
const CORRECTABLE_SHARE: f64 = 0.27;

/// Hao, Anderson and Daugman's estimate of trying random codes until one is near enough.
pub(super) fn sphere_packing<'a>(
    known: &'a Population<'a, FuzzyCommitment>,
) -> Result<Attack<'a, FuzzyCommitment>, AuditError> {
    Ok(match degrees_of_freedom(known.subjects()) {
        Some(freedom) => Box::new(move |_| Ok(Guesses::Estimate(bits(freedom)))),
        None => inapplicable("too few training subjects to measure degrees of freedom"),
    })
}

/// log2(2^N / C(N, w)) for N degrees of freedom and w correctable errors.
fn bits(freedom: f64) -> f64 {
    let errors = (CORRECTABLE_SHARE * freedom.round()).round();
    freedom.round() - ln_binomial(freedom.round() as u64, errors as u64) / std::f64::consts::LN_2
}

#[cfg(test)]
mod tests {
    /// The 44 bits of Ballard et al., Section 7.
    #[test]
    fn the_published_degrees_of_freedom_give_the_published_figure() {
        assert!((super::bits(249.0) - 43.9).abs() < 0.05);
    }
}

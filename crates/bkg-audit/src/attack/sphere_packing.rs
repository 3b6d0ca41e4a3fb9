use bkg_core::BitString;
use statrs::function::factorial::ln_binomial;

use super::{Adversary, Attack, Guesses, inapplicable};
use crate::bit_statistics::degrees_of_freedom;
use crate::{AuditError, Auditable, Population};

/// Hao, Anderson and Daugman's estimate of a search for any code that is near enough.
pub(crate) struct SpherePacking<S> {
    /// The share of wrong bits that the scheme forgives.
    pub(crate) forgiven: fn(&S) -> f64,
    /// Trying every key costs no more than this.
    pub(crate) key_bits: f64,
}

impl<S: Auditable<Reading = BitString>> Adversary<S> for SpherePacking<S> {
    fn name(&self) -> &'static str {
        "sphere-packing"
    }

    fn prepare<'a>(&self, known: &'a Population<'a, S>) -> Result<Attack<'a, S>, AuditError> {
        let (forgiven, key_bits) = ((self.forgiven)(known.scheme()), self.key_bits);
        Ok(match degrees_of_freedom(known.subjects()) {
            Some(freedom) => {
                Box::new(move |_| Ok(Guesses::Estimate(bits(freedom, forgiven).min(key_bits))))
            }
            None => inapplicable("too few training subjects to measure degrees of freedom"),
        })
    }
}

/// log2(2^N / C(N, w)) for N degrees of freedom and w correctable errors.
fn bits(freedom: f64, forgiven: f64) -> f64 {
    let errors = (forgiven * freedom.round()).round();
    freedom.round() - ln_binomial(freedom.round() as u64, errors as u64) / std::f64::consts::LN_2
}

#[cfg(test)]
mod tests {
    /// The 44 bits of Ballard et al., Section 7.
    #[test]
    fn the_published_degrees_of_freedom_give_the_published_figure() {
        assert!((super::bits(249.0, 0.27) - 43.9).abs() < 0.05);
    }
}

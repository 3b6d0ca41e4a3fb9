use bkg_core::{Basis, CheckedStrength};

/// What one person is told of their strength. [`LockEnrollment`](super::LockEnrollment) defines it.
#[allow(unreachable_pub, reason = "it appears in the sealed trait")]
pub struct Estimate {
    pub(super) bits: Option<u32>,
    pub(super) secret_words_bits: Option<u32>,
    pub(super) basis: Basis,
    pub(super) readings: Option<usize>,
}

impl Estimate {
    /// A model can show that a reading is weak, but not that it is strong: so `model_bits` counts
    /// only up to the `checked` median, and not at all without one.
    pub(super) fn new(
        model_bits: f64,
        checked: Option<CheckedStrength>,
        is_handwriting: bool,
    ) -> Self {
        let at_most = |bits: f32| model_bits.min(bits.into()) as u32;
        let unseen = checked.map(|checked| at_most(checked.median_bits));
        let known_words = checked.map(|checked| {
            at_most(
                checked
                    .known_words_bits
                    .unwrap_or(0.0)
                    .min(checked.median_bits),
            )
        });
        let capped = checked.filter(|checked| f64::from(checked.median_bits) <= model_bits);
        Self {
            readings: None,
            bits: if is_handwriting { known_words } else { unseen },
            secret_words_bits: unseen.filter(|_| is_handwriting),
            basis: capped.map_or(Basis::Extrapolated, |checked| checked.basis),
        }
    }
}

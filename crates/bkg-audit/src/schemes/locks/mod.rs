//! The two locks, which face the audit with their second secret known.

mod grid;
mod sample;

use bkg_core::{Fit, FitError, PasswordCost, Scheme, Subject, Tolerance};
use bkg_schemes::{Calibrate, Guarded, Lock, Secret, bits_added_to_password};

pub(super) use self::grid::GRID_LOCK;
pub(super) use self::sample::SAMPLE_LOCK;
use crate::{PasswordGain, SchemeReport};

/// Fits a lock, behind a device key that the adversary has too. A password would cost time and
/// change nothing that is measured.
struct KnownSecret<C>(C);

impl<C: Calibrate> Fit for KnownSecret<C> {
    type Scheme = Guarded<C::Lock>;

    fn tolerance(&self) -> Tolerance {
        Tolerance::AcceptRate {
            default: 1.0 - C::DEFAULT_FRR,
        }
    }

    fn fit(
        &self,
        population: &[&Subject<<Self::Scheme as Scheme>::Reading>],
        accept_rate: f64,
    ) -> Result<Self::Scheme, FitError> {
        let lock = self.0.fit_unchecked(population, 1.0 - accept_rate)?;
        Ok(lock.with_secret(Secret::device_key(&[0; 32])))
    }
}

/// Adds what the lock is worth beside a password. With that known, the median subject must cost
/// `floor_bits` for `calibrate` to accept the lock.
fn explain(report: &mut SchemeReport, target_frr: f64, floor_bits: f64) {
    let added =
        |bits: Option<f64>| bits.map(|bits| bits_added_to_password(bits, PasswordCost::DEFAULT));
    let forged = report.strength_with_forgeries.as_ref();
    report.bits_added_to_password = Some(PasswordGain {
        min_bits: added(report.strength.min_bits),
        median_bits: added(report.strength.median_bits),
        min_bits_with_forgeries: added(forged.and_then(|cost| cost.min_bits)),
        median_bits_with_forgeries: added(forged.and_then(|cost| cost.median_bits)),
    });
    let lets_in = report.rates.far_random.is_some_and(|far| far.value > 0.01);
    let cheap = report
        .strength
        .median_bits
        .is_some_and(|bits| bits < floor_bits);
    report.warning = (lets_in || cheap).then(|| {
        format!(
            "No sound lock can be had from these readings at an FRR of {:.0}%: it takes a random FAR \
             of at most 1% and a median strength of {floor_bits:.0} bits. Calibration refuses such a profile.",
            100.0 * target_frr
        )
    });
    report.notes.push(
        "Every figure and verdict assumes that the attacker knows the second secret. The locks are \
         not peer-reviewed or constant-time."
            .into(),
    );
}

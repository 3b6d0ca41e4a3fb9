//! What fitting a profile is like for both locks.

use bkg_core::{FitError, MeasuredStrength, Provenance, Subject};

use super::Lock;

/// The fewest subjects, each with a sample left to probe, that a profile can be fitted on.
pub const MIN_SUBJECTS: usize = 10;

const MAX_RANDOM_FAR: f32 = 0.01;
/// Fitting looks at no more of one subject's samples than this, evenly spaced.
const MAX_SAMPLES: usize = 40;

type Reading<C> = <<C as Calibrate>::Lock as super::Mechanism>::Reading;

/// Settings that give a lock once they have seen a population.
///
/// Both methods pick the smallest budget, at most 2^22, that meets `target_frr` on subjects held
/// out by inner folds.
pub trait Calibrate {
    /// The lock.
    type Lock: Lock;

    /// The usual `target_frr`.
    const DEFAULT_FRR: f64;

    /// The lock that comes closest to `target_frr`, however weak. This is for audits.
    fn fit_unchecked(
        &self,
        population: &[&Subject<Reading<Self>>],
        target_frr: f64,
    ) -> Result<Self::Lock, FitError>;

    /// A lock for use, whose profile says what was measured. It is [refused](FitError::Refused)
    /// if it misses `target_frr`, lets in over 1% of impostors, or is too cheap to search.
    fn calibrate(
        &self,
        population: &[&Subject<Reading<Self>>],
        target_frr: f64,
    ) -> Result<Self::Lock, FitError>;
}

/// A training subject's readings, by their role.
pub(super) struct Trainee<'a, R> {
    pub(super) enrolment: &'a [R],
    pub(super) probes: Vec<&'a R>,
    pub(super) forgeries: Vec<&'a R>,
}

impl<'a, R> Trainee<'a, R> {
    /// The subjects who have a probe left once `enrolment_samples` enrol.
    pub(super) fn all(
        population: &[&'a Subject<R>],
        enrolment_samples: usize,
        target_frr: f64,
    ) -> Result<Vec<Self>, FitError> {
        if !(0.0..1.0).contains(&target_frr) || enrolment_samples == 0 {
            let rule =
                "the target FRR is a fraction from 0 to under 1, and at least one sample enrols";
            return Err(FitError::Settings(rule.into()));
        }
        let spaced = |all: &'a [R]| {
            all.iter()
                .step_by(all.len().div_ceil(MAX_SAMPLES).max(1))
                .collect()
        };
        let trainee = |subject: &&'a Subject<R>| {
            let (enrolment, probes) = subject.genuine.split_at_checked(enrolment_samples)?;
            (!probes.is_empty()).then(|| Self {
                enrolment,
                probes: spaced(probes),
                forgeries: spaced(&subject.forgeries),
            })
        };
        let trainees: Vec<_> = population.iter().filter_map(trainee).collect();
        match trainees.len() {
            MIN_SUBJECTS.. => Ok(trainees),
            found => Err(FitError::Refused(format!(
                "the population is too small: a profile needs {MIN_SUBJECTS} subjects with over \
                 {enrolment_samples} samples each, and there are {found}"
            ))),
        }
    }

    pub(super) fn genuine(&self) -> impl Iterator<Item = &'a R> {
        self.enrolment.iter().chain(self.probes.iter().copied())
    }
}

/// `bits` has each held-out subject's rank, and is not empty.
pub(super) fn strength(
    far_random: f64,
    far_skilled: Option<f64>,
    mut bits: Vec<f64>,
) -> MeasuredStrength {
    bits.sort_by(f64::total_cmp);
    MeasuredStrength {
        far_random: far_random as f32,
        far_skilled: far_skilled.map(|far| far as f32),
        min_bits: bits[0] as f32,
        median_bits: bits[(bits.len() - 1) / 2] as f32,
    }
}

/// Records `strength`, or refuses with every reason that there is. The median subject must cost
/// `floor.0` bits, which `floor.1` puts into words.
pub(super) fn approve(
    provenance: &mut Provenance,
    strength: MeasuredStrength,
    target_frr: f64,
    floor: (f64, &str),
) -> Result<(), FitError> {
    let percent = |share: f32| 100.0 * share;
    let reasons = [
        (provenance.frr > target_frr as f32).then(|| {
            format!("even the largest budget rejects {:.1}% of owners", percent(provenance.frr))
        }),
        (strength.far_random > MAX_RANDOM_FAR).then(|| {
            format!("{:.2}% of held-out impostors get in, and the limit is 1%", percent(strength.far_random))
        }),
        (f64::from(strength.median_bits) < floor.0).then(|| {
            let (bits, name) = floor;
            format!(
                "an attacker finds the median subject's key in about 2^{:.0} guesses, under {name}, 2^{bits:.0}",
                strength.median_bits
            )
        }),
    ];
    let reasons: Vec<String> = reasons.into_iter().flatten().collect();
    if !reasons.is_empty() {
        return Err(FitError::Refused(format!(
            "these readings cannot give a sound lock that rejects {}% of owners: {}. They differ \
             too little between people, for the noise within one person",
            percent(target_frr as f32),
            reasons.join("; ")
        )));
    }
    provenance.strength = Some(strength);
    Ok(())
}

/// NaN for no values.
pub(super) fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

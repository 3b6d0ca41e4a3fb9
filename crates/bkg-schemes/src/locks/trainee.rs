//! The subjects that a profile is fitted or checked on.

use bkg_core::{FitError, Subject};

/// The fewest subjects, each with a sample left to probe, that a profile can be fitted or checked on.
pub const MIN_SUBJECTS: usize = 10;

/// Fitting looks at no more of one subject's probes or forgeries than this, evenly spaced.
const MAX_SAMPLES: usize = 40;
/// One fit looks at no more subjects than this, or about so many readings.
const MAX_FITTED: (usize, usize) = (1000, 20_000);

/// A subject's readings, by their role. Copies of a reading count once: a probe that was also
/// enrolled would show no noise, and narrow the lock until it seemed very strong.
#[derive(Clone)]
pub(super) struct Trainee<'a, R> {
    pub(super) id: &'a str,
    pub(super) enrolment: Vec<R>,
    /// At least one.
    pub(super) probes: Vec<&'a R>,
    pub(super) forgeries: Vec<&'a R>,
}

/// Equality, unless readings can be equal by chance.
pub(super) type IsCopy<R> = fn(&R, &R) -> bool;

impl<'a, R: Clone> Trainee<'a, R> {
    /// The subjects who have a probe left once `enrolment_samples` enrol.
    pub(super) fn all(
        population: &[&'a Subject<R>],
        enrolment_samples: usize,
        is_copy: IsCopy<R>,
    ) -> Result<Vec<Self>, FitError> {
        if enrolment_samples == 0 {
            return Err(FitError::Settings("at least one sample must enrol".into()));
        }
        let trainees = population
            .iter()
            .filter_map(|subject| Self::new(subject, enrolment_samples, is_copy));
        match trainees.collect::<Vec<_>>() {
            few if few.len() < MIN_SUBJECTS => Err(FitError::Refused(format!(
                "the population is too small: a lock needs {MIN_SUBJECTS} subjects with over \
                 {enrolment_samples} different samples each, and there are {}",
                few.len()
            ))),
            trainees => Ok(trainees),
        }
    }

    pub(super) fn genuine(&self) -> impl Iterator<Item = &R> {
        self.enrolment.iter().chain(self.probes.iter().copied())
    }

    fn new(subject: &'a Subject<R>, enrolment_samples: usize, is_copy: IsCopy<R>) -> Option<Self> {
        let (mut enrolment, mut rest) = (Vec::new(), subject.genuine.iter());
        let is_new = |reading: &R, old: &[R]| !old.iter().any(|old| is_copy(old, reading));
        while enrolment.len() < enrolment_samples {
            let reading = rest.find(|reading| is_new(reading, &enrolment))?;
            enrolment.push(reading.clone());
        }
        let probes = spaced(
            &rest
                .filter(|probe| is_new(probe, &enrolment))
                .collect::<Vec<_>>(),
            is_copy,
        );
        (!probes.is_empty()).then(|| Self {
            id: &subject.id,
            enrolment,
            probes,
            forgeries: spaced(&subject.forgeries.iter().collect::<Vec<_>>(), is_copy),
        })
    }
}

/// Those of `all` on whom a fit is made: all of them, or as many as are enough, evenly spaced.
pub(super) fn enough<'t, 'a, R>(
    all: impl IntoIterator<Item = &'t Trainee<'a, R>>,
) -> Vec<&'t Trainee<'a, R>> {
    let all: Vec<_> = all.into_iter().collect();
    let readings = all
        .iter()
        .map(|t| t.enrolment.len() + t.probes.len() + t.forgeries.len());
    let affordable = MAX_FITTED.1 * all.len() / readings.sum::<usize>().max(1);
    let count = affordable.clamp(MIN_SUBJECTS, MAX_FITTED.0).min(all.len());
    (0..count)
        .map(|index| all[index * all.len() / count])
        .collect()
}

/// The same, as a population of its own.
pub(super) fn fitted_on<'a, R: Clone>(all: &[Trainee<'a, R>]) -> Vec<Trainee<'a, R>> {
    enough(all).into_iter().cloned().collect()
}

fn spaced<'a, R>(all: &[&'a R], is_copy: IsCopy<R>) -> Vec<&'a R> {
    let mut chosen: Vec<&R> = Vec::new();
    for &reading in all.iter().step_by(all.len().div_ceil(MAX_SAMPLES).max(1)) {
        if !chosen.iter().any(|old| is_copy(old, reading)) {
            chosen.push(reading);
        }
    }
    chosen
}

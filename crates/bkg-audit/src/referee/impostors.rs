//! Which of other people's attempts are tried on a template.

use std::collections::HashSet;

use super::run::Run;
use super::target::{Target, address};
use crate::report::Count;
use crate::{AuditError, Auditable, Population, Screen};

/// A fold's screen of every attempt's readings, and then of those that the adversaries know.
pub(super) struct Screened<'a, S: Auditable> {
    screen: Screen<'a, S>,
    /// For each reading of the first kind, its attempt's number.
    attempts: Vec<usize>,
    known: Vec<usize>,
}

/// The attempts to try on one template, and those that they stand for.
pub(super) struct Impostors<'a, R> {
    /// Each with its subject's index.
    pub(super) tried: Vec<(usize, &'a [R])>,
    /// How many attempts each tried one stands for.
    pub(super) weight: f64,
    /// If they were screened, how many attempts and readings other people have in all.
    pub(super) all: Option<(u64, u64)>,
    /// One reading that the screen set aside, for the spot checks.
    pub(super) far_example: Option<&'a R>,
    /// The addresses of the adversaries' readings that it set aside.
    pub(super) far: HashSet<usize>,
}

impl<R> Impostors<'_, R> {
    /// The counts over all the attempts and all the readings, from those over the tried ones.
    pub(super) fn over_all(&self, attempts: Count, readings: Count) -> (Count, Count) {
        let scaled = |(accepts, _): Count, all: u64| {
            (
                ((accepts as f64 * self.weight).round() as u64).min(all),
                all,
            )
        };
        self.all.map_or((attempts, readings), |all| {
            (scaled(attempts, all.0), scaled(readings, all.1))
        })
    }
}

impl<'a, S: Auditable> Run<'a, S> {
    pub(super) fn is_screened(&self) -> bool {
        self.audit.screen.is_some() && !self.protocol.exhaustive
    }

    pub(super) fn screened<'p>(&self, known: &Population<'p, S>) -> Option<Screened<'p, S>> {
        let screen = self.audit.screen.filter(|_| self.is_screened())?;
        let numbered = || self.attempts.iter().map(|attempt| attempt.1).enumerate();
        let merged = numbered()
            .filter(|(_, attempt)| attempt.len() > 1)
            .filter_map(|(number, attempt)| {
                Some((
                    number,
                    self.audit.merge?(known.scheme(), &Vec::from_iter(attempt)).ok()?,
                ))
            });
        let merged: Vec<_> = merged.collect();
        let singles = numbered()
            .flat_map(|(number, attempt)| attempt.iter().map(move |reading| (number, reading)));
        let (attempts, mut readings): (_, Vec<_>) = singles
            .chain(merged.iter().map(|(number, reading)| (*number, reading)))
            .unzip();
        readings.extend(known.readings().iter().map(|&(_, reading)| reading));
        Some(Screened {
            screen: screen(known.scheme(), &readings),
            known: known
                .readings()
                .iter()
                .map(|&(_, reading)| address(reading))
                .collect(),
            attempts,
        })
    }

    /// The other subjects' attempts that pass the screen, if there is one, or a seeded sample of those.
    pub(super) fn impostors(
        &self,
        index: usize,
        target: &Target<'_, S>,
        screened: Option<&Screened<'_, S>>,
    ) -> Result<Impostors<'a, S::Reading>, AuditError> {
        let start = self.attempts.partition_point(|&(owner, _)| owner < index);
        let own = start..self.attempts.partition_point(|&(owner, _)| owner <= index);
        let rng = &mut self.seed.child("impostors", index).rng();
        let mut sample = |count: usize| {
            rand::seq::index::sample(rng, count, count.min(self.audit.max_impostors)).into_iter()
        };
        let others = self.attempts.len() - own.len();
        let other = |place: usize| {
            if place < start {
                place
            } else {
                place + own.len()
            }
        };
        let Some(Screened {
            screen,
            attempts,
            known,
        }) = screened
        else {
            let tried = sample(others)
                .map(|place| self.attempts[other(place)])
                .collect();
            return Ok(Impostors {
                tried,
                weight: 1.0,
                all: None,
                far_example: None,
                far: HashSet::new(),
            });
        };
        let passed = screen(&target.enrolment, &target.enrolled)?;
        let mut near: Vec<usize> = passed
            .iter()
            .filter_map(|&number| attempts.get(number).copied())
            .collect();
        near.retain(|attempt| !own.contains(attempt));
        near.sort_unstable();
        near.dedup();
        let tried: Vec<_> = sample(near.len())
            .map(|place| self.attempts[near[place]])
            .collect();
        let mut far_attempts = (start..start + others).map(|place| other(place % others));
        let far = known
            .iter()
            .zip(attempts.len()..)
            .filter(|(_, number)| passed.binary_search(number).is_err());
        Ok(Impostors {
            weight: near.len().max(1) as f64 / tried.len().max(1) as f64,
            all: Some((
                others as u64,
                (self.probe_count - target.probes.len()) as u64,
            )),
            far_example: far_attempts
                .find(|attempt| near.binary_search(attempt).is_err())
                .map(|attempt| &self.attempts[attempt].1[0]),
            far: far.map(|(&address, _)| address).collect(),
            tried,
        })
    }
}

use std::sync::OnceLock;

use bkg_core::{KeyElements, Subject, Template};
use bkg_metrics::KeyTable;

use crate::protocol::{Columns, Rehearsals, split};
use crate::{AuditError, Auditable, Enrolled, Member};
use bkg_corpus::Seed;

/// What an adversary knows before it sees a template: the fitted scheme, and the samples of the
/// training folds. The target is never among them.
pub struct Population<'a, S: Auditable> {
    scheme: &'a S,
    subjects: &'a [&'a Subject<S::Reading>],
    sample: Vec<&'a Subject<S::Reading>>,
    readings: Vec<(usize, &'a S::Reading)>,
    enrolment_size: usize,
    seed: Seed,
    /// One for each of the first subjects of `sample`.
    enrolled: OnceLock<Vec<Option<Enrolled<S>>>>,
    rehearsals: OnceLock<Rehearsals>,
    template_columns: OnceLock<Columns>,
}

/// Work that is quadratic in the population takes a seeded sample of this many subjects.
pub(crate) const MAX_SAMPLED_SUBJECTS: usize = 100;
/// And of at most this many readings from them.
pub(crate) const MAX_SAMPLED_READINGS: usize = 4000;
const MAX_MEMBER_BYTES: usize = 192 << 20;
const LEAST_MEMBERS: usize = 20;

impl<'a, S: Auditable> Population<'a, S> {
    pub(crate) fn new(
        scheme: &'a S,
        subjects: &'a [&'a Subject<S::Reading>],
        enrolment_size: usize,
        seed: Seed,
    ) -> Self {
        let sample = seed
            .child("subjects", 0)
            .sample(subjects, MAX_SAMPLED_SUBJECTS);
        let owned = |(owner, subject): (usize, &&'a Subject<_>)| {
            subject.genuine.iter().map(move |reading| (owner, reading))
        };
        let readings: Vec<_> = sample.iter().enumerate().flat_map(owned).collect();
        Self {
            scheme,
            subjects,
            sample,
            readings: seed
                .child("readings", 0)
                .sample(&readings, MAX_SAMPLED_READINGS),
            enrolment_size,
            seed,
            enrolled: OnceLock::new(),
            rehearsals: OnceLock::new(),
            template_columns: OnceLock::new(),
        }
    }

    /// The scheme as fitted on this population, with its second secret if it has one.
    pub fn scheme(&self) -> &'a S {
        self.scheme
    }

    /// Every training subject. Each one's genuine readings start with those that enrol.
    pub fn subjects(&self) -> &'a [&'a Subject<S::Reading>] {
        self.subjects
    }

    /// How many readings enrol.
    pub fn enrolment_size(&self) -> usize {
        self.enrolment_size
    }

    /// Genuine readings to try under every template, each with a number for its owner: all of
    /// them, or a seeded sample past 100 subjects or 4,000 readings.
    pub fn readings(&self) -> &[(usize, &'a S::Reading)] {
        &self.readings
    }

    /// The training subjects, enrolled: all who can be, or a seeded sample past 100 or past 192 MiB of templates.
    pub fn members(&self) -> impl Iterator<Item = Member<'_, S>> {
        let enrol = |(index, subject): (usize, &&Subject<_>)| {
            let rng = &mut self.seed.child("member", index).rng();
            self.scheme
                .enroll(split(subject, self.enrolment_size).0, rng)
                .ok()
        };
        let enrolled = self.enrolled.get_or_init(|| {
            let (mut all, mut most) = (Vec::new(), None);
            for enrolled in self.sample.iter().enumerate().map(enrol) {
                let len = || Some(enrolled.as_ref()?.template.to_bytes().ok()?.len().max(1));
                most = most.or_else(|| Some((MAX_MEMBER_BYTES / len()?).max(LEAST_MEMBERS)));
                all.push(enrolled);
                if most.is_some_and(|most| all.iter().flatten().count() >= most) {
                    break;
                }
            }
            all
        });
        self.sample
            .iter()
            .zip(enrolled)
            .filter_map(|(subject, enrolled)| {
                Some(Member {
                    subject,
                    enrolment: split(subject, self.enrolment_size).0,
                    enrolled: enrolled.as_ref()?,
                })
            })
    }

    /// The members, enrolled again and again.
    pub(crate) fn rehearsals(&self) -> &Rehearsals {
        self.rehearsals.get_or_init(|| {
            let members: Vec<_> = self.members().collect();
            Rehearsals::new(self.scheme, &members, self.seed.child("rehearsals", 0))
        })
    }

    pub(crate) fn template_columns(&self) -> &Columns {
        self.template_columns
            .get_or_init(|| Columns::choose(self.rehearsals(), |r| &r.template))
    }

    /// A seed for an adversary's own random choices.
    pub fn seed(&self) -> u64 {
        self.seed.child("adversary", 0).number()
    }
}

impl<S: Auditable + KeyElements> Population<'_, S> {
    /// Every training subject's own key elements, or `None` if nobody can be enrolled.
    ///
    /// # Errors
    ///
    /// If the scheme gives keys of different lengths.
    pub fn own_keys(&self) -> Result<Option<KeyTable>, AuditError> {
        let rng = &mut self.seed.child("own keys", 0).rng();
        let keys = self.subjects.iter().filter_map(|subject| {
            let (enrolment, _) = split(subject, self.enrolment_size);
            let enrolled = self.scheme.enroll(enrolment, rng).ok()?;
            self.scheme.enrolled_elements(enrolment, &enrolled).ok()
        });
        table(keys.collect())
    }

    /// The key elements that [`readings`](Self::readings) give under `template`, with the
    /// number of each row's owner, or `None` if most give none.
    ///
    /// # Errors
    ///
    /// If the scheme gives keys of different lengths.
    pub fn keys_under(
        &self,
        template: &S::Template,
    ) -> Result<Option<(KeyTable, Vec<usize>)>, AuditError> {
        let (owners, readings): (Vec<usize>, Vec<_>) = self.readings.iter().copied().unzip();
        let keys = self
            .scheme
            .elements_of_each(&readings, template)
            .into_iter()
            .zip(owners);
        let (rows, owners): (Vec<_>, _) =
            keys.filter_map(|(key, owner)| Some((key?, owner))).unzip();
        if is_checking(rows.len(), self.readings.len()) {
            return Ok(None);
        }
        Ok(table(rows)?.map(|table| (table, owners)))
    }
}

/// Whether a scheme that gave `keys` for so many strangers' `readings` is checking them. Each key
/// that it does give is then the right one, and what an attacker pays is the tries.
pub(crate) fn is_checking(keys: usize, readings: usize) -> bool {
    2 * keys < readings
}

fn table(rows: Vec<Vec<i64>>) -> Result<Option<KeyTable>, AuditError> {
    match rows.is_empty() {
        true => Ok(None),
        false => Ok(Some(KeyTable::from_rows(rows)?)),
    }
}

use std::fmt;

use bkg_core::Subject;
use bkg_corpus::CorpusSummary;
use bkg_io::{ReadError, natural};
use indexmap::{IndexMap, IndexSet};

use crate::{AuditError, Within};

/// The key that one sample gave under one template.
#[derive(Clone)]
pub struct KeyTrial {
    pub(super) template: String,
    pub(super) subject: String,
    pub(super) kind: TrialKind,
    /// `None` where key generation, or enrolment, failed.
    pub(super) key: Option<Vec<i64>>,
}

/// Whose sample a [`KeyTrial`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrialKind {
    /// None: this is the enrolled key.
    Enroll,
    /// The owner's probe.
    Genuine,
    /// Another subject's probe.
    Random,
    /// A forgery.
    Skilled,
    /// A sample that the attacker knows. With none of these, it knows the random ones.
    Population,
}

impl KeyTrial {
    /// A sample of `subject`'s gave the elements `key`, under the template of the subject `template`.
    pub fn new(
        template: impl Into<String>,
        subject: impl Into<String>,
        kind: TrialKind,
        key: Vec<i64>,
    ) -> Self {
        Self {
            key: Some(key),
            ..Self::failed(template, subject, kind)
        }
    }

    /// A sample of `subject`'s gave no key, or for [`TrialKind::Enroll`], they could not be enrolled.
    pub fn failed(
        template: impl Into<String>,
        subject: impl Into<String>,
        kind: TrialKind,
    ) -> Self {
        Self {
            template: template.into(),
            subject: subject.into(),
            kind,
            key: None,
        }
    }
}

/// The keys that each template gave for its owner's and other people's samples.
#[derive(Clone)]
pub struct KeyTrials {
    pub(super) summary: CorpusSummary,
    /// At least two, in natural order.
    pub(super) owners: IndexMap<String, Owner>,
    pub(super) not_enrolled: Vec<String>,
    /// The names behind the numbers of other people's keys.
    pub(super) subjects: IndexSet<String>,
    pub(super) name: String,
    pub(super) within: Within,
    pub(super) key_bits: Option<u32>,
}

impl fmt::Debug for KeyTrial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "KeyTrial({:?}, of {:?} under {:?})",
            self.kind, self.subject, self.template
        )
    }
}

impl fmt::Debug for KeyTrials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "KeyTrials({} templates)", self.owners.len())
    }
}

/// The rows of one template. Other people's keys come with a number for their subject.
#[derive(Clone, Default)]
pub(super) struct Owner {
    /// Empty until an enrolment gives one.
    pub(super) key: Vec<i64>,
    has_failed_enrolment: bool,
    pub(super) genuine: Vec<Tried>,
    pub(super) skilled: Vec<Tried>,
    pub(super) random: Vec<(usize, Tried)>,
    pub(super) population: Vec<(usize, Tried)>,
}

/// The key that a sample gave, if any.
pub(super) type Tried = Option<Vec<i64>>;

/// Trials as they arrive.
#[derive(Default)]
pub(super) struct Rows {
    owners: IndexMap<String, Owner>,
    subjects: IndexSet<String>,
    key_len: Option<usize>,
}

impl Rows {
    pub(super) fn add(&mut self, trial: KeyTrial) -> Result<(), &'static str> {
        let KeyTrial {
            template,
            subject,
            kind,
            key,
        } = trial;
        if let Some(key) = &key
            && (key.is_empty() || *self.key_len.get_or_insert(key.len()) != key.len())
        {
            return Err("a key has at least one element, and as many as the first");
        }
        let is_own = template == subject;
        let (owner, (subject, _)) = (
            self.owners.entry(template).or_default(),
            self.subjects.insert_full(subject),
        );
        match (kind, is_own) {
            (TrialKind::Enroll, true) => {
                let key = key.unwrap_or_default();
                if (owner.has_failed_enrolment || !owner.key.is_empty()) && owner.key != key {
                    return Err("an earlier enroll row gives this template another key");
                }
                (owner.has_failed_enrolment, owner.key) = (key.is_empty(), key);
            }
            (TrialKind::Genuine, true) => owner.genuine.push(key),
            (TrialKind::Skilled, _) => owner.skilled.push(key),
            (TrialKind::Random, false) => owner.random.push((subject, key)),
            (TrialKind::Population, false) => owner.population.push((subject, key)),
            (_, false) => return Err("in a row of this kind, the subject is the template's owner"),
            (_, true) => {
                return Err("the template's owner cannot be an impostor, or known to the attacker");
            }
        }
        Ok(())
    }
}

impl KeyTrials {
    /// A key table from `trials` that are in memory, under the name `source`.
    ///
    /// # Errors
    ///
    /// If there are under two templates, one has no enrolled key or two, keys differ in length, or a
    /// trial's kind does not fit its subject.
    pub fn new(
        source: &str,
        trials: impl IntoIterator<Item = KeyTrial>,
    ) -> Result<Self, AuditError> {
        let mut rows = Rows::default();
        for (trial, number) in trials.into_iter().zip(1u64..) {
            rows.add(trial).map_err(|cause| {
                ReadError::new(source, None, format!("trial {number}: {cause}"))
            })?;
        }
        Self::of_rows(source, rows)
    }

    pub(super) fn of_rows(
        source: &str,
        Rows {
            mut owners,
            subjects,
            ..
        }: Rows,
    ) -> Result<Self, AuditError> {
        let fault = |cause: String| Err(ReadError::new(source, None, cause).into());
        let failed = owners.extract_if(.., |_, owner| owner.has_failed_enrolment);
        let mut not_enrolled: Vec<String> = failed.map(|(id, _)| id).collect();
        not_enrolled.sort_by(|a, b| natural(a, b));
        if let Some((id, _)) = owners.iter().find(|(_, owner)| owner.key.is_empty()) {
            return fault(format!("template {id:?} has no row of kind enroll"));
        }
        if owners.len() < 2 {
            return fault(format!(
                "a key table needs the templates of at least 2 subjects, found {}",
                owners.len()
            ));
        }
        owners.sort_by(|a, _, b, _| natural(a, b));
        // Subjects are renumbered by name, so that the order of the rows changes nothing.
        let mut sorted = subjects.clone();
        sorted.sort_by(|a, b| natural(a, b));
        for (subject, _) in owners
            .values_mut()
            .flat_map(|owner| owner.random.iter_mut().chain(&mut owner.population))
        {
            *subject = sorted.get_index_of(&subjects[*subject]).unwrap_or(0);
        }
        let mut summary = CorpusSummary::of(source, &[] as &[Subject<()>], false);
        summary.subjects = owners.len() + not_enrolled.len();
        summary.genuine = owners.values().map(|owner| owner.genuine.len()).sum();
        summary.forgeries = owners.values().map(|owner| owner.skilled.len()).sum();
        Ok(Self {
            summary,
            owners,
            not_enrolled,
            subjects: sorted,
            name: "keys".into(),
            within: Within::Elements(0),
            key_bits: None,
        })
    }
}

use std::collections::HashSet;

use serde::Serialize;

use super::{Corpus, Samples, UNNAMED};
use crate::AuditError;

/// What was read, and what was left out. Every report opens with it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CorpusSummary {
    /// The path, or the name of a simulator.
    pub source: String,
    /// The number of subjects.
    pub subjects: usize,
    /// Their own samples.
    pub genuine: usize,
    /// Skilled forgeries of them.
    pub forgeries: usize,
    /// Whether the samples come from a simulator, not from people.
    pub simulated: bool,
    /// The semantic that these counts are of, if it has a name.
    pub semantic: Option<String>,
    /// The channels or columns used.
    pub columns: Vec<String>,
    /// What was not used.
    pub left_out: Vec<LeftOut>,
    /// What a reader must know about the data.
    pub notes: Vec<String>,
}

/// A file, column or subject that a corpus does not use.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LeftOut {
    /// Its name.
    pub name: String,
    /// Why.
    pub reason: String,
}

impl LeftOut {
    pub(crate) fn new(name: impl Into<String>, reason: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            reason: reason.into(),
        }
    }
}

impl CorpusSummary {
    /// Describes subjects that did not come from a [`Corpus`].
    pub fn of<T>(source: &str, subjects: &[bkg_core::Subject<T>], simulated: bool) -> Self {
        Self {
            source: source.into(),
            subjects: subjects.len(),
            genuine: subjects.iter().map(|s| s.genuine.len()).sum(),
            forgeries: subjects.iter().map(|s| s.forgeries.len()).sum(),
            simulated,
            semantic: None,
            columns: Vec::new(),
            left_out: Vec::new(),
            notes: Vec::new(),
        }
    }
}

impl Corpus {
    /// Describes all the semantics together.
    pub(crate) fn summary_of_all(&self) -> Result<CorpusSummary, AuditError> {
        let counts: Vec<_> = self.semantics.values().flat_map(Samples::counts).collect();
        let ids: HashSet<&str> = counts.iter().map(|count| count.0).collect();
        Ok(CorpusSummary {
            subjects: ids.len(),
            genuine: counts.iter().map(|count| count.1).sum(),
            forgeries: counts.iter().map(|count| count.2).sum(),
            semantic: None,
            notes: self.notes.clone(),
            ..self.summary(None)?
        })
    }

    /// Describes `semantic`, or the first one.
    pub fn summary(&self, semantic: Option<&str>) -> Result<CorpusSummary, AuditError> {
        let (name, samples) = self.semantic(semantic)?;
        let counts = samples.counts();
        let mut notes = self.notes.clone();
        if semantic.is_none() && self.semantics.len() > 1 {
            let all = self.semantics().collect::<Vec<_>>().join(", ");
            notes.push(format!("Of the semantics {all}, this takes the first."));
        }
        if matches!(samples, Samples::Pen(_)) && name == UNNAMED {
            notes.push(
                "Where people write different texts, as with signatures, the strength includes \
                 the secrecy of the text. Ballard et al. have everyone write the same one."
                    .into(),
            );
        }
        Ok(CorpusSummary {
            source: self.source.clone(),
            subjects: counts.len(),
            genuine: counts.iter().map(|count| count.1).sum(),
            forgeries: counts.iter().map(|count| count.2).sum(),
            simulated: self.simulated,
            semantic: (name != UNNAMED).then(|| name.clone()),
            columns: self.columns.clone(),
            left_out: self.left_out.clone(),
            notes,
        })
    }
}

use indexmap::IndexSet;

use super::{AuditReport, SchemeReport};

/// These have the same look in every report. Other attacks follow, in order of appearance.
const USUAL_ATTACKS: [&str; 10] = [
    "best-first",
    "impostors",
    "replay",
    "gd-population",
    "gd-template",
    "forgery-search",
    "picture-forgery",
    "common-keys",
    "small-keys",
    "oracle-search",
];

/// Numbers a colour and marker for each attack and each scheme, for all the plots of a document.
pub(crate) struct Looks<'a> {
    attacks: IndexSet<&'a str>,
    /// Those that are not built in.
    schemes: IndexSet<&'a str>,
    built_in: Vec<usize>,
}

impl<'a> Looks<'a> {
    pub(super) fn of(reports: &'a [AuditReport]) -> Self {
        let schemes = || reports.iter().flat_map(|report| &report.schemes);
        let attacks = schemes().flat_map(|scheme| scheme.attacks.keys().map(String::as_str));
        Self {
            attacks: USUAL_ATTACKS.into_iter().chain(attacks).collect(),
            schemes: schemes()
                .filter(|s| s.look.is_none())
                .map(|s| s.name.as_str())
                .collect(),
            built_in: schemes().filter_map(|scheme| scheme.look).collect(),
        }
    }

    /// An attack's look in a report that is no audit.
    pub(crate) fn usual(attack: &str) -> usize {
        Looks::of(&[]).attack(attack)
    }

    pub(super) fn attack(&self, name: &str) -> usize {
        self.attacks.get_index_of(name).unwrap_or(0)
    }

    pub(super) fn scheme(&self, scheme: &SchemeReport) -> usize {
        let mut free = (0..).filter(|look| !self.built_in.contains(look));
        let own = || free.nth(self.schemes.get_index_of(scheme.name.as_str())?);
        scheme.look.or_else(own).unwrap_or(0)
    }
}

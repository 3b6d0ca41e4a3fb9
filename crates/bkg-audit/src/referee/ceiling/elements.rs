//! The ceiling where no reading can be made up: an impostor's distance is then how many key elements are wrong.

use std::collections::HashSet;

use bkg_metrics::NearMisses;

use super::LEAST_SUBJECTS;
use crate::protocol::{distance, is_checking};
use crate::referee::run::Run;
use crate::referee::target::Target;
use crate::{AuditError, Auditable};

/// The names of an owner and an impostor, and how many of the impostor's elements are wrong, if it got any.
pub(in crate::referee) type Attempt<'a> = ([&'a String; 2], Option<usize>);

impl<S: Auditable> Run<'_, S> {
    pub(super) fn ceiling_by_elements(
        &self,
        owners: &[(usize, Target<'_, S>)],
    ) -> Result<Option<NearMisses>, AuditError> {
        let (mut attempts, mut len, mut slack) = (Vec::new(), 0, 0);
        for (owner, target) in owners {
            self.stage.check()?;
            let Some((key, elements)) = target
                .referee(self)?
                .elements
                .zip(self.audit.elements_of_each)
            else {
                return Ok(None);
            };
            let (impostors, probes): (Vec<_>, Vec<_>) =
                self.strangers(*owner, 1).into_iter().unzip();
            let keys = elements(target.scheme, &probes, &target.enrolled.template);
            attempts.extend(impostors.into_iter().zip(keys).map(|(impostor, own)| {
                let ids = [*owner, impostor].map(|index| &self.subjects[index].id);
                (ids, own.map(|own| distance(&own, &key)))
            }));
            (len, slack) = (key.len().max(len), target.slack.max(slack));
        }
        Ok(by_elements(&attempts, len, slack))
    }
}

/// For keys of `len` elements, of which `slack` may be wrong.
pub(in crate::referee) fn by_elements(
    attempts: &[Attempt<'_>],
    len: usize,
    slack: usize,
) -> Option<NearMisses> {
    let mut keyed: Vec<_> = attempts
        .iter()
        .filter_map(|&(ids, wrong)| Some((wrong?, ids)))
        .collect();
    keyed.sort_unstable();
    let pairs: HashSet<_> = keyed
        .iter()
        .map(|&(_, [a, b])| (a.min(b), a.max(b)))
        .collect();
    if is_checking(keyed.len(), attempts.len())
        || pairs.len() < LEAST_SUBJECTS * (LEAST_SUBJECTS - 1) / 2
    {
        return None;
    }
    let distances: Vec<usize> = keyed.iter().map(|own| own.0).collect();
    let mut near_misses = NearMisses::of_keys(&distances, len, slack, pairs.len())?;
    near_misses.nearest_pairs = NearMisses::named(keyed.iter().map(|own| own.1));
    Some(near_misses)
}

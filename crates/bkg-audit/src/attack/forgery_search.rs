use std::sync::Arc;

use bkg_core::KeyElements;
use bkg_metrics::{GuessOrder, IndependentModel, KeyTable, MetricsError, Rank};

use super::in_turn::InTurn;
use super::{Adversary, Attack, Forger, Guesses, Practice, inapplicable};
use crate::{AuditError, Auditable, Population};

/// Searches outwards from each forgery in turn (Ballard et al., Section 4).
///
/// It learns on the population how far each key element lies from a forgery's. Every other guess
/// goes to a search from the forgeries' element-wise median, which is usually nearer than any one.
pub struct ForgerySearch<F>(pub F);

impl<S: Auditable + KeyElements, F: Forger<S>> Adversary<S> for ForgerySearch<F> {
    fn name(&self) -> &'static str {
        F::NAME
    }

    fn uses_forgeries(&self) -> bool {
        !F::USES_PICTURE
    }

    fn uses_picture(&self) -> bool {
        F::USES_PICTURE
    }

    fn prepare<'a>(
        &'a self,
        population: &'a Population<'a, S>,
    ) -> Result<Attack<'a, S>, AuditError> {
        let Practice {
            forged: practice,
            forge,
        } = match self.0.practise(population) {
            Ok(practice) => practice,
            Err(reason) => return Ok(inapplicable(reason)),
        };
        let scheme = population.scheme();
        let forged = move |forgeries: &[S::Reading], template: &S::Template| -> Vec<Vec<i64>> {
            let elements = |forgery| scheme.elements(forgery, template).ok();
            forgeries.iter().filter_map(elements).collect()
        };
        let practice = practice.iter().filter_map(|(member, forgeries)| {
            let own = scheme
                .enrolled_elements(member.enrolment, member.enrolled)
                .ok()?;
            Some((own, forged(forgeries, &member.enrolled.template)))
        });
        let practice: Vec<_> = practice.collect();
        let Some(misses) =
            Misses::learn(practice.iter().map(|(own, forged)| (&own[..], &forged[..])))?
        else {
            return Ok(inapplicable(
                "no forgery of a training subject gives any key elements",
            ));
        };
        Ok(Box::new(move |clues| {
            Ok(
                match misses.search(forged(&forge(&clues), clues.template)) {
                    Some(order) => Guesses::Elements(Arc::new(order)),
                    None => Guesses::Inapplicable("no forgery gives any key elements".into()),
                },
            )
        }))
    }
}

/// How far a key lies from one forgery's elements, and from the median of all its forgeries'.
pub(crate) struct Misses {
    from_single: Arc<IndependentModel>,
    from_median: Arc<IndependentModel>,
}

impl Misses {
    /// Learns from each subject's key and forged keys. `None` if nobody has a forgery.
    pub(crate) fn learn<'a>(
        subjects: impl Iterator<Item = (&'a [i64], &'a [Vec<i64>])>,
    ) -> Result<Option<Self>, MetricsError> {
        let (mut single_misses, mut median_misses) = (Vec::new(), Vec::new());
        for (own, forged) in subjects {
            single_misses.extend(forged.iter().map(|key| difference(own, key)));
            median_misses.extend(median(forged).map(|median| difference(own, &median)));
        }
        if median_misses.is_empty() {
            return Ok(None);
        }
        let fit = |misses| IndependentModel::fit(&KeyTable::from_rows(misses)?).map(Arc::new);
        Ok(Some(Self {
            from_single: fit(single_misses)?,
            from_median: fit(median_misses)?,
        }))
    }

    /// The search around a target's `forged` keys, if there are any.
    pub(crate) fn search(&self, mut forged: Vec<Vec<i64>>) -> Option<InTurn<'static>> {
        let median = median(&forged)?;
        // Typical forgeries first, and none twice.
        forged.sort_by_cached_key(|key| {
            (
                key.iter().zip(&median).filter(|(a, b)| a != b).count(),
                key.clone(),
            )
        });
        forged.dedup();
        let singles = forged
            .into_iter()
            .map(|key| Around::boxed(key, &self.from_single));
        Some(InTurn(vec![
            Around::boxed(median, &self.from_median),
            Box::new(InTurn(singles.collect())),
        ]))
    }
}

/// Guesses `origin` plus each miss, most likely miss first.
struct Around {
    origin: Vec<i64>,
    misses: Arc<IndependentModel>,
}

impl Around {
    fn boxed(origin: Vec<i64>, misses: &Arc<IndependentModel>) -> Box<dyn GuessOrder> {
        let misses = Arc::clone(misses);
        Box::new(Self { origin, misses })
    }
}

impl GuessOrder for Around {
    fn name(&self) -> &'static str {
        self.misses.name()
    }

    fn estimate_rank(&self, key: &[i64]) -> Result<Rank, MetricsError> {
        self.misses.estimate_rank(&difference(key, &self.origin))
    }

    fn guesses(&self) -> Box<dyn Iterator<Item = Vec<i64>> + '_> {
        Box::new(self.misses.guesses().map(|mut guess| {
            for (element, origin) in guess.iter_mut().zip(&self.origin) {
                *element = element.wrapping_add(*origin);
            }
            guess
        }))
    }
}

fn difference(key: &[i64], origin: &[i64]) -> Vec<i64> {
    key.iter()
        .zip(origin)
        .map(|(a, b)| a.wrapping_sub(*b))
        .collect()
}

fn median(keys: &[Vec<i64>]) -> Option<Vec<i64>> {
    let column_median = |index| {
        let mut column: Vec<i64> = keys.iter().map(|key| key[index]).collect();
        *column.select_nth_unstable(keys.len() / 2).1
    };
    Some(
        (0..keys.iter().map(Vec::len).min()?)
            .map(column_median)
            .collect(),
    )
}

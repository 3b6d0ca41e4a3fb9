use bkg_metrics::{Linkability, Rate};
use serde::Serialize;

use crate::attack::privacy::{LossKind, Pairings};
use crate::{AuditError, Privacy};
use bkg_metrics::mean;

/// How a privacy attack that needs no search fared.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct PrivacyResult {
    /// What it attacks.
    pub requirement: Privacy,
    /// How much more often its answer fits the owner than another subject of the fold, rather
    /// than the reverse: 0 is chance, and 1 is always.
    pub effect: Option<f64>,
    /// Among 9,999 shuffles within folds, after Holm's correction. `None` for a small corpus.
    pub p_value: Option<f64>,
    /// Whether the p-value is under 0.01.
    pub succeeded: bool,
    /// The subjects whom its answer fits better than it fits anyone else in their fold.
    pub singled_out: Option<Rate>,
    /// The share that blind guessing would single out.
    pub chance: Option<f64>,
    /// For an estimate, the subjects for whom it is exact.
    pub exact: Option<Rate>,
    /// For an estimate, its cosine with the truth, each less its mean over the fold: 0 is no relation, and 1 a copy.
    pub cosine: Option<f64>,
    /// For linking, the linkability D_sys of Gomez-Barrero et al., from 0 to 1.
    pub d_sys: Option<f64>,
    /// D_sys with shuffled labels, which shows how far a small sample biases it upwards.
    pub shuffled_d_sys: Option<f64>,
    /// For linking, the maximal linkability of Shahreza et al., from 0 to 1.
    pub maximal_linkability: Option<f64>,
    /// The same with shuffled labels.
    pub shuffled_maximal_linkability: Option<f64>,
    /// For linking that can give proof, the pairs with one owner that it links.
    pub mated_linked: Option<Rate>,
    /// The pairs within a fold with two owners that it links.
    pub non_mated_linked: Option<Rate>,
}

impl PrivacyResult {
    const SIGNIFICANCE: f64 = 0.01;

    pub(crate) fn new(
        requirement: Privacy,
        folds: &[Pairings],
        p_value: Option<f64>,
        seed: u64,
    ) -> Result<Self, AuditError> {
        let rows = folds
            .iter()
            .map(|fold| &fold.losses)
            .filter(|fold| fold.len() > 1);
        let rows: Vec<_> = rows.flat_map(|fold| fold.iter().enumerate()).collect();
        // Per subject: wins minus defeats against the others, as a share of the comparisons.
        let leads = rows.iter().map(|&(own, row)| {
            let lead = |&other: &f64| f64::from(row[own] < other) - f64::from(row[own] > other);
            row.iter().map(lead).sum::<f64>() / (row.len() - 1) as f64
        });
        let compared = !rows.is_empty();
        let mut result = Self {
            requirement,
            effect: compared.then(|| mean(leads.clone())),
            p_value,
            succeeded: p_value.is_some_and(|p| p < Self::SIGNIFICANCE),
            singled_out: share(leads.map(|lead| lead == 1.0)),
            chance: compared.then(|| mean(rows.iter().map(|(_, row)| 1.0 / row.len() as f64))),
            exact: None,
            cosine: None,
            maximal_linkability: None,
            shuffled_maximal_linkability: None,
            d_sys: None,
            shuffled_d_sys: None,
            mated_linked: None,
            non_mated_linked: None,
        };
        let scores = |mated: bool| -> Vec<f64> {
            let rows = folds.iter().flat_map(|fold| fold.losses.iter().enumerate());
            let cells = rows.flat_map(|(own, row)| {
                row.iter()
                    .enumerate()
                    .map(move |(j, loss)| (j == own, loss))
            });
            cells
                .filter(|cell| cell.0 == mated)
                .map(|(_, loss)| -loss)
                .collect()
        };
        match folds.first().map(|fold| fold.kind) {
            Some(LossKind::Error(_)) => {
                let sum = |number: usize| -> f64 {
                    let of_fold = |fold: &Pairings| match fold.kind {
                        LossKind::Error(sums) => sums[number],
                        _ => 0.0,
                    };
                    folds.iter().map(of_fold).sum()
                };
                result.cosine =
                    Some(sum(0) / (sum(1) * sum(2)).sqrt()).filter(|cosine| cosine.is_finite());
                result.exact = share(scores(true).into_iter().map(|score| score == 0.0))
            }
            Some(LossKind::Link(proof)) if compared => {
                let linkability = Linkability::measure(&scores(true), &scores(false), seed)?;
                result.d_sys = Some(linkability.d_sys);
                result.shuffled_d_sys = Some(linkability.shuffled_d_sys);
                result.maximal_linkability = Some(linkability.maximal_linkability);
                result.shuffled_maximal_linkability =
                    Some(linkability.shuffled_maximal_linkability);
                let linked = |mated| {
                    proof.and_then(|proof| {
                        share(scores(mated).into_iter().map(|score| score >= proof))
                    })
                };
                (result.mated_linked, result.non_mated_linked) = (linked(true), linked(false));
            }
            _ => {}
        }
        Ok(result)
    }
}

/// How many of `outcomes` hold, if there are any.
fn share(outcomes: impl Iterator<Item = bool>) -> Option<Rate> {
    let (count, trials) = outcomes.fold((0, 0), |(count, trials), holds| {
        (count + u64::from(holds), trials + 1)
    });
    Rate::new(count, trials).ok()
}

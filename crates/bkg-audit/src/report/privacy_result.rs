use bkg_metrics::Rate;
use serde::Serialize;

use crate::privacy::Losses;
use crate::statistics::mean;
use crate::{AuditError, Privacy};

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
}

impl PrivacyResult {
    const SIGNIFICANCE: f64 = 0.01;

    pub(crate) fn new(
        requirement: Privacy,
        folds: &[Losses],
        p_value: Option<f64>,
    ) -> Result<Self, AuditError> {
        let rows = folds.iter().filter(|fold| fold.len() > 1);
        let rows: Vec<_> = rows.flat_map(|fold| fold.iter().enumerate()).collect();
        // Per subject: wins minus defeats against the others, as a share of the comparisons.
        let leads = rows.iter().map(|&(own, row)| {
            let lead = |&other: &f64| f64::from(row[own] < other) - f64::from(row[own] > other);
            row.iter().map(lead).sum::<f64>() / (row.len() - 1) as f64
        });
        let singled_out = leads.clone().filter(|&lead| lead == 1.0).count();
        let compared = !rows.is_empty();
        let singled_out = compared.then(|| Rate::new(singled_out as u64, rows.len() as u64));
        Ok(Self {
            requirement,
            effect: compared.then(|| mean(leads)),
            p_value,
            succeeded: p_value.is_some_and(|p| p < Self::SIGNIFICANCE),
            singled_out: singled_out.transpose()?,
            chance: compared.then(|| mean(rows.iter().map(|(_, row)| 1.0 / row.len() as f64))),
        })
    }
}

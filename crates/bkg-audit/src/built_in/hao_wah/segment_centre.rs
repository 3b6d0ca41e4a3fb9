use bkg_schemes::published::HaoWah;

use super::segments::{guess_segments, measure};
use crate::built_in::statistics::shrunk_covariance;
use crate::{Attack, AuditError, Population, inapplicable};
use bkg_metrics::column_means;

const SHRINKAGE: f64 = 0.1;

/// The owner's mean is the centre of some segment: ranks the centres under a joint Gaussian of
/// the population. It uses no shape.
pub(super) fn segment_centre<'a>(
    known: &'a Population<'a, HaoWah>,
) -> Result<Attack<'a, HaoWah>, AuditError> {
    // Single samples, since there are fewer subjects than features.
    let samples = known
        .members()
        .map(|member| measure(known.scheme(), &member.subject.genuine));
    let rows: Vec<_> = samples.flatten().collect();
    if rows.is_empty() {
        return Ok(inapplicable("no training subject can be enrolled"));
    }
    let (mean, covariance) = (column_means(&rows), shrunk_covariance(&rows, SHRINKAGE));
    Ok(Box::new(move |clues| {
        guess_segments(clues.template.partitions(), &mean, &covariance, 0.0)
    }))
}

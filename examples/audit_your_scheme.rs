//! Audits a scheme of your own: one that shifts each feature to the middle of a cell.

use bkg_audit::{Audit, AuditReport, Protocol, Simulation, quiet, simulate_pen};
use bkg_core::{Cause, FeatureVector, FitError, Quantiser, Subject, Tolerance};
use bkg_features::FeatureSet;

/// The template is each feature's shift, and the key is each feature's cell.
type Centring = Quantiser<FeatureVector, Vec<f64>>;

/// Cells are `factor` times as wide as the mean change between a subject's first two readings.
fn fit(people: &[&Subject<FeatureVector>], factor: f64) -> Result<Centring, FitError> {
    let change = |own: &[FeatureVector], i: usize| (own[0].values()[i] - own[1].values()[i]).abs();
    let mean = |i| people.iter().map(|s| change(&s.genuine, i)).sum::<f64>() / people.len() as f64;
    let features = 0..people[0].genuine[0].values().len();
    let widths: Vec<f64> = features.map(|i| (factor * mean(i)).max(1.0)).collect();
    let in_cells = move |reading: &FeatureVector| -> Vec<f64> {
        reading
            .values()
            .iter()
            .zip(&widths)
            .map(|(v, w)| v / w)
            .collect()
    };
    let for_enrolment = in_cells.clone();
    Ok(Quantiser::new(
        move |readings, _rng| {
            for_enrolment(&readings[0])
                .iter()
                .map(|x| x - x.round())
                .collect()
        },
        move |reading, shifts: &Vec<f64>| {
            let pairs = in_cells(reading).into_iter().zip(shifts);
            pairs.map(|(x, shift)| (x - shift).round() as i64).collect()
        },
    ))
}

fn main() -> Result<(), Cause> {
    let corpus = simulate_pen(Simulation::default())?;
    let subjects = corpus
        .samples(None)?
        .feature_vectors(FeatureSet::Vielhauer69)?;
    let protocol = Protocol {
        target_frr: Some(0.2),
        ..Protocol::default()
    };
    let tolerance = Tolerance::Range {
        default: 8.0,
        min: 1.0,
        max: 100.0,
    };
    let audit = Audit::fitting("centring", tolerance, fit).guessing_elements();
    let report = audit.run(&subjects, &protocol, &quiet)?;
    let report = AuditReport::new(corpus.summary(None)?, protocol, vec![report]);
    print!("{}", report.document());
    Ok(())
}

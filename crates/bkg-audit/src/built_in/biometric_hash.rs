//! The biometric hash, and what its interval matrix gives away.

use bkg_core::templates::{Interval, IntervalMatrix};
use bkg_features::FeatureSet;
use bkg_schemes::published::{BiometricHash, BiometricHashSettings, FeatureTolerance};

use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::built_in::tracing::{Pictures, Tracer};
use crate::{
    Audit, AuditError, BestFirst, Exposed, ForgerySearch, Inference, Population, Privacy,
    SchemeReport, Standardiser,
};
use bkg_metrics::{column_means, mean};

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "biometric-hash",
    takes: FEATURE_VECTORS,
    audit,
};

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let (set, subjects) = job.bare_readings(FeatureSet::Vielhauer69)?;
    // Guessing from strangers' keys under the template is Ballard et al.'s attack on this very scheme.
    let mut audit = Audit::fitted(SCHEME.name, BiometricHashSettings)
        .guessing_elements()
        .adversary(BestFirst);
    if let Some(pictures) = Pictures::of(job, job.protocol.enrolment_size(&subjects, None)) {
        let features = set.into();
        audit = audit
            .showing_pictures(pictures.all())
            .adversary(ForgerySearch(Tracer { pictures, features }));
    }
    let audit = audit
        .unhashed()
        .honest_work(|_, _| 1.0)
        .privacy_attack(Privacy::Weak.attack("feature-spread", spread))
        .privacy_attack(Privacy::Weak.attack("feature-position", position))
        .privacy_attack(Privacy::Strong.attack("key-interval", position))
        .privacy_attack(Privacy::Weak.attack("width-linking", width_linking));
    job.run(&audit, &subjects)
}

type Known<'a> = &'a Population<'a, BiometricHash>;

/// Reads each feature's range over the enrolment samples off its interval's width.
fn spread<'a>(known: Known<'a>) -> Inference<'a, BiometricHash> {
    let scheme = known.scheme();
    Inference::Estimate {
        // Δ ≈ (hi − lo + 1) · (1 + 2 · TV · TF)
        estimate: Box::new(move |exposed| {
            let padding = scheme
                .features()
                .iter()
                .map(|f| f.tolerance * scheme.tolerance_factor());
            let widths = log_widths(exposed.template).zip(padding);
            widths
                .map(|(width, padding)| width - (2.0 * padding).ln_1p())
                .collect()
        }),
        truth: Box::new(move |readings| {
            let log_range = |(index, feature): (usize, &FeatureTolerance)| {
                let steps = || {
                    readings
                        .iter()
                        .map(|r| r.values()[index] / feature.resolution)
                };
                (steps().fold(f64::MIN, f64::max) - steps().fold(f64::MAX, f64::min)).ln_1p()
            };
            scheme
                .features()
                .iter()
                .enumerate()
                .map(log_range)
                .collect()
        }),
    }
}

/// Estimates the subject's mean reading, which lies near the middle of some cell. The key says
/// which; without it, cells are weighed by how typical their middles are.
fn position<'a>(known: Known<'a>) -> Inference<'a, BiometricHash> {
    let readings: Vec<_> = known.readings().iter().map(|(_, r)| r.values()).collect();
    let for_estimate = Standardiser::fit(&readings);
    let for_truth = for_estimate.clone();
    Inference::Estimate {
        estimate: Box::new(move |exposed| {
            let position = |(index, &interval): (usize, &Interval)| match exposed.key {
                Some(key) => for_estimate.score(index, interval.centre(key.expose_secret()[index])),
                None => typical_centre(&for_estimate, index, interval),
            };
            exposed
                .template
                .intervals()
                .iter()
                .enumerate()
                .map(position)
                .collect()
        }),
        truth: Box::new(move |readings| for_truth.scores(&column_means(readings))),
    }
}

/// The posterior mean z-score over the nearby cells' middles, under a normal population.
fn typical_centre(population: &Standardiser, index: usize, interval: Interval) -> f64 {
    let typical = interval.cell((population.mean(index) / interval.resolution()) as i64);
    let cells = (-16..=16).map(|step| typical.saturating_add(step));
    let scores = cells.map(|cell| population.score(index, interval.centre(cell)));
    let weight = |score: f64| (-0.5 * score * score).exp();
    let total: f64 = scores.clone().map(weight).sum();
    scores.map(|score| score * weight(score)).sum::<f64>() / total.max(f64::MIN_POSITIVE)
}

/// Links two enrolments by their interval widths: a steady feature stays steady.
fn width_linking<'a>(_: Known<'a>) -> Inference<'a, BiometricHash> {
    Inference::link(|a: &Exposed<'_, BiometricHash>, b| {
        let pairs = log_widths(a.template).zip(log_widths(b.template));
        -mean(pairs.map(|(a, b)| (a - b).abs()))
    })
}

fn log_widths(matrix: &IntervalMatrix) -> impl Iterator<Item = f64> {
    matrix
        .intervals()
        .iter()
        .map(|interval| (interval.width() as f64).ln())
}

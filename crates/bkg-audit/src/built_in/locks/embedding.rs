//! The sample lock's audit on embeddings.

use bkg_core::{FeatureVector, Subject};
use bkg_schemes::analysis::{Planes, SignGuessing};
use bkg_schemes::{EmbeddingLock, EmbeddingSettings, Guarded};

use super::setup::{Setup, explain, xor_linking};
use crate::built_in::scheme::Job;
use crate::{
    AuditError, Enrolled, Population, Prediction, Predictor, Pricer, Privacy, Profile,
    RefereePricing, SchemeReport,
};

type Locked = Guarded<EmbeddingLock>;

pub(super) fn audit(
    job: &Job<'_>,
    subjects: &[Subject<FeatureVector>],
) -> Result<Vec<SchemeReport>, AuditError> {
    let size = job.protocol.enrolment_size(subjects, None);
    let settings = EmbeddingSettings {
        source: String::new(),
        enrolment_samples: size,
        probes: job.protocol.probes,
        max_budget: job
            .max_budget
            .unwrap_or(EmbeddingSettings::default().max_budget),
    };
    let given = job.profile.and_then(Profile::downcast).cloned();
    let Setup {
        audit, unchecked, ..
    } = Setup::new(settings, given, subjects, size, job)?;
    let mut audit = audit
        .predicting(by_cost)
        .claiming(|_, template| template.profile().subset.into())
        .key_space(|_, template| template.profile().subset.into())
        .privacy_attack(Privacy::Weak.attack("xor-linking", xor_linking));
    if unchecked.is_none() {
        audit = audit.priced_by_referee(Guessing);
    }
    let mut reports = job.run(&audit, subjects)?;
    reports
        .iter_mut()
        .for_each(|report| explain(report, job, unchecked.as_deref()));
    Ok(reports)
}

fn by_cost<'a>(
    _: &'a Locked,
    readings: &'a [FeatureVector],
    enrolled: &'a Enrolled<Locked>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let (planes, stop) = (
        Planes::of(&enrolled.template),
        enrolled.template.profile().stop_cost,
    );
    let prediction = move |cost: u16| Prediction {
        accepted: cost <= stop,
        closeness: -f64::from(cost.abs_diff(stop)),
    };
    Ok(Box::new(move |probes| {
        Ok(planes
            .costs_to_open(readings, probes)?
            .into_iter()
            .map(prediction)
            .collect())
    }))
}

/// Guesses (locker, signs) pairs under a model of how the population is spread.
struct Guessing;

impl RefereePricing<Locked> for Guessing {
    fn name(&self) -> &'static str {
        "subset-guessing"
    }

    fn prepare<'a>(
        &self,
        known: &'a Population<'a, Locked>,
    ) -> Result<Pricer<'a, Locked>, AuditError> {
        let readings = Vec::from_iter(
            known
                .subjects()
                .iter()
                .map(|own| own.genuine.iter().collect()),
        );
        let attacker = SignGuessing::fit(known.scheme().lock().profile(), &readings)?;
        Ok(Box::new(move |template, readings| {
            Ok(attacker.rank_bits(template, readings)?)
        }))
    }
}

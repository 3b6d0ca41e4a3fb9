//! The sample lock's audit on embeddings, and on codes that turn.

use bkg_core::Subject;
use bkg_schemes::analysis::{Fit, Planes, SignGuessing};
use bkg_schemes::{Guarded, SignLock, SignSettings};

use super::setup::{Setup, explain, xor_linking};
use crate::built_in::scheme::Job;
use crate::{
    AuditError, Enrolled, Numeric, Population, Prediction, Predictor, Pricer, Privacy, Profile,
    RefereePricing, SchemeReport,
};

type Locked<R> = Guarded<SignLock<R>>;

pub(super) fn audit<R: Fit + Numeric>(
    job: &Job<'_>,
    subjects: &[Subject<R>],
    turning: R::Turning,
) -> Result<Vec<SchemeReport>, AuditError> {
    let usual = SignSettings::<R>::default();
    let size = job
        .protocol
        .enrolment_size(subjects, R::IS_FILTERED.then_some(usual.enrolment_samples));
    let settings = SignSettings {
        enrolment_samples: size,
        probes: job.protocol.probes,
        max_budget: job.max_budget.unwrap_or(usual.max_budget),
        max_template_bytes: job.max_template_bytes.unwrap_or(usual.max_template_bytes),
        turning,
        ..usual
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

fn by_cost<'a, R: Fit + Numeric>(
    _: &'a Locked<R>,
    readings: &'a [R],
    enrolled: &'a Enrolled<Locked<R>>,
) -> Result<Predictor<'a, R>, AuditError> {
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

impl<R: Fit + Numeric> RefereePricing<Locked<R>> for Guessing {
    fn name(&self) -> &'static str {
        "subset-guessing"
    }

    fn prepare<'a>(
        &self,
        known: &'a Population<'a, Locked<R>>,
    ) -> Result<Pricer<'a, Locked<R>>, AuditError> {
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

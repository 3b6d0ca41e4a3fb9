//! The grid lock's audit.

use bkg_core::KeyElements;
use bkg_features::{FeatureSet, Takes, Views};
use bkg_schemes::analysis::{Grids, Sieve};
use bkg_schemes::{GridLock, GridSettings, Guarded};

use super::cell_search::{BestFirst, ForgerySearch, Origin};
use super::setup::{Setup, explain};
use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::built_in::tracing::{Pictures, Tracer};
use crate::{AuditError, Enrolled, Prediction, Predictor, Profile, SchemeReport, Screen, Skilled};

pub(in crate::built_in) const GRID_LOCK: BuiltIn = BuiltIn {
    name: "grid-lock",
    takes: FEATURE_VECTORS,
    audit,
};

type Locked = Guarded<GridLock>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let given = job.profile.and_then(Profile::downcast::<GridLock>);
    let features = match given.and(job.profile).map(Profile::takes) {
        Some(Takes::Pen(own)) => own,
        _ => job.set.unwrap_or(FeatureSet::Motion).into(),
    };
    let subjects = job.samples.measured(|pen| features.reading(pen))?;
    let usual = job.protocol.enrolment_size(&subjects, None);
    let size = job
        .protocol
        .enroll
        .unwrap_or(usual.max(GridLock::MIN_READINGS));
    let settings = GridSettings {
        source: String::new(),
        enrolment_samples: size,
        probes: job.protocol.probes,
        max_budget: job.max_budget.unwrap_or(GridSettings::default().max_budget),
    };
    let Setup {
        audit, unchecked, ..
    } = Setup::new(settings, given.cloned(), &subjects, size, job)?;
    let mut audit = audit
        .scoring_elements()
        .predicting(by_cost)
        .screening(sieved);
    if unchecked.is_none() {
        let origin = given.map_or(Origin::FittedOnPopulation, |_| Origin::Elsewhere);
        audit = audit
            .adversary(BestFirst(origin))
            .adversary(ForgerySearch(Skilled, origin));
        if let Some(pictures) = Pictures::of(job, size) {
            audit = audit
                .showing_pictures(pictures.all())
                .adversary(ForgerySearch(Tracer { pictures, features }, origin));
        }
    }
    let mut reports = job.run(&audit, &subjects)?;
    for report in &mut reports {
        explain(report, job, unchecked.as_deref());
    }
    Ok(reports)
}

fn sieved<'a>(lock: &'a Locked, readings: &[&Views]) -> Screen<'a, Locked> {
    let sieve = Sieve::new(lock.lock().profile(), readings);
    Box::new(move |enrolment, enrolled| {
        let cells = lock.enrolled_elements(enrolment, enrolled)?;
        Ok(sieve.near(&Grids::of(&enrolled.template), &cells))
    })
}

/// A probe opens the lock exactly when its search gets as far as the cheapest enrolled cell.
fn by_cost<'a>(
    lock: &'a Locked,
    readings: &'a [Views],
    enrolled: &'a Enrolled<Locked>,
) -> Result<Predictor<'a, Views>, AuditError> {
    let cells = lock.enrolled_elements(readings, enrolled)?;
    let grids = Grids::of(&enrolled.template);
    let predict = move |probe: &&Views| {
        let needed = grids.cost_needed(probe, &cells).unwrap_or(f64::INFINITY);
        Prediction {
            accepted: needed <= 1.0,
            closeness: -needed.ln().abs(),
        }
    };
    Ok(Box::new(move |probes| {
        Ok(probes.iter().map(&predict).collect())
    }))
}

//! The grid lock's audit.

use bkg_core::{FeatureVector, KeyElements, Subject};
use bkg_features::{Channels, FeatureSet};
use bkg_schemes::analysis::{Grids, Sieve};
use bkg_schemes::{GridLock, GridSettings, Guarded};

use super::cell_search::{BestFirst, ForgerySearch, Origin};
use super::{Setup, explain};
use crate::attack::Skilled;
use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::built_in::tracing::{Pictures, Tracer};
use crate::referee::Screen;
use crate::{AuditError, Enrolled, Prediction, Predictor, Profile, Protocol, SchemeReport};

pub(in crate::built_in) const GRID_LOCK: BuiltIn = BuiltIn {
    name: "grid-lock",
    takes: FEATURE_VECTORS,
    audit,
};

type Locked = Guarded<GridLock>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let given = match job.profile {
        Some(Profile::Grid(profile)) => Some(profile),
        _ => None,
    };
    let own_set = given.and_then(|profile| FeatureSet::of_tag(&profile.parameters().set));
    let features = own_set.unwrap_or((job.set.unwrap_or(FeatureSet::Motion), Channels::ALL));
    let subjects = job.samples.feature_vectors_with(features.0, features.1)?;
    let size = enrolment_size(job.protocol, &subjects);
    let settings = GridSettings {
        source: String::new(),
        enrolment_samples: size,
        probes: job.protocol.probes,
        max_budget: job.max_budget.unwrap_or(GridSettings::default().max_budget),
    };
    let lock = given.cloned().map(GridLock::new);
    let Setup {
        audit, unchecked, ..
    } = Setup::new(settings, lock, &subjects, size, job)?;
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
        let budget_bits = report.honest_work_bits.unwrap_or(0.0);
        explain(report, job, unchecked.as_deref(), budget_bits);
    }
    Ok(reports)
}

/// The usual number, but the grid lock takes no fewer than three.
pub(in crate::built_in) fn enrolment_size<R>(
    protocol: &Protocol,
    subjects: &[Subject<R>],
) -> usize {
    let usual = protocol.enrolment_size(subjects, None);
    protocol.enroll.unwrap_or(usual.max(GridLock::MIN_READINGS))
}

fn sieved<'a>(lock: &'a Locked, readings: &[&FeatureVector]) -> Screen<'a, Locked> {
    let sieve = Sieve::new(lock.lock().profile(), readings);
    Box::new(move |enrolment, enrolled| {
        let cells = lock.enrolled_elements(enrolment, enrolled)?;
        Ok(sieve.near(&Grids::of(&enrolled.template), &cells))
    })
}

/// A probe opens the lock exactly when its search gets as far as the cheapest enrolled cell.
fn by_cost<'a>(
    lock: &'a Locked,
    readings: &'a [FeatureVector],
    enrolled: &'a Enrolled<Locked>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let (cells, grids) = (
        lock.enrolled_elements(readings, enrolled)?,
        Grids::of(&enrolled.template),
    );
    let predict = move |probe: &&FeatureVector| {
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

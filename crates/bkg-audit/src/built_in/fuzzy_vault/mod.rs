//! The fuzzy vault, and what its template gives away.

mod likeliest_elements;

use std::slice::from_ref;

use bkg_core::templates::Vault;
use bkg_core::{FeatureVector, Tolerance};
use bkg_features::FeatureSet;
use bkg_metrics::near_key_bits;
use bkg_schemes::published::FuzzyVault;
use statrs::function::factorial::ln_binomial;

use self::likeliest_elements::LikeliestElements;
use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::{
    Audit, AuditError, Enrolled, Inference, Population, Prediction, Predictor, Pricer, Privacy,
    RefereePricing, SchemeReport,
};

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "fuzzy-vault",
    takes: FEATURE_VECTORS,
    audit,
};

type Known<'a> = &'a Population<'a, FuzzyVault>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let (_, subjects) = job.bare_readings(FeatureSet::Motion)?;
    // The usual set has half of the elements, and no key can be longer than its set.
    let longest = 3 * subjects[0].genuine[0].values().len() / 2;
    let tolerance = Tolerance::Whole {
        min: 0,
        max: longest as u32 - 1,
    };
    let audit = Audit::fitting(SCHEME.name, tolerance, move |population, shorter| {
        FuzzyVault::new(
            FuzzyVault::quartiles_of(population)?,
            longest - shorter as usize,
        )
    })
    .predicting(by_difference)
    .claiming(|_, vault| brute_force_bits(vault))
    .honest_work(|_, _| 1.0)
    .priced_by_referee(LikeliestElements)
    .priced_by_referee(NearImpostors)
    .privacy_attack(Privacy::Weak.attack("set-size", set_size))
    .privacy_attack(Privacy::Strong.attack("set-recovery", set_recovery));
    let mut reports = job.run(&audit, &subjects)?;
    for report in &mut reports {
        report.notes.extend(report.tolerance.map(|shorter| {
            format!(
                "The median key has k = {} coefficients, which is {longest} less the tolerance. The claim is \
                 the cost of guessing k of the owner's elements at random. A guess is one decoding.",
                longest as f64 - shorter
            )
        }));
    }
    Ok(reports)
}

/// `log2(C(elements, k) / C(set, k))`
fn brute_force_bits(vault: &Vault) -> f64 {
    let choices = |from: &[u16]| ln_binomial(from.len() as u64, vault.key_len() as u64);
    (choices(vault.points()) - choices(vault.coefficients())) / std::f64::consts::LN_2
}

/// Of a probe's u elements, at least (u + k) / 2 are right exactly when the two sets differ in at most this many.
fn radius(vault: &Vault) -> usize {
    vault.coefficients().len() - vault.key_len()
}

fn difference(a: &[bool], b: &[bool]) -> usize {
    a.iter().zip(b).filter(|(a, b)| a != b).count()
}

fn by_difference<'a>(
    _: &'a FuzzyVault,
    readings: &'a [FeatureVector],
    enrolled: &'a Enrolled<FuzzyVault>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let vault = &enrolled.template;
    let own = vault.quartiles().members(readings)?;
    let predict = move |&probe: &&FeatureVector| {
        let distance = difference(&own, &vault.quartiles().members(from_ref(probe))?);
        Ok(Prediction {
            accepted: distance <= radius(vault),
            closeness: -(distance.abs_diff(radius(vault)) as f64),
        })
    };
    Ok(Box::new(move |probes| {
        probes.iter().map(&predict).collect()
    }))
}

/// Tries more people's samples than the corpus has. The price is extrapolated from how near the
/// population's come, and is never under what those show.
struct NearImpostors;

impl RefereePricing<FuzzyVault> for NearImpostors {
    fn name(&self) -> &'static str {
        "near-impostors"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Pricer<'a, FuzzyVault>, AuditError> {
        let quartiles = known.scheme().quartiles();
        let sets = known
            .readings()
            .iter()
            .map(|(_, reading)| quartiles.members(from_ref(reading)));
        let sets = sets.collect::<Result<Vec<_>, _>>()?;
        Ok(Box::new(move |vault, readings| {
            let own = quartiles.members(readings)?;
            let distances: Vec<usize> = sets.iter().map(|set| difference(&own, set)).collect();
            let hits = distances
                .iter()
                .filter(|&&distance| distance <= radius(vault))
                .count();
            let shown = ((sets.len() + 1) as f64 / (hits + 1) as f64).log2();
            let extrapolated = near_key_bits(&distances, own.len(), radius(vault));
            Ok(extrapolated.unwrap_or(brute_force_bits(vault)).max(shown))
        }))
    }
}

/// The vault's degree is the size of the set.
fn set_size<'a>(known: Known<'a>) -> Inference<'a, FuzzyVault> {
    Inference::Estimate {
        estimate: Box::new(|exposed| vec![exposed.template.coefficients().len() as f64]),
        truth: Box::new(|readings| vec![members(known, readings).iter().sum()]),
    }
}

/// With the key, the set is the roots of V − κ.
fn set_recovery<'a>(known: Known<'a>) -> Inference<'a, FuzzyVault> {
    Inference::Estimate {
        estimate: Box::new(|exposed| {
            let recover = |key| FuzzyVault::recover_set(exposed.template, key);
            exposed
                .key
                .into_iter()
                .flat_map(recover)
                .map(f64::from)
                .collect()
        }),
        truth: Box::new(|readings| members(known, readings)),
    }
}

fn members(known: Known<'_>, readings: &[FeatureVector]) -> Vec<f64> {
    let set = known
        .scheme()
        .quartiles()
        .members(readings)
        .unwrap_or_default();
    set.iter().copied().map(f64::from).collect()
}

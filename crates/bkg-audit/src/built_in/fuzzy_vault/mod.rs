//! The fuzzy vault, and what its template gives away.

mod likeliest_elements;

use bkg_core::{FeatureVector, Tolerance, Vault};
use bkg_schemes::published::FuzzyVault;
use statrs::function::factorial::ln_binomial;

use self::likeliest_elements::LikeliestElements;
use crate::built_in::scheme::{BuiltIn, FEATURE_VECTORS, Job};
use crate::{
    Audit, AuditError, Enrolled, Exposed, Inference, Population, Prediction, Predictor, Privacy,
    PrivacyAttack, SchemeReport,
};

pub(super) const SCHEME: BuiltIn = BuiltIn {
    name: "fuzzy-vault",
    takes: FEATURE_VECTORS,
    audit,
};

type Known<'a> = &'a Population<'a, FuzzyVault>;

fn audit(job: &Job<'_>) -> Result<Vec<SchemeReport>, AuditError> {
    let (_, subjects) = job.bare_readings()?;
    // The usual set has half of the elements, and no key can be longer than its set.
    let longest = 3 * subjects[0].genuine[0].values().len() / 2;
    let tolerance = Tolerance::UpTo {
        max: longest as u32 - 1,
    };
    let audit = Audit::fitting(SCHEME.name, tolerance, move |population, shorter| {
        FuzzyVault::new(
            FuzzyVault::quartiles_of(population)?,
            longest - shorter as usize,
        )
    })
    .predicting(by_overlap)
    .claiming(|_, vault| brute_force_bits(vault))
    .honest_work(|_, _| 1.0)
    .priced_by_referee(LikeliestElements)
    .privacy_attack(SetLeak(Privacy::Weak))
    .privacy_attack(SetLeak(Privacy::Strong));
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

/// Decoding succeeds exactly when the probe's right elements outnumber its wrong ones by k.
fn by_overlap<'a>(
    _: &'a FuzzyVault,
    readings: &'a [FeatureVector],
    enrolled: &'a Enrolled<FuzzyVault>,
) -> Result<Predictor<'a, FeatureVector>, AuditError> {
    let vault = &enrolled.template;
    let own = vault.quartiles().members(readings)?;
    let predict = move |&probe: &&FeatureVector| {
        let members = vault.quartiles().members(std::slice::from_ref(probe))?;
        let votes = members
            .iter()
            .zip(own.iter())
            .map(|(&offered, &right)| i64::from(offered) * (2 * i64::from(right) - 1));
        let lead = votes.sum::<i64>() - vault.key_len() as i64;
        Ok(Prediction {
            accepted: lead >= 0,
            closeness: -(lead.abs() as f64),
        })
    };
    Ok(Box::new(move |probes| {
        probes.iter().map(&predict).collect()
    }))
}

/// The vault's degree is the size of the set. With the key, the set is the roots of V − κ.
struct SetLeak(Privacy);

impl PrivacyAttack<FuzzyVault> for SetLeak {
    fn name(&self) -> &'static str {
        match self.0 {
            Privacy::Weak => "set-size",
            Privacy::Strong => "set-recovery",
        }
    }

    fn requirement(&self) -> Privacy {
        self.0
    }

    fn prepare<'a>(&'a self, known: Known<'a>) -> Result<Inference<'a, FuzzyVault>, AuditError> {
        let estimate = |exposed: &Exposed<'_, FuzzyVault>| match exposed.key {
            Some(key) => FuzzyVault::recover_set(exposed.template, key)
                .into_iter()
                .map(f64::from)
                .collect(),
            None => vec![exposed.template.coefficients().len() as f64],
        };
        let truth = |readings: &[FeatureVector]| {
            let members = known
                .scheme()
                .quartiles()
                .members(readings)
                .unwrap_or_default();
            let members = members.iter().copied().map(f64::from);
            match self.0 {
                Privacy::Weak => vec![members.sum()],
                Privacy::Strong => members.collect(),
            }
        };
        Ok(Inference::Estimate {
            estimate: Box::new(estimate),
            truth: Box::new(truth),
        })
    }
}

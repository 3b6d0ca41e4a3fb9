//! The sample lock, and what remains against it of the attacks on the fuzzy commitment.

use std::sync::Arc;

use bkg_core::{BitString, Enroll, Fit, LockProfile, SampleTemplate, Subject};
use bkg_schemes::analysis::{BitModel, SubsetGuessing, Subsets};
use bkg_schemes::{Calibrate, Guarded, KEY_LEN, SampleLock, SampleSettings};

use super::{KnownSecret, explain};
use crate::attack::SpherePacking;
use crate::schemes::{BuiltIn, Job};
use crate::seed::Seed;
use crate::{
    Adversary, Attack, Audit, AuditError, Enrolled, Exposed, Guesses, Inference, Population,
    Prediction, Predictor, Privacy, PrivacyAttack, Samples, SchemeReport,
};

pub(in crate::schemes) const SAMPLE_LOCK: BuiltIn = BuiltIn {
    name: "sample-lock",
    takes: ("a bit table", |samples| matches!(samples, Samples::Bits(_))),
    audit,
};

type Locked = Guarded<SampleLock>;
type Known<'a> = &'a Population<'a, Locked>;

fn audit(job: &Job<'_>) -> Result<SchemeReport, AuditError> {
    let Samples::Bits(subjects) = job.samples else {
        return Err(SAMPLE_LOCK.unsuited());
    };
    let mut settings = SampleSettings::default();
    settings.enrolment_samples = job
        .protocol
        .enrolment_size(subjects, Some(settings.enrolment_samples));
    settings.max_template_bytes = job
        .max_template_bytes
        .unwrap_or(settings.max_template_bytes);
    let mut report = Audit::fitted(SAMPLE_LOCK.name, KnownSecret(settings.clone()))
        .enrolling(settings.enrolment_samples)
        .predicting(by_subsets)
        .claiming(|_, template| template.profile().parameters().groups.len() as f64)
        .honest_work(|_, template| template.profile().budget().into())
        .adversary(SpherePacking {
            forgiven: tolerated_errors,
            key_bits: (8 * KEY_LEN) as f64,
        })
        .adversary(Guessing)
        .privacy_attack(XorLinking)
        .run(subjects, job.protocol, job.progress)?;
    let target_frr = job
        .protocol
        .target_frr
        .unwrap_or(SampleSettings::DEFAULT_FRR);
    explain(&mut report, target_frr, SampleSettings::MIN_MEDIAN_BITS);
    describe_subsets(&mut report, subjects, settings, target_frr)?;
    Ok(report)
}

/// Describes a profile fitted on everyone. No subject is scored with it.
fn describe_subsets(
    report: &mut SchemeReport,
    subjects: &[Subject<BitString>],
    settings: SampleSettings,
    target_frr: f64,
) -> Result<(), AuditError> {
    let everyone: Vec<_> = subjects.iter().collect();
    let lock = KnownSecret(settings).fit(&everyone, 1.0 - target_frr)?;
    let rng = &mut Seed::new(0).rng();
    let Some(enrolled) = subjects
        .iter()
        .find_map(|s| lock.enroll(&s.genuine[..1], rng).ok())
    else {
        return Ok(());
    };
    let weakest = attacker(&lock, &everyone)?.weakest_subset_bits(&Subsets::of(&enrolled.template));
    let parameters = lock.lock().profile().parameters();
    report.weakest_subset_bits = Some(weakest);
    report.notes.push(format!(
        "The claim is the size of a subset. Fitted on everyone, a template has {} lockers of {} \
         bits, and its weakest subset has an estimated min-entropy of {weakest:.0} bits.",
        parameters.lockers,
        parameters.groups.len(),
    ));
    Ok(())
}

fn by_subsets<'a>(
    lock: &'a Locked,
    readings: &'a [BitString],
    enrolled: &'a Enrolled<Locked>,
) -> Result<Predictor<'a, BitString>, AuditError> {
    let (own, template) = (lock.lock().enrolled_bits(readings)?, &enrolled.template);
    Ok(Box::new(move |probes| {
        let prediction = |(accepted, probe): (bool, &&BitString)| Prediction {
            accepted,
            closeness: -Subsets::expected_openings(template.profile().parameters(), &own, probe)
                .ln()
                .abs(),
        };
        let opens = Subsets::of(template).would_open(&own, probes)?;
        Ok(opens.into_iter().zip(probes).map(prediction).collect())
    }))
}

/// The error rate e at which one locker is expected to open: lockers · (1 − e)^k = 1.
fn tolerated_errors(lock: &Locked) -> f64 {
    let parameters = lock.lock().profile().parameters();
    (1.0 - f64::from(parameters.lockers).powf(-1.0 / parameters.groups.len() as f64)).min(0.5)
}

/// Guesses (locker, value) pairs under a model of the bits' dependence. It is what
/// `correlation-search` becomes against this lock.
struct Guessing;

impl Adversary<Locked> for Guessing {
    fn name(&self) -> &'static str {
        "subset-guessing"
    }

    fn prepare<'a>(&self, known: Known<'a>) -> Result<Attack<'a, Locked>, AuditError> {
        let attacker = Arc::new(attacker(known.scheme(), known.subjects())?);
        Ok(Box::new(move |_| {
            let attacker = Arc::clone(&attacker);
            Ok(Guesses::Ranked(Box::new(
                move |template: &SampleTemplate, readings: &[BitString]| {
                    let enrolled = known.scheme().lock().enrolled_bits(readings)?;
                    Ok(attacker.rank_bits(&Subsets::of(template), &enrolled))
                },
            )))
        }))
    }
}

fn attacker(lock: &Locked, subjects: &[&Subject<BitString>]) -> Result<SubsetGuessing, AuditError> {
    let profile = lock.lock().profile();
    let rings = SampleSettings::default().rings_for(profile.parameters().bits as usize);
    let readings: Vec<Vec<&BitString>> = subjects
        .iter()
        .map(|s| s.genuine.iter().collect())
        .collect();
    Ok(SubsetGuessing::new(
        &BitModel::fit(&readings, rings)?,
        profile,
    ))
}

/// XORs two templates' lockers. If subsets or hash keys were shared, lockers over equal bits would
/// cancel in their last four bytes.
struct XorLinking;

impl PrivacyAttack<Locked> for XorLinking {
    fn name(&self) -> &'static str {
        "xor-linking"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Weak
    }

    fn prepare<'a>(&self, _: Known<'a>) -> Result<Inference<'a, Locked>, AuditError> {
        Ok(Inference::link(|a: &Exposed<'_, Locked>, b| {
            let pairs = a.template.lockers().iter().zip(b.template.lockers());
            pairs.filter(|(a, b)| a[16..] == b[16..]).count() as f64
        }))
    }
}

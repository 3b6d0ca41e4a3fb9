//! The audit can see: schemes with planted faults come out broken, and a sound one does not.
//! They use the public traits alone, and face the built-in attacks alone.
#![cfg(test)]

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use bkg_audit::*;
use bkg_core::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    CounterKey,
    ReadingInTemplate,
    IgnoresReading,
    ReadingUnderKey,
    /// The same, stored as a flag for each bit.
    BitsUnderKey,
}

/// Readings must match exactly. The template is a salted hash of the reading.
#[derive(Clone, Copy)]
struct Exact(Fault);

#[derive(Serialize, Deserialize)]
struct Salted {
    salt: [u8; 32],
    verifier: [u8; 32],
    wrapped: [u8; 32],
    copy: Vec<u8>,
    flags: Vec<bool>,
}

impl Template for Salted {
    const SCHEME: &'static str = "exact";
}

impl Scheme for Exact {
    type Reading = BitString;
    type Template = Salted;
    type Key = Key;
}

impl Exact {
    fn hash(self, salt: &[u8; 32], purpose: u8, reading: &BitString) -> [u8; 32] {
        let bytes = if self.0 == Fault::IgnoresReading {
            &[]
        } else {
            reading.bytes()
        };
        blake3::keyed_hash(salt, &[&[purpose], bytes].concat()).into()
    }
}

fn xor(a: [u8; 32], b: [u8; 32]) -> [u8; 32] {
    std::array::from_fn(|i| a[i] ^ b[i])
}

impl Enroll for Exact {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[BitString],
        rng: &mut R,
    ) -> Result<Enrollment<Salted, Key>, EnrollError> {
        let (reading, salt, mut key): (_, _, [u8; 32]) = (&readings[0], rng.random(), rng.random());
        if self.0 == Fault::CounterKey {
            key[..31].fill(0);
        }
        let mut copy = match self.0 {
            Fault::ReadingInTemplate => reading.bytes().to_vec(),
            Fault::ReadingUnderKey | Fault::BitsUnderKey => reading
                .bytes()
                .iter()
                .zip(key)
                .map(|(a, b)| a ^ b)
                .collect(),
            _ => Vec::new(),
        };
        let bits = |byte: u8| (0..8).rev().map(move |place| byte >> place & 1 == 1);
        let unpacked = copy.extract_if(.., |_| self.0 == Fault::BitsUnderKey);
        let template = Salted {
            flags: unpacked.flat_map(bits).collect(),
            salt,
            verifier: self.hash(&salt, 1, reading),
            wrapped: xor(key, self.hash(&salt, 2, reading)),
            copy,
        };
        Ok(Enrollment {
            template,
            key: Key::new(key),
        })
    }
}

impl KeyGen for Exact {
    fn key_gen(&self, reading: &BitString, template: &Salted) -> Result<Key, KeyGenError> {
        match self.hash(&template.salt, 1, reading) == template.verifier {
            true => Ok(Key::new(xor(
                template.wrapped,
                self.hash(&template.salt, 2, reading),
            ))),
            false => Err(KeyGenError::Mismatch),
        }
    }
}

/// Each subject has four copies of 128 random bits.
fn subjects(count: usize) -> Vec<Subject<BitString>> {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let subject = |index: usize| {
        let reading = BitString::from_bytes(&rng.random::<[u8; 16]>()).unwrap();
        Subject::new(index.to_string(), vec![reading; 4])
    };
    (0..count).map(subject).collect()
}

fn audit(fault: Fault, count: usize) -> SchemeReport {
    let audit = Audit::new("exact", Exact(fault));
    audit
        .run(&subjects(count), &Protocol::default(), &quiet)
        .unwrap()
}

fn verdicts(report: &SchemeReport) -> [Verdict; 3] {
    let Requirements { kr, wbp, sbp, .. } = &report.requirements;
    [kr.verdict, wbp.verdict, sbp.verdict]
}

use Verdict::{Broken, NoAttackFound, NotTested};

#[test]
fn the_sound_control_has_no_attack_found() {
    let report = audit(Fault::None, 40);
    assert_eq!(verdicts(&report), [NoAttackFound; 3]);
    let (frr, far) = (report.rates.frr.unwrap(), report.rates.far_random.unwrap());
    assert_eq!(
        [frr.count, frr.trials, far.count, far.trials],
        [0, 80, 0, 40 * 39 * 2]
    );
    // Only the ceiling prices it. An impostor gets in once in 2^128.
    assert_eq!(
        report.strength.min_bits,
        report.attacks["impostors"].min_bits
    );
    assert!(report.strength.min_bits > Some(90.0));
    assert_eq!(report.attacks["oracle-search"].min_bits, None);
    assert!(report.privacy["learned-linking"].p_value.is_some());
    assert!(report.key_randomness.unwrap().looks_random);
}

#[test]
fn a_key_that_is_a_small_counter_is_broken() {
    let report = audit(Fault::CounterKey, 40);
    assert_eq!(verdicts(&report), [Broken, NoAttackFound, NoAttackFound]);
    assert_eq!(report.attacks["small-keys"].within(9.0), 40);
}

#[test]
fn a_template_that_holds_the_reading_is_broken() {
    let report = audit(Fault::ReadingInTemplate, 40);
    assert_eq!(verdicts(&report)[1..], [Broken, Broken]);
    assert!(report.privacy["reading-in-template"].succeeded);
    assert!(report.privacy["byte-similarity"].succeeded);
}

#[test]
fn a_reading_masked_by_the_key_breaks_strong_privacy_alone() {
    for fault in [Fault::ReadingUnderKey, Fault::BitsUnderKey] {
        assert_eq!(
            verdicts(&audit(fault, 40)),
            [NoAttackFound, NoAttackFound, Broken]
        );
    }
}

#[test]
fn a_scheme_that_ignores_the_reading_is_broken() {
    let report = audit(Fault::IgnoresReading, 40);
    assert_eq!(verdicts(&report), [Broken, NoAttackFound, NoAttackFound]);
    assert_eq!(report.attacks["replay"].first_guess, 1.0);
}

#[test]
fn privacy_is_not_tested_on_under_twenty_subjects() {
    assert_eq!(
        verdicts(&audit(Fault::None, 19)),
        [NoAttackFound, NotTested, NotTested]
    );
}

/// Opens the template with the copy that it holds, after one wrong guess.
fn open_with_copy<'a>(known: &'a Population<'a, Exact>) -> Result<Attack<'a, Exact>, AuditError> {
    Ok(Box::new(|clues| {
        let copy = BitString::from_bytes(&clues.template.copy)?;
        assert!(known.readings().iter().all(|other| *other.1 != copy));
        let guesses = [copy.flipped([0]), copy];
        Ok(Guesses::MadeReadings(Box::new(guesses.into_iter())))
    }))
}

#[test]
fn an_adversary_of_ones_own_is_scored_and_never_meets_its_target_in_the_population() {
    let own = adversary("open-with-copy", open_with_copy);
    let audit = Audit::new("exact", Exact(Fault::ReadingInTemplate)).adversary(own);
    let report = audit
        .run(&subjects(12), &Protocol::default(), &quiet)
        .unwrap();
    assert_eq!(report.strength.median_bits, Some(1.0));
    let evidence = report.requirements.kr.evidence;
    assert!(evidence.starts_with("open-with-copy"));
}

/// Records who was in each population that it was fitted on.
struct Spy(Arc<Mutex<Vec<String>>>);

impl Fit for Spy {
    type Scheme = Exact;

    fn tolerance(&self) -> Tolerance {
        Tolerance::Fixed
    }

    fn fit(&self, population: &[&Subject<BitString>], _: f64) -> Result<Exact, FitError> {
        self.0
            .lock()
            .unwrap()
            .push(population.iter().map(|s| s.id.as_str()).collect());
        Ok(Exact(Fault::None))
    }
}

#[test]
fn each_fold_is_fitted_on_the_other_folds_alone() {
    let fitted = Arc::default();
    let protocol = Protocol {
        folds: 3,
        ..Protocol::default()
    };
    let audit = Audit::fitted("exact", Spy(Arc::clone(&fitted)));
    audit.run(&subjects(6), &protocol, &quiet).unwrap();
    fitted.lock().unwrap().sort();
    assert_eq!(*fitted.lock().unwrap(), ["0134", "0235", "1245"]);
}

#[test]
fn a_subject_with_too_few_samples_is_counted_as_not_enrolled() {
    let mut subjects = subjects(6);
    subjects[4].genuine.truncate(1);
    let report =
        Audit::new("exact", Exact(Fault::None)).run(&subjects, &Protocol::default(), &quiet);
    let report = report.unwrap();
    assert_eq!((report.enrolled, report.failed_to_enroll), (5, 1));
    assert!(report.enrolment_failures["4"].contains("at least 2 readings"));
}

#[test]
fn the_progress_callback_cancels() {
    let stop_midway = |step: Step<'_>| match step.done > 3 {
        true => ControlFlow::Break(()),
        false => ControlFlow::Continue(()),
    };
    let audit = Audit::new("exact", Exact(Fault::None));
    let outcome = audit.run(&subjects(6), &Protocol::default(), &stop_midway);
    assert!(matches!(outcome, Err(AuditError::Cancelled)));
}

#[test]
fn predictions_spare_trials_and_a_wrong_one_fails_the_audit() {
    let audit = || Audit::new("exact", Exact(Fault::None));
    let said = |accepted| Prediction {
        accepted,
        closeness: 0.0,
    };
    let exact = audit().predicting(move |_, own, _| {
        let of = move |probe: &&BitString| said(**probe == own[0]);
        Ok(Box::new(move |probes| Ok(probes.iter().map(of).collect())))
    });
    let run = |audit: &Audit<Exact>, exhaustive| {
        let protocol = Protocol {
            exhaustive,
            ..Protocol::default()
        };
        audit.run(&subjects(12), &protocol, &quiet)
    };
    let [predicted, executed] =
        [false, true].map(|exhaustive| run(&exact, exhaustive).unwrap().trials);
    assert_eq!((predicted.executed, executed.predicted), (24, 0));
    assert_eq!(predicted.executed + predicted.predicted, executed.executed);

    let flattering =
        audit().predicting(move |_, _, _| Ok(Box::new(move |all| Ok(vec![said(true); all.len()]))));
    assert!(matches!(
        run(&flattering, false),
        Err(AuditError::WrongPrediction { .. })
    ));
}

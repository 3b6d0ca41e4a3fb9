//! Schemes that the audit knows nothing about: their leaks are learned, and their keys may match
//! within a tolerance, or fail.
#![cfg(test)]

use bkg_audit::*;
use bkg_core::*;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

type Reading = Vec<f64>;

/// Simulated people: 32 standard normal features, read ten times with a noise of 0.1.
fn people() -> Vec<Subject<Reading>> {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    let mut normal = move || rng.sample::<f64, _>(StandardNormal);
    let person = |number: usize| {
        let own: Reading = (0..32).map(|_| normal()).collect();
        let readings = (0..10).map(|_| own.iter().map(|value| value + 0.1 * normal()).collect());
        Subject::new(number.to_string(), readings.collect())
    };
    (0..60).map(person).collect()
}

fn protocol() -> Protocol {
    Protocol {
        folds: 4,
        search_bits: 12,
        ..Protocol::default()
    }
}

fn run<S: Auditable<Reading = Reading>>(audit: Audit<S>) -> SchemeReport {
    audit.run(&people(), &protocol(), &quiet).unwrap()
}

fn successes(report: &SchemeReport) -> Vec<&str> {
    let learned = [
        "learned-inversion",
        "learned-inversion-with-key",
        "learned-linking",
        "record-multiplicity",
    ];
    learned
        .into_iter()
        .filter(|name| report.privacy[*name].succeeded)
        .collect()
}

fn signs(reading: &Reading) -> Vec<i64> {
    reading
        .iter()
        .map(|&value| i64::from(value > 0.0))
        .collect()
}

/// The template is `helper` of the first reading, and the key is the reading's signs.
fn storing<
    H: bkg_core::serde::Serialize + bkg_core::serde::de::DeserializeOwned + Send + Sync + 'static,
>(
    helper: fn(&Reading, &mut dyn CryptoRng) -> H,
) -> Audit<Quantiser<Reading, H>> {
    Audit::new(
        "planted",
        Quantiser::new(
            move |own: &[Reading], rng| helper(&own[0], rng),
            |reading, _| signs(reading),
        ),
    )
}

/// An offset to a fine lattice says next to nothing of where the reading lies, but it repeats.
#[test]
fn lattice_offsets_are_linked_and_not_inverted() {
    let report = run(storing(|own, _| {
        own.iter()
            .map(|value| value.rem_euclid(0.8))
            .collect::<Vec<_>>()
    }));
    assert_eq!(
        successes(&report),
        ["learned-inversion-with-key", "learned-linking"]
    );
    assert!(report.privacy["learned-linking"].effect.unwrap() > 0.95);
    assert_eq!(report.requirements.wbp.verdict, Verdict::Broken);
}

#[test]
fn packed_signs_behind_a_salt_of_any_length_are_inverted() {
    let report = run(storing(|own, rng| {
        let salt = (0..rng.random_range(100..200)).map(|_| rng.random::<u8>());
        let byte = |bits: &[i64]| bits.iter().fold(0, |byte, &bit| 2 * byte + bit as u8);
        salt.chain(signs(own).chunks(8).map(byte))
            .collect::<Vec<u8>>()
    }));
    let inversion = &report.privacy["learned-inversion"];
    assert!(
        inversion.succeeded && inversion.cosine.unwrap() > 0.5,
        "{inversion:?}"
    );
}

/// With a noise of deviation 3, the best cosine is 0.32 from one template, and 0.55 from four.
#[test]
fn several_noisy_copies_tell_more_than_one() {
    let report = run(storing(|own, rng| {
        own.iter()
            .map(|value| value + 3.0 * rng.sample::<f64, _>(StandardNormal))
            .collect::<Vec<_>>()
    }));
    let [one, several] = ["learned-inversion", "record-multiplicity"]
        .map(|name| report.privacy[name].cosine.unwrap());
    assert!(
        report.privacy["record-multiplicity"].succeeded && several > one + 0.1,
        "{one}, {several}"
    );
}

#[test]
fn a_template_of_noise_gives_nothing_away_without_the_key() {
    let report = run(storing(|_, rng| {
        (0..300).map(|_| rng.random::<f64>()).collect::<Vec<_>>()
    }));
    assert_eq!(successes(&report), ["learned-inversion-with-key"]);
    assert_eq!(report.requirements.wbp.verdict, Verdict::NoAttackFound);
}

/// The key of a template is `key` of its salt and 32 fresh random bytes, and nobody can generate it.
struct Keyed(fn([u8; 32], [u8; 32]) -> [u8; 32]);

impl Scheme for Keyed {
    type Reading = Reading;
    type Template = HelperData<[u8; 32]>;
    type Key = Key;
}

impl Enroll for Keyed {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        _: &[Reading],
        rng: &mut R,
    ) -> Result<Enrolled<Self>, EnrollError> {
        let salt = rng.random();
        Ok(Enrollment {
            template: HelperData(salt),
            key: Key::new(self.0(salt, rng.random())),
        })
    }
}

impl KeyGen for Keyed {
    fn key_gen(&self, _: &Reading, _: &Self::Template) -> Result<Key, KeyGenError> {
        Err(KeyGenError::Mismatch)
    }
}

#[test]
fn each_test_of_randomness_finds_its_own_fault() {
    let told_by = |key| {
        let report = run(Audit::new("keyed", Keyed(key)));
        let result = report.key_randomness.unwrap();
        assert_eq!(
            report.requirements.kr.verdict == Verdict::Broken,
            !result.looks_random
        );
        if result.looks_random {
            "nothing"
        } else {
            result.test
        }
    };
    assert_eq!(told_by(|_, fresh| fresh), "nothing");
    assert!(
        told_by(|_, fresh| std::array::from_fn(
            |i| fresh[i] | (fresh[31 - i] & fresh[(i + 9) % 32] & 0x55)
        ))
        .contains("share of ones")
    );
    assert!(
        told_by(|_, fresh| fresh.map(|byte| byte & 0xfe | byte >> 1 & 1)).contains("neighbouring")
    );
    assert!(
        told_by(|_, fresh| std::array::from_fn(|i| if i == 20 { 0x33 } else { fresh[i] }))
            .contains("each bit")
    );
    assert!(told_by(|salt, _| salt.map(|byte| !byte)).contains("predicting"));
    assert!(
        told_by(
            |salt, fresh| std::array::from_fn(|i| if i < 8 && fresh[31] < 16 {
                salt[i + 9]
            } else {
                fresh[i]
            })
        )
        .contains("finding")
    );
}

/// Both keys are lists of integers, whose bytes are mostly zeros.
#[test]
fn a_key_of_feature_values_does_not_look_random_and_one_of_uniform_digits_does() {
    let looks_random = |element: fn(f64) -> f64| {
        let elements = move |reading: &Reading, (): &()| {
            reading
                .iter()
                .map(|&value| element(value).floor() as i64)
                .collect()
        };
        run(Audit::new("digits", Quantiser::new(|_, _| (), elements)).scoring_elements())
            .key_randomness
            .unwrap()
            .looks_random
    };
    assert!(!looks_random(|value| 2.0 * value));
    assert!(looks_random(|value| (1e6 * value).rem_euclid(10.0)));
}

/// Signs, from a scheme that gives no key where the first feature is over 1.5.
fn failing() -> Quantiser<Reading, ()> {
    Quantiser::fallible(
        |_, _| Some(()),
        |reading: &Reading, ()| (reading[0] <= 1.5).then(|| signs(reading)),
    )
}

fn table_of(scheme: &Quantiser<Reading, ()>) -> KeyTrials {
    let (people, mut trials) = (people(), Vec::new());
    let trial = |owner: &str, subject: &str, kind, key| match key {
        Some(key) => KeyTrial::new(owner, subject, kind, key),
        None => KeyTrial::failed(owner, subject, kind),
    };
    for owner in &people {
        let enrolled = scheme
            .enroll(&owner.genuine[..5], &mut ChaCha8Rng::seed_from_u64(0))
            .ok();
        let key = enrolled.map(|enrolled| {
            scheme
                .enrolled_elements(&owner.genuine[..5], &enrolled)
                .unwrap()
        });
        trials.push(trial(&owner.id, &owner.id, TrialKind::Enroll, key));
        for subject in &people {
            let kind = if subject.id == owner.id {
                TrialKind::Genuine
            } else {
                TrialKind::Random
            };
            let keys = subject.genuine[5..]
                .iter()
                .map(|probe| scheme.elements(probe, &HelperData(())).ok());
            trials.extend(keys.map(|key| trial(&owner.id, &subject.id, kind, key)));
        }
    }
    KeyTrials::new("signs", trials).unwrap()
}

#[test]
fn a_tolerance_and_failures_count_alike_in_the_library_and_in_a_table() {
    let within = Within::Elements(8);
    let own = run(Audit::new("signs", failing())
        .guessing_elements()
        .within(within));
    let table = table_of(&failing())
        .within(within)
        .audit(&protocol(), &quiet)
        .unwrap();
    let counts = |report: &SchemeReport| {
        let rates = [report.rates.frr, report.rates.far_random]
            .map(|rate| rate.map(|r| (r.count, r.trials)));
        (rates, report.failed_to_enroll)
    };
    assert_eq!(counts(&own), counts(&table.schemes[0]));
    assert!(own.failed_to_enroll > 0 && own.rates.far_random.unwrap().count > 0);
    // No owner is eight signs out, so exactly the probes that fail are rejected.
    let enrolled = people()
        .into_iter()
        .filter(|person| !own.enrolment_failures.contains_key(&person.id));
    let failed = enrolled.map(|person| {
        person.genuine[5..]
            .iter()
            .filter(|probe| probe[0] > 1.5)
            .count()
    });
    assert_eq!(own.rates.frr.unwrap().count as usize, failed.sum::<usize>());
}

/// 32 fair signs are within 3 of a guess with chance 5,489 / 2^32, which is 19.6 bits.
#[test]
fn a_tolerance_lowers_the_cost_to_that_of_its_ball() {
    let cost = |within| {
        let audit = Audit::new("signs", failing())
            .guessing_elements()
            .unhashed();
        let table = table_of(&failing())
            .within(within)
            .audit(&protocol(), &quiet)
            .unwrap();
        [&run(audit.within(within)), &table.schemes[0]]
            .map(|report| report.attacks["replay"].median_bits)
    };
    assert_eq!(cost(Within::Elements(0)), [None, None]);
    for bits in cost(Within::Elements(3)) {
        assert!((15.0..20.5).contains(&bits.unwrap()), "{bits:?}");
    }
}

#[test]
fn a_tuned_tolerance_follows_each_target_and_equals_a_run_of_its_own() {
    let audit = Audit::new("signs", failing()).within(Within::Tuned);
    let own = audit
        .run_at_each(&people(), &protocol(), &[0.05, 0.4], &quiet)
        .unwrap();
    let table = table_of(&failing())
        .within(Within::Tuned)
        .audit_at_each(&protocol(), &[0.05, 0.4], &quiet)
        .unwrap();
    for reports in [&own, &table.schemes] {
        let [strict, lenient] = [&reports[1], &reports[0]];
        assert_eq!(
            [lenient.target_frr, strict.target_frr],
            [Some(0.05), Some(0.4)]
        );
        assert!(lenient.within > strict.within);
        assert!(
            lenient.rates.frr.unwrap().value < 0.08
                && (0.15..0.45).contains(&strict.rates.frr.unwrap().value)
        );
    }
    let alone = audit
        .run(
            &people(),
            &Protocol {
                target_frr: Some(0.4),
                ..protocol()
            },
            &quiet,
        )
        .unwrap();
    assert_eq!(
        serde_json::to_value(alone).unwrap(),
        serde_json::to_value(&own[1]).unwrap()
    );
}

/// Only near readings give a key, and it is the right one. A model of those would find it at once.
#[test]
fn a_scheme_that_checks_readings_is_not_priced_by_the_keys_that_it_lets_out() {
    let distance = |a: &[i64], b: &[i64]| a.iter().zip(b).filter(|(a, b)| a != b).count();
    let checking = Quantiser::fallible(
        |own: &[Reading], _| Some(signs(&own[0])),
        move |reading, own: &Vec<i64>| (distance(&signs(reading), own) <= 10).then(|| own.clone()),
    );
    let report = run(Audit::new("checking", checking)
        .guessing_elements()
        .unhashed());
    assert!(report.rates.far_random.unwrap().value > 0.01);
    assert_eq!(report.attacks["best-first"].min_bits, None);
}

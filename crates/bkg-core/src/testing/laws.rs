use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::{format, vec};
use core::fmt;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestError, TestRunner};
use subtle::ConstantTimeEq;

use super::{Shown, Specimen, seeded_rng};
use crate::{Enroll, EnrollError, Enrollment, KeyGen, Template};

/// A property that every scheme has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    /// Enrolled on copies of one reading, that reading gives the enrolled key.
    RoundTrip,
    /// So does a reading within the distance declared with [`Laws::tolerating`].
    Tolerance,
    /// One seed gives one template and one key.
    Determinism,
    /// A template survives bytes and serde, and still gives the key.
    Encoding,
    /// A truncated, extended or bit-flipped encoding is an error.
    Damage,
    /// No readings and wrong lengths are errors, and extreme values cause no panic.
    NoPanic,
}

impl Law {
    /// Every law, in the order of checking.
    pub const ALL: [Self; 6] = [
        Self::RoundTrip,
        Self::Tolerance,
        Self::Determinism,
        Self::Encoding,
        Self::Damage,
        Self::NoPanic,
    ];
}

/// A law that a scheme breaks, with the smallest counterexample found.
#[derive(Clone, thiserror::Error)]
#[error("the scheme breaks the {law:?} law: {reason}\n{counterexample}")]
pub struct Violation {
    /// The law.
    pub law: Law,
    /// What went wrong.
    pub reason: String,
    /// The readings and the enrolment seed, in full.
    pub counterexample: String,
}

/// Prints as `Display` does, since `unwrap` and `?` in a test show `Debug`.
impl fmt::Debug for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Checks every [`Law`] on a scheme. Runs are seeded, so a failure repeats.
///
/// A reading that enrolment [refuses](EnrollError::Refused) is skipped; refusing nearly all of
/// them fails the check.
#[must_use = "nothing is checked until `check` is called"]
pub struct Laws<'a, S: Enroll> {
    scheme: &'a S,
    readings: Readings<S::Reading>,
    near: Arc<Near<S::Reading>>,
    copies: usize,
    cases: u32,
    seed: u64,
}

type Readings<R> = BoxedStrategy<Shown<R>>;
type Near<R> = dyn Fn(&R) -> Readings<R>;
type Enrolled<S> = Enrollment<<S as crate::Scheme>::Template, <S as crate::Scheme>::Key>;

struct Case<R> {
    reading: Shown<R>,
    probe: Shown<R>,
    seed: u64,
    place: Index,
}

impl<'a, S> Laws<'a, S>
where
    S: Enroll + KeyGen,
    S::Reading: Specimen,
{
    /// Checks `scheme` on `readings`. For a strategy of your own, add `.prop_map(Shown)`.
    pub fn new(
        scheme: &'a S,
        readings: impl Strategy<Value = Shown<S::Reading>> + 'static,
    ) -> Self {
        Self {
            scheme,
            readings: readings.boxed(),
            near: Arc::new(|reading: &S::Reading| Just(Shown(reading.clone())).boxed()),
            copies: 4,
            cases: 64,
            seed: 0,
        }
    }

    /// Declares which readings near an enrolled one must give its key. By default, only itself.
    pub fn tolerating<N>(mut self, near: impl Fn(&S::Reading) -> N + 'static) -> Self
    where
        N: Strategy<Value = Shown<S::Reading>> + 'static,
    {
        self.near = Arc::new(move |reading: &S::Reading| near(reading).boxed());
        self
    }

    /// How many copies of a reading enrol. The default is 4.
    pub fn copies(mut self, copies: usize) -> Self {
        self.copies = copies;
        self
    }

    /// How many cases each law gets, at least one. The default is 64.
    pub fn cases(mut self, cases: u32) -> Self {
        self.cases = cases.max(1);
        self
    }

    /// Seeds the cases. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Checks every law, and returns the first that fails.
    pub fn check(&self) -> Result<(), Violation> {
        Law::ALL.into_iter().try_for_each(|law| self.check_law(law))
    }

    /// Checks one law.
    pub fn check_law(&self, law: Law) -> Result<(), Violation> {
        let near = Arc::clone(&self.near);
        let pairs = self.readings.clone().prop_flat_map(move |reading| {
            let probes = match law {
                Law::Tolerance => near(&reading),
                _ => Just(reading.clone()).boxed(),
            };
            (Just(reading), probes)
        });
        let cases = (pairs, any::<u64>(), any::<Index>());
        let cases = cases.prop_map(|((reading, probe), seed, place)| Case {
            reading,
            probe,
            seed,
            place,
        });
        let mut runner = TestRunner::new(Config {
            cases: self.cases,
            rng_seed: RngSeed::Fixed(self.seed),
            failure_persistence: None,
            max_shrink_iters: 4096,
            ..Config::default()
        });
        let outcome = runner.run(&cases, |case| match law {
            Law::RoundTrip | Law::Tolerance => self.probe_gives_key(&case),
            Law::Determinism => self.is_deterministic(&case),
            Law::Encoding => self.survives_encoding(&case),
            Law::Damage => self.notices_damage(&case),
            Law::NoPanic => self.survives_abuse(&case),
        });
        outcome.map_err(|error| {
            let (reason, counterexample) = match error {
                TestError::Fail(reason, case) => (reason, format!("{case:?}")),
                TestError::Abort(reason) => (reason, "too few readings could be enrolled".into()),
            };
            Violation {
                law,
                reason: reason.to_string(),
                counterexample,
            }
        })
    }

    fn probe_gives_key(&self, case: &Case<S::Reading>) -> TestCaseResult {
        let Enrollment { template, key } = self.enroll(case)?;
        let found = self.scheme.key_gen(&case.probe, &template)?;
        ensure(found.ct_eq(&key).into(), "the probe gave another key")
    }

    fn is_deterministic(&self, case: &Case<S::Reading>) -> TestCaseResult {
        let (first, second) = (self.enroll(case)?, self.enroll(case)?);
        let same = first.template.to_bytes()? == second.template.to_bytes()?;
        ensure(same, "one seed gave two templates")?;
        ensure(
            first.key.ct_eq(&second.key).into(),
            "one seed gave two keys",
        )
    }

    fn survives_encoding(&self, case: &Case<S::Reading>) -> TestCaseResult {
        let Enrollment { template, key } = self.enroll(case)?;
        let bytes = template.to_bytes()?;
        let from_json = serde_json::from_slice(&serde_json::to_vec(&template)?)?;
        for copy in [S::Template::from_bytes(&bytes)?, from_json] {
            ensure(
                copy.to_bytes()? == bytes,
                "a decoded template has other bytes",
            )?;
            let found = self.scheme.key_gen(&case.reading, &copy)?;
            ensure(
                found.ct_eq(&key).into(),
                "a decoded template gave another key",
            )?;
        }
        Ok(())
    }

    fn notices_damage(&self, case: &Case<S::Reading>) -> TestCaseResult {
        let bytes = self.enroll(case)?.template.to_bytes()?;
        ensure(!bytes.is_empty(), "the encoding is empty")?;
        let bit = case.place.index(8 * bytes.len());
        let mut flipped = bytes.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        let damaged = [
            (&bytes[..bit / 8], "a truncated encoding was accepted"),
            (
                &bytes[..bytes.len() - 1],
                "a truncated encoding was accepted",
            ),
            (
                &[&bytes[..], &[0]].concat(),
                "an extended encoding was accepted",
            ),
            (&flipped, "an encoding with a flipped bit was accepted"),
        ];
        damaged
            .into_iter()
            .try_for_each(|(bytes, fault)| ensure(S::Template::from_bytes(bytes).is_err(), fault))
    }

    /// The runner turns a panic into a failure.
    fn survives_abuse(&self, case: &Case<S::Reading>) -> TestCaseResult {
        let rng = &mut seeded_rng(case.seed);
        ensure(
            self.scheme.enroll(&[], rng).is_err(),
            "no readings enrolled",
        )?;
        let template = self.enroll(case)?.template;
        let misshapen = case.reading.misshapen();
        for reading in &misshapen {
            let refused = self.scheme.key_gen(reading, &template).is_err();
            ensure(refused, "a reading of another length or set gave a key")?;
        }
        for odd in misshapen.into_iter().chain(case.reading.extremes()) {
            let _ = self.scheme.key_gen(&odd, &template);
            let mut readings = vec![odd; self.copies.max(2)];
            if let Ok(enrollment) = self.scheme.enroll(&readings, rng) {
                let _ = self.scheme.key_gen(&case.reading, &enrollment.template);
            }
            readings[0] = case.reading.0.clone();
            let _ = self.scheme.enroll(&readings, rng);
        }
        Ok(())
    }

    fn enroll(&self, case: &Case<S::Reading>) -> Result<Enrolled<S>, TestCaseError> {
        let readings = vec![case.reading.0.clone(); self.copies];
        match self.scheme.enroll(&readings, &mut seeded_rng(case.seed)) {
            Err(EnrollError::Refused(reason)) => Err(TestCaseError::reject(reason.to_string())),
            enrolled => Ok(enrolled?),
        }
    }
}

impl<R: Specimen> fmt::Debug for Case<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "enrolled: {:?}", self.reading)?;
        writeln!(f, "probe:    {:?}", self.probe)?;
        write!(f, "rng:      seeded_rng({})", self.seed)
    }
}

fn ensure(holds: bool, fault: &'static str) -> TestCaseResult {
    match holds {
        true => Ok(()),
        false => Err(TestCaseError::fail(fault)),
    }
}

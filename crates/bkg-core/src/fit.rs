use alloc::string::String;
use alloc::vec::Vec;

use crate::{FitError, Scheme};

/// Settings that become a scheme once they have seen a population.
///
/// An audit fits once per fold, so that nobody is scored with parameters fitted on their own
/// samples. A scheme with nothing to fit needs no implementation.
pub trait Fit {
    /// The fitted scheme.
    type Scheme: Scheme;

    /// The values that the `tolerance` argument of [`fit`](Self::fit) may take.
    fn tolerance(&self) -> Tolerance;

    /// Fits the scheme's public parameters. A larger `tolerance` accepts more readings.
    ///
    /// # Errors
    ///
    /// If the population is too small or of the wrong kind, or `tolerance` is out of range.
    fn fit(
        &self,
        population: &[&Subject<<Self::Scheme as Scheme>::Reading>],
        tolerance: f64,
    ) -> Result<Self::Scheme, FitError>;
}

/// Settings that find their own tolerance, given the share of owners' readings to reject.
pub trait FitToRate {
    /// The fitted scheme.
    type Scheme: Scheme;

    /// Used when no error rate is asked for.
    const DEFAULT_RATE: RejectRate;

    /// Fits the scheme's public parameters.
    ///
    /// # Errors
    ///
    /// If the population is too small or of the wrong kind.
    fn fit_to_rate(
        &self,
        population: &[&Subject<<Self::Scheme as Scheme>::Reading>],
        target: RejectRate,
    ) -> Result<Self::Scheme, FitError>;

    /// One scheme for each of `targets`. Override this to do their shared work once.
    ///
    /// # Errors
    ///
    /// As [`fit_to_rate`](Self::fit_to_rate).
    fn fit_to_rates(
        &self,
        population: &[&Subject<<Self::Scheme as Scheme>::Reading>],
        targets: &[RejectRate],
    ) -> Result<Vec<Self::Scheme>, FitError> {
        targets
            .iter()
            .map(|&target| self.fit_to_rate(population, target))
            .collect()
    }
}

/// A false reject rate to aim at: a share from 0 to under 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RejectRate(f64);

impl RejectRate {
    /// A rate of so many in a hundred, at most 99.
    pub const fn percent(percent: u8) -> Self {
        Self(if percent < 100 { percent } else { 99 } as f64 / 100.0)
    }

    /// Checks `share`.
    ///
    /// # Errors
    ///
    /// If it is not from 0 to under 1.
    pub fn new(share: f64) -> Result<Self, FitError> {
        let rule = "the target FRR is a fraction from 0 to under 1, such as 0.25";
        (0.0..1.0)
            .contains(&share)
            .then_some(Self(share))
            .ok_or_else(|| FitError::Settings(rule.into()))
    }

    /// The share.
    pub fn share(self) -> f64 {
        self.0
    }
}

/// The one setting that trades false rejects against false accepts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Tolerance {
    /// There is none, and the argument is ignored.
    Fixed,
    /// A number in the scheme's own unit, which an audit may tune between the two bounds.
    Range {
        /// Used when no error rate is asked for.
        default: f64,
        /// The strictest useful value.
        min: f64,
        /// The most lenient useful value.
        max: f64,
    },
    /// A whole number from `min` to `max`, such as how many bits may differ. When no error rate is asked
    /// for, an audit tunes it to reject 10% of owners' attempts.
    Whole {
        /// The strictest useful value.
        min: u32,
        /// The most lenient useful value.
        max: u32,
    },
}

impl Tolerance {
    /// The value to use when it is not tuned.
    pub fn default_value(self) -> f64 {
        match self {
            Self::Fixed => 0.0,
            Self::Whole { min, .. } => min.into(),
            Self::Range { default, .. } => default,
        }
    }
}

/// One person's samples or readings.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Subject<T> {
    /// Names the subject in reports.
    pub id: String,
    /// Their own, in capture order.
    pub genuine: Vec<T>,
    /// Other people's practised imitations of them, if any.
    pub forgeries: Vec<T>,
}

impl<T> Subject<T> {
    /// A subject with no forgeries.
    pub fn new(id: impl Into<String>, genuine: Vec<T>) -> Self {
        Self {
            id: id.into(),
            genuine,
            forgeries: Vec::new(),
        }
    }

    /// Their genuine samples, and then the forgeries.
    pub fn all(&self) -> impl Iterator<Item = &T> + Clone {
        self.genuine.iter().chain(&self.forgeries)
    }

    /// The same subject with every sample taken over, unless `convert` refuses one.
    pub fn convert<U>(self, convert: impl Fn(T) -> Option<U>) -> Option<Subject<U>> {
        let all = |samples: Vec<T>| samples.into_iter().map(&convert).collect::<Option<_>>();
        Some(Subject {
            id: self.id,
            genuine: all(self.genuine)?,
            forgeries: all(self.forgeries)?,
        })
    }

    /// The same subject with every sample converted, as from pen samples to feature vectors.
    ///
    /// # Errors
    ///
    /// The first that `convert` gives.
    pub fn try_map<U, E>(&self, convert: impl Fn(&T) -> Result<U, E>) -> Result<Subject<U>, E> {
        let all = |samples: &[T]| samples.iter().map(&convert).collect::<Result<_, E>>();
        Ok(Subject {
            id: self.id.clone(),
            genuine: all(&self.genuine)?,
            forgeries: all(&self.forgeries)?,
        })
    }
}

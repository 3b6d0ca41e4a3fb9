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

    /// What the `tolerance` argument of [`fit`](Self::fit) means.
    fn tolerance(&self) -> Tolerance;

    /// Fits the scheme's public parameters. A larger `tolerance` accepts more readings.
    fn fit(
        &self,
        population: &[&Subject<<Self::Scheme as Scheme>::Reading>],
        tolerance: f64,
    ) -> Result<Self::Scheme, FitError>;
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
    /// The share of genuine readings to accept: fitting finds the parameters that do so.
    AcceptRate {
        /// Used when no error rate is asked for.
        default: f64,
    },
}

impl Tolerance {
    /// The value to use when no error rate is asked for.
    pub fn default_value(self) -> f64 {
        match self {
            Self::Fixed => 0.0,
            Self::Range { default, .. } | Self::AcceptRate { default } => default,
        }
    }
}

/// One person's samples or readings.
#[derive(Clone, Debug)]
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

    /// The same subject with every sample converted, as from pen samples to feature vectors.
    pub fn try_map<U, E>(&self, convert: impl Fn(&T) -> Result<U, E>) -> Result<Subject<U>, E> {
        let all = |samples: &[T]| samples.iter().map(&convert).collect::<Result<_, E>>();
        Ok(Subject {
            id: self.id.clone(),
            genuine: all(&self.genuine)?,
            forgeries: all(&self.forgeries)?,
        })
    }
}

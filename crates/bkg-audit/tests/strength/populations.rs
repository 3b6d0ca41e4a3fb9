//! Simulated people, some more alike than a model would think.

use bkg_audit::{AuditOptions, AuditReport, Corpus, Protocol, Samples, quiet};
use bkg_core::{BitString, FeatureVector, Subject};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

#[derive(Clone, Copy, Debug)]
pub(crate) enum People {
    /// So many independent normal features, with this noise.
    Normal(usize, f64),
    /// Each is a copy of one of so many ancestors, moved by this deviation.
    Families(usize, f64),
    /// 48 smooth functions of so many hidden numbers.
    FewCauses(usize),
    /// So many features, each −1 or 1.
    TwoValued(usize),
    /// Normal, but this share of people crowd near the mean.
    Crowded(f64),
    /// So many hidden normal numbers, mixed into so many features.
    Embeddings(usize, usize),
}

impl People {
    pub(crate) fn simulate(self, subjects: usize, seed: u64) -> Vec<Subject<FeatureVector>> {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let shared: Vec<Vec<f64>> = (0..1000).map(|_| normal(32, 1.0, rng)).collect();
        let mixing = match self {
            Self::Embeddings(hidden, features) => {
                (0..features).map(|_| normal(hidden, 1.0, rng)).collect()
            }
            _ => Vec::new(),
        };
        let mixed = |values: Vec<f64>| match mixing.is_empty() {
            true => values,
            false => mixing
                .iter()
                .map(|row| row.iter().zip(&values).map(|(a, b)| a * b).sum())
                .collect(),
        };
        let subject = |number: usize| {
            let (own, noise) = match self {
                Self::Normal(features, noise) => (normal(features, 1.0, rng), noise),
                Self::Embeddings(hidden, _) => (normal(hidden, 1.0, rng), 0.3),
                Self::Families(ancestors, deviation) => {
                    let ancestor = &shared[rng.random_range(0..ancestors)];
                    (moved(ancestor, deviation, rng), 0.15)
                }
                Self::FewCauses(causes) => {
                    let hidden = normal(causes, 0.7, rng);
                    let feature = |weights: &Vec<f64>| {
                        let terms = weights.iter().zip(&hidden).map(|(w, h)| w * h);
                        (terms.sum::<f64>() + 2.0 * weights[causes]).sin()
                    };
                    (shared[..48].iter().map(feature).collect(), 0.1)
                }
                Self::TwoValued(features) => (
                    normal(features, 1.0, rng)
                        .iter()
                        .map(|x| x.signum())
                        .collect(),
                    0.05,
                ),
                Self::Crowded(share) => {
                    let deviation = if rng.random_bool(share) { 0.25 } else { 1.0 };
                    (normal(24, deviation, rng), 0.15)
                }
            };
            let reading =
                |_| FeatureVector::new("simulated", mixed(moved(&own, noise, rng))).unwrap();
            Subject::new(
                format!("simulated-{number}"),
                (0..14).map(reading).collect(),
            )
        };
        (0..subjects).map(subject).collect()
    }
}

pub(crate) fn normal(len: usize, deviation: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    moved(&vec![0.0; len], deviation, rng)
}

pub(crate) fn moved(values: &[f64], deviation: f64, rng: &mut ChaCha8Rng) -> Vec<f64> {
    let step = |value: &f64| value + deviation * rng.sample::<f64, _>(StandardNormal);
    values.iter().map(step).collect()
}

/// 24 subjects of 512 bits, read with 4% errors. Bit i is a copy of `source(i)`, a coin that comes
/// up 1 with chance `ones`.
pub(crate) fn codes(ones: f64, source: fn(usize) -> usize, seed: u64) -> Vec<Subject<BitString>> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let subject = |number: usize| {
        let coins: Vec<bool> = (0..512).map(|_| rng.random_bool(ones)).collect();
        let reading = |_| {
            let bits: Vec<bool> = (0..512)
                .map(|i| coins[source(i)] ^ rng.random_bool(0.04))
                .collect();
            BitString::from_bits(&bits).unwrap()
        };
        Subject::new(format!("simulated-{number}"), (0..8).map(reading).collect())
    };
    (0..24).map(subject).collect()
}

pub(crate) fn feature_table(subjects: &[Subject<FeatureVector>]) -> Corpus {
    Corpus::new("simulated", Samples::Features(subjects.into())).unwrap()
}

pub(crate) fn bit_table(subjects: &[Subject<BitString>]) -> Corpus {
    Corpus::new("simulated", Samples::Bits(subjects.into())).unwrap()
}

/// Small locks keep the tests quick. This size holds 2^12 lockers.
pub(crate) const BUDGET: u32 = 1 << 20;
pub(crate) const TEMPLATE_BYTES: usize = 85_000;

pub(crate) fn audit(corpus: &Corpus, schemes: &[&str]) -> AuditReport {
    let options = AuditOptions {
        schemes: schemes.iter().map(|&name| name.into()).collect(),
        max_budget: Some(BUDGET),
        max_template_bytes: Some(TEMPLATE_BYTES),
        protocol: Protocol {
            search_bits: 10,
            ..Protocol::quick()
        },
        ..AuditOptions::default()
    };
    options.audit(corpus, &quiet).unwrap()
}

/// The same people, as the grid lock takes them.
pub(crate) fn viewed(people: Vec<Subject<FeatureVector>>) -> Vec<Subject<bkg_features::Views>> {
    let view = |subject: Subject<FeatureVector>| subject.convert(|own| Some(own.into()));
    people.into_iter().filter_map(view).collect()
}

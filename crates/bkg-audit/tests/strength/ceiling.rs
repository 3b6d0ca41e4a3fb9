//! The ceiling of schemes that check a hash, against their true false accept rates.

use std::fmt::Debug;

use bkg_audit::{
    Attacked, Audit, AuditReport, Auditable, KeyTrial, KeyTrials, Numeric, Protocol, SchemeReport,
    TrialKind, quiet,
};
use bkg_core::{Basis, BitString, FeatureVector, Quantiser, Subject, Tolerance};
use bkg_metrics::{column_means, mean};
use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{Binomial, ChiSquared, ContinuousCDF, DiscreteCDF, Normal};

use crate::populations::{People, audit, codes, feature_table, normal};

const NOISE: f64 = 0.02;
/// Of one feature, between a stranger's reading and the mean of an owner's seven.
const VARIANCE: f64 = 2.0 + NOISE * NOISE * 8.0 / 7.0;

/// What a scheme accepts, along so many random directions.
#[derive(Clone, Copy, Debug)]
enum Accepts {
    /// A cell of this width, with the owner in its middle.
    Cell(usize, f64),
    /// The owner's cell of a fixed lattice.
    Lattice(usize, f64),
    /// The owner's signs, but for so many.
    Signs(usize, u64),
    Ball(usize, f64),
}

impl Accepts {
    fn directions(self) -> usize {
        let (Self::Cell(count, _)
        | Self::Lattice(count, _)
        | Self::Signs(count, _)
        | Self::Ball(count, _)) = self;
        count
    }

    fn accepts(self, owner: &[f64], probe: &[f64]) -> bool {
        let mut pairs = owner.iter().zip(probe);
        match self {
            Self::Cell(_, width) => pairs.all(|(a, b)| (a - b).abs() < width / 2.0),
            Self::Lattice(_, width) => {
                pairs.all(|(a, b)| (a / width).round() == (b / width).round())
            }
            Self::Signs(_, wrong) => pairs.filter(|(a, b)| *a * *b < 0.0).count() as u64 <= wrong,
            Self::Ball(_, radius) => {
                pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>() < radius * radius
            }
        }
    }

    /// For independent standard normal features.
    fn true_bits(self) -> f64 {
        let (count, unit) = (self.directions() as f64, Normal::standard());
        let rate = match self {
            Self::Cell(_, width) => {
                (2.0 * unit.cdf(width / 2.0 / VARIANCE.sqrt()) - 1.0).powf(count)
            }
            Self::Lattice(_, width) => {
                let share =
                    |cell: f64| unit.cdf((cell + 0.5) * width) - unit.cdf((cell - 0.5) * width);
                (-99..99)
                    .map(|cell| share(cell.into()).powi(2))
                    .sum::<f64>()
                    .powf(count)
            }
            Self::Signs(_, wrong) => Binomial::new(0.5, count as u64).unwrap().cdf(wrong),
            Self::Ball(_, radius) => ChiSquared::new(count)
                .unwrap()
                .cdf(radius * radius / VARIANCE),
        };
        -rate.log2()
    }

    fn projection(self, features: usize) -> impl Fn(&[f64]) -> Vec<f64> + Clone + use<> {
        let entries = normal(
            features * self.directions(),
            1.0,
            &mut ChaCha8Rng::seed_from_u64(0),
        );
        let directions = DMatrix::from_vec(features, self.directions(), entries)
            .qr()
            .q()
            .transpose();
        move |values| (&directions * DVector::from_row_slice(values)).data.into()
    }

    fn audit(self, people: &[Subject<FeatureVector>]) -> SchemeReport {
        let scheme = checking(self, self.projection(people[0].genuine[0].values().len()));
        Audit::new("checking", scheme)
            .run(people, &Protocol::default(), &quiet)
            .unwrap()
    }
}

/// It gives strangers nothing, as if it checked a hash.
fn checking(
    accepts: Accepts,
    project: impl Fn(&[f64]) -> Vec<f64> + Clone + Send + Sync + 'static,
) -> Quantiser<FeatureVector, Vec<f64>> {
    let place = project.clone();
    Quantiser::fallible(
        move |own: &[FeatureVector], _| Some(place(&column_means(own))),
        move |probe, owner: &Vec<f64>| {
            accepts
                .accepts(owner, &project(probe.values()))
                .then(|| secret(owner))
        },
    )
}

fn secret(owner: &[f64]) -> Vec<i64> {
    owner
        .iter()
        .take(4)
        .map(|value| value.to_bits() as i64)
        .collect()
}

fn ceiling_of<S: Auditable>(audit: Audit<S>, people: &[Subject<S::Reading>]) -> f64 {
    ceiling(&audit.run(people, &Protocol::default(), &quiet).unwrap())
}

fn ceiling(report: &SchemeReport) -> f64 {
    report.attacks["impostors"].median_bits.unwrap()
}

/// Prints the figures behind docs/strength.md.
fn assert_near(what: impl Debug, estimates: [f64; 3], truths: [f64; 3]) {
    println!("{what:?}: estimates {estimates:.1?}, truths {truths:.1?}");
    for (estimate, truth) in estimates.into_iter().zip(truths) {
        assert!((0.5 * truth..=truth + 3.0).contains(&estimate), "{what:?}");
    }
}

const SEEDS: [u64; 3] = [0, 1, 2];

#[test]
fn the_ceiling_from_forty_normal_people_is_at_most_three_bits_too_high() {
    for (features, accepts) in [
        (64, Accepts::Cell(4, 0.1)),
        (48, Accepts::Cell(32, 1.5)),
        (32, Accepts::Ball(32, 3.5)),
        (64, Accepts::Signs(24, 0)),
        (128, Accepts::Signs(128, 30)),
        (12, Accepts::Lattice(12, 0.2)),
    ] {
        let estimates = SEEDS.map(|seed| {
            ceiling(&accepts.audit(&People::Normal(features, NOISE).simulate(40, seed)))
        });
        assert_near(accepts, estimates, [accepts.true_bits(); 3]);
    }
}

/// The truth is the rate among 2,000 others.
#[test]
fn so_it_is_where_people_are_more_alike_than_a_normal_model_thinks() {
    for (people, accepts) in [
        (People::FewCauses(4), Accepts::Ball(48, 1.0)),
        (People::Crowded(0.2), Accepts::Cell(24, 0.9)),
    ] {
        let all = SEEDS.map(|seed| people.simulate(2040, seed));
        let truth = |all: &Vec<Subject<FeatureVector>>| {
            let project = accepts.projection(all[0].genuine[0].values().len());
            let places = |s: &Subject<FeatureVector>| {
                [&column_means(&s.genuine[..7]), s.genuine[7].values()].map(&project)
            };
            let others: Vec<_> = all[40..].iter().map(places).collect();
            let pairs = (0..others.len()).flat_map(|a| {
                (0..others.len())
                    .filter(move |&b| a != b)
                    .map(move |b| (a, b))
            });
            -mean(pairs.map(|(a, b)| f64::from(accepts.accepts(&others[a][0], &others[b][1]))))
                .log2()
        };
        let estimates = all
            .each_ref()
            .map(|all| ceiling(&accepts.audit(&all[..40])));
        assert_near(people, estimates, all.each_ref().map(truth));
    }
}

/// Of 512 fair bits it compares 96, and forgives 16.
#[test]
fn so_it_is_for_bit_strings() {
    let estimates = SEEDS.map(|seed| {
        let scheme = Quantiser::fallible(
            |own: &[BitString], _| Some(own[0].bits().take(96).collect()),
            |probe, owner: &Vec<bool>| {
                let wrong = probe.bits().zip(owner).filter(|(a, b)| a != *b).count();
                (wrong <= 16).then(|| owner.iter().copied().map(i64::from).collect())
            },
        );
        ceiling_of(Audit::new("bits", scheme), &codes(0.5, |bit| bit, seed))
    });
    assert_near(
        "96 bits",
        estimates,
        [Accepts::Signs(96, 16).true_bits(); 3],
    );
}

/// The 12 strongest directions of 36 people in 128 features spread those people about twice as widely
/// as anyone else, which would pass for 12 bits.
#[test]
fn impostors_who_helped_to_fit_the_scheme_do_not_raise_it() {
    let accepts = Accepts::Cell(12, 0.9);
    let fit = move |training: &[&Subject<FeatureVector>], _| {
        let centres: Vec<_> = training
            .iter()
            .map(|s| DVector::from_vec(column_means(&s.genuine)))
            .collect();
        let strongest = DMatrix::from_columns(&centres)
            .svd(true, false)
            .u
            .unwrap()
            .columns(0, 12)
            .transpose();
        let project = move |values: &[f64]| -> Vec<f64> {
            (&strongest * DVector::from_row_slice(values)).data.into()
        };
        Ok(checking(accepts, project))
    };
    let estimates = SEEDS.map(|seed| {
        let people = People::Normal(128, NOISE).simulate(40, seed);
        ceiling_of(Audit::fitting("fitted", Tolerance::Fixed, fit), &people)
    });
    assert_near("fitted", estimates, [accepts.true_bits(); 3]);
}

/// Each of 20 features may lie in any other step of 0.3, so half of all strangers fit each.
#[test]
fn so_it_is_for_a_scheme_that_accepts_many_separate_ranges() {
    let estimates = SEEDS.map(|seed| {
        let scheme = Quantiser::fallible(
            |own: &[FeatureVector], _| Some(column_means(own)[..20].to_vec()),
            |probe, owner: &Vec<f64>| {
                let mut steps = owner
                    .iter()
                    .zip(probe.values())
                    .map(|(a, b)| ((a - b) / 0.3).round());
                steps.all(|steps| steps % 2.0 == 0.0).then(|| secret(owner))
            },
        );
        let people = People::Normal(64, NOISE).simulate(40, seed);
        ceiling_of(Audit::new("steps", scheme), &people)
    });
    assert_near("separate ranges", estimates, [20.0; 3]);
}

/// Half of all values are 0, as after a network's rectifier. One column's true rate is counted among 2,000 others.
#[test]
fn so_it_is_where_many_people_share_a_value() {
    let rectified = |seed| {
        let positive = |r: &FeatureVector| r.sibling(r.values().iter().map(|v| v.max(0.0)));
        let people = People::Normal(64, NOISE).simulate(2040, seed);
        people
            .iter()
            .map(|s| s.try_map(positive).unwrap())
            .collect::<Vec<_>>()
    };
    let all = SEEDS.map(rectified);
    let estimates = all.each_ref().map(|all| {
        let scheme = checking(Accepts::Cell(12, 0.2), |values| values[..12].to_vec());
        ceiling_of(Audit::new("rectified", scheme), &all[..40])
    });
    let pairs = all[0][40..].iter().zip(&all[1][40..]).flat_map(|(a, b)| {
        column_means(&a.genuine[..7])
            .into_iter()
            .zip(b.genuine[7].values())
    });
    let truth = -12.0 * mean(pairs.map(|(a, b)| f64::from((a - b).abs() < 0.1))).log2();
    assert_near("rectified", estimates, [truth; 3]);
}

/// Along random directions, nothing shows that other steps match too. But there are only 2^20 keys.
#[test]
fn no_strength_is_above_the_number_of_keys_that_the_elements_can_spell() {
    let project = Accepts::Cell(20, 0.0).projection(64);
    let place = project.clone();
    let scheme = Quantiser::new(
        move |own: &[FeatureVector], _| {
            place(&column_means(own))
                .iter()
                .map(|at| at.rem_euclid(0.3))
                .collect()
        },
        move |probe, offsets: &Vec<f64>| {
            let steps = project(probe.values())
                .into_iter()
                .zip(offsets)
                .map(|(at, offset)| ((at - offset) / 0.3).round());
            steps.map(|steps| steps.rem_euclid(2.0) as i64).collect()
        },
    );
    let protocol = Protocol {
        search_bits: 8,
        ..Protocol::default()
    };
    let people = People::Normal(64, NOISE).simulate(40, 0);
    let report = Audit::new("steps", scheme)
        .guessing_elements()
        .run(&people, &protocol, &quiet)
        .unwrap();
    assert!(
        report
            .strength
            .median_bits
            .is_some_and(|bits| bits <= 20.0 + 1e-9)
    );
}

/// A reading that cannot be made up, as a pen's cannot.
#[derive(Clone)]
struct Opaque(Vec<f64>);

impl Numeric for Opaque {
    fn numbers(&self) -> Vec<f64> {
        self.0.clone()
    }
}

/// Signs of four hidden causes differ in few ways, though there are 48. The truth is the rate among 2,000 others.
#[test]
fn a_key_table_and_readings_that_cannot_be_made_up_get_it_from_their_elements() {
    let signs =
        |reading: &Opaque| -> Vec<i64> { reading.0.iter().map(|&v| i64::from(v > 0.0)).collect() };
    for people in [People::FewCauses(6), People::Normal(32, NOISE)] {
        let all = SEEDS.map(|seed| {
            let opaque = |s: &Subject<FeatureVector>| {
                s.try_map(|r| Ok::<_, ()>(Opaque(r.values().into())))
                    .unwrap()
            };
            people
                .simulate(2040, seed)
                .iter()
                .map(opaque)
                .collect::<Vec<_>>()
        });
        let truths = all.each_ref().map(|all| {
            let keys = |sample: usize| all[40..].iter().map(move |s| signs(&s.genuine[sample]));
            let probes: Vec<_> = keys(7).collect();
            let matches = keys(0).enumerate().map(|(a, key)| {
                probes
                    .iter()
                    .enumerate()
                    .filter(|&(b, probe)| a != b && *probe == key)
                    .count()
            });
            match people {
                People::Normal(features, _) => features as f64,
                _ => (2000.0 * 1999.0 / matches.sum::<usize>() as f64).log2(),
            }
        });
        let in_a_table = all.each_ref().map(|all| {
            let rows = all[..40].iter().flat_map(|owner| {
                let row =
                    |of: &Subject<_>, kind, own| KeyTrial::new(&owner.id, &of.id, kind, signs(own));
                let first = move |other: &'_ Subject<Opaque>| match owner.id == other.id {
                    true => (TrialKind::Enroll, 0),
                    false => (TrialKind::Random, 7),
                };
                let others = all[..40]
                    .iter()
                    .map(move |other| row(other, first(other).0, &other.genuine[first(other).1]));
                others.chain(
                    owner.genuine[7..]
                        .iter()
                        .map(move |probe| row(owner, TrialKind::Genuine, probe)),
                )
            });
            let protocol = Protocol {
                search_bits: 8,
                ..Protocol::default()
            };
            ceiling(
                &KeyTrials::new("signs", rows)
                    .unwrap()
                    .audit(&protocol, &quiet)
                    .unwrap()
                    .schemes[0],
            )
        });
        assert_near((people, "in a table"), in_a_table, truths);
        let live = all.each_ref().map(|all| {
            let scheme = Quantiser::new(|_, _| (), move |reading, ()| signs(reading));
            ceiling_of(Audit::new("signs", scheme).scoring_elements(), &all[..40])
        });
        assert_near((people, "opaque"), live, truths);
    }
}

#[test]
fn a_checking_scheme_reads_at_most_and_is_told_to_supply_its_elements() {
    let people = People::Normal(64, NOISE).simulate(40, 0);
    let report = Accepts::Signs(24, 0).audit(&people);
    assert_eq!(report.attacked, Attacked::Generic);
    assert_eq!(report.strength.median_bits, Some(ceiling(&report)));
    assert_eq!(report.strength.median_basis, Some(Basis::Extrapolated));
    assert!(
        report
            .warning
            .unwrap()
            .contains("elements(reading, template)")
    );
}

/// The strength is then set by one pair in 780, whom the summary must point to.
#[test]
fn one_person_under_two_names_is_named() {
    let mut people = People::Normal(24, 0.15).simulate(40, 0);
    let again = |reading: &FeatureVector| {
        reading
            .sibling(reading.values().iter().map(|v| v + 0.01))
            .unwrap()
    };
    people[31].genuine = people[7].genuine.iter().map(again).collect();
    let corpus = feature_table(&people);
    let mut report = audit(&corpus, &["grid-lock"]);
    report.schemes.push(Accepts::Ball(24, 1.5).audit(&people));
    for scheme in &report.schemes {
        assert_eq!(scheme.nearest_pairs[0], ["simulated-31", "simulated-7"]);
        let alone = AuditReport::new(
            report.corpus.clone(),
            Protocol::default(),
            vec![scheme.clone()],
        );
        let summary = alone.document().summary().to_string();
        assert!(
            summary
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .contains("simulated-31 and simulated-7"),
            "{summary}"
        );
    }
}

#[test]
fn the_biometric_hash_on_four_hidden_causes_is_held_to_its_impostors() {
    let report = audit(
        &feature_table(&People::FewCauses(4).simulate(40, 2)),
        &["biometric-hash"],
    );
    let hash = &report.schemes[0];
    assert!(
        hash.strength.median_bits <= Some(ceiling(hash)) && ceiling(hash) < 24.0,
        "{}",
        ceiling(hash)
    );
}

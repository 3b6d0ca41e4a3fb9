//! The attack `subset-guessing`.
//!
//! Within one locker, the model predicts each bit's sign s (+1 for 0, −1 for 1) from the signs
//! before it, through its *field* f, which is half the log odds of +1:
//!
//! ```text
//! f = atanh(leaning) + Σ atanh(covariance) · (earlier sign − its leaning)
//! P(s) = 1 / (1 + exp(−2 f s))
//! ```
//!
//! A value's *cost* is Σ −log2 P(s), and its rank is the number of (locker, value) pairs that cost
//! no more.

use std::f32::consts::LOG2_E;
use std::ops::ControlFlow;

use bkg_core::BitString;
use bkg_core::templates::SampleProfile;

use super::subsets::member;
use super::{BitModel, Subsets};
use crate::locks::grid::locker_counts;

/// An attacker who tries (locker, value) pairs in order of probability, so that a subject falls at
/// their luckiest locker. Where lockers are alike, most of that work is wasted, so it is priced on
/// the first 1, 4, 16, … lockers and on all of them, and the cheapest counts.
#[derive(Clone, Debug)]
pub struct SubsetGuessing {
    groups: Vec<Group>,
    /// Sampled costs in rising order, each with log2 of one locker's values that cost no more.
    ranks: Vec<(f32, f64)>,
}

#[derive(Clone, Debug)]
struct Group {
    bits: Vec<u16>,
    /// Each member's field before any earlier sign is counted.
    leanings: Vec<Field>,
    parents: Vec<Parent>,
}

/// An earlier group whose signs matter to this one's.
#[derive(Clone, Debug)]
struct Parent {
    group: usize,
    /// The number of its possible [`Choice`]s.
    choices: usize,
    /// What it adds to the field: a row per member of this group, and an entry per choice.
    terms: Vec<i16>,
}

/// Twice the number of a group's picked member, plus its bit.
type Choice = u16;

/// A field in whole `UNIT`s, so that a pass over all lockers only looks up and adds.
type Field = i32;
const UNIT: f32 = 1.0 / 1024.0;

/// Lockers are priced this many at a time, so that each table is used while it is in the cache.
const BATCH: usize = 2048;
/// Pairs of groups whose mean squared covariance is under this are taken as independent.
const LEAST_COUPLING: f32 = 1e-4;
const DRAWS: usize = 6000;
/// Values are drawn from the model sharpened by each of these, to reach its likeliest values.
const SHARPNESS: [f32; 6] = [1.0, 1.5, 2.2, 3.2, 5.0, 9.0];
/// Costs this close, in bits, differ only by rounding.
const TIE: f32 = 0.01;

/// One bit of one locker, as [`SubsetGuessing::walk`] comes to it.
#[derive(Clone, Copy)]
struct Place {
    locker: usize,
    group: usize,
    member: usize,
    field: Field,
}

impl Place {
    fn likelier_bit(self) -> bool {
        self.field < 0
    }

    /// f · s.
    fn field_towards(self, bit: bool) -> Field {
        self.field * (1 - 2 * Field::from(bit))
    }
}

impl SubsetGuessing {
    /// The attacker on templates of `profile`. Its ranks are Monte-Carlo estimates, from a fixed
    /// seed.
    pub fn new(model: &BitModel, profile: &SampleProfile) -> Self {
        let groups = &profile.parameters().groups;
        let group = |(number, bits): (usize, &Vec<u16>)| {
            let leaning = |&bit: &u16| in_units(atanh(model.leaning(bit.into()))).into();
            let parent = |earlier| Parent::new(model, bits, earlier, &groups[earlier]);
            Group {
                bits: bits.clone(),
                leanings: bits.iter().map(leaning).collect(),
                parents: (0..number).filter_map(parent).collect(),
            }
        };
        let mut attacker = Self {
            groups: groups.iter().enumerate().map(group).collect(),
            ranks: Vec::new(),
        };
        attacker.ranks = attacker.sample_ranks();
        attacker
    }

    /// An estimate of log2 of the pairs tried before one opens a template enrolled on `enrolled`.
    /// `subsets` are of the profile that the attacker was made for.
    ///
    /// A masked bit earns nothing by being odd: it is priced as the attacker's first guess at it.
    pub fn rank_bits(&self, subsets: &Subsets<'_>, enrolled: &BitString) -> f64 {
        let known = |&bit: &u16| {
            enrolled
                .is_valid(bit.into())
                .then(|| enrolled.bit(bit.into()))
        };
        let groups = self.groups.iter();
        let bits: Vec<Vec<_>> = groups.map(|g| g.bits.iter().map(known).collect()).collect();
        let costs = self.costs(subsets, |at| {
            bits[at.group][at.member].unwrap_or(at.likelier_bit())
        });
        let on_first =
            |lockers: usize| (lockers as f64).log2() + self.rank_of(least(&costs[..lockers]));
        // Trying every value of any one locker is never dearer.
        let exhaustive = self.groups.len() as f64 - 1.0;
        locker_counts(costs.len())
            .map(on_first)
            .fold(exhaustive, f64::min)
            .max(0.0)
    }

    /// An estimate of the weakest subset's min-entropy, from above: it takes the likelier value of
    /// each bit in turn.
    pub fn weakest_subset_bits(&self, subsets: &Subsets<'_>) -> f64 {
        least(&self.costs(subsets, Place::likelier_bit)).into()
    }

    /// Each locker's cost, for the value whose bits `bit_at` gives.
    fn costs(&self, subsets: &Subsets<'_>, bit_at: impl Fn(Place) -> bool) -> Vec<f32> {
        let surprises = Surprises::new();
        let mut costs = vec![0.0; subsets.parameters.lockers as usize];
        let _ = subsets.for_each_batch(BATCH, |first, picks| {
            let costs = &mut costs[first..];
            self.walk(picks, |place| {
                let bit = bit_at(place);
                costs[place.locker] += surprises.of(place.field_towards(bit));
                bit
            });
            ControlFlow::<()>::Continue(())
        });
        costs
    }

    /// Goes through some lockers' bits, group by group, and lets `decide` give each its value.
    fn walk(&self, picks: &[u8], mut decide: impl FnMut(Place) -> bool) {
        let mut choices: Vec<Vec<Choice>> = Vec::with_capacity(self.groups.len());
        for (number, group) in self.groups.iter().enumerate() {
            let lockers = picks.chunks_exact(self.groups.len());
            let members: Vec<usize> = lockers
                .map(|picks| member(picks[number], group.bits.len()))
                .collect();
            let mut fields: Vec<Field> = members.iter().map(|&m| group.leanings[m]).collect();
            for parent in &group.parents {
                parent.add_terms(&mut fields, &members, &choices[parent.group]);
            }
            let choose = |(locker, (member, field))| {
                let bit = decide(Place {
                    locker,
                    group: number,
                    member,
                    field,
                });
                2 * member as Choice + Choice::from(bit)
            };
            choices.push(
                members
                    .into_iter()
                    .zip(fields)
                    .enumerate()
                    .map(choose)
                    .collect(),
            );
        }
    }

    /// Importance sampling: a value drawn with chance q stands for 1 / (draws · q) values,
    /// where q is the mean over the sharpened models.
    fn sample_ranks(&self) -> Vec<(f32, f64)> {
        let places = DRAWS * self.groups.len();
        let (mut picks, mut dice) = (vec![0; places], vec![[0; 2]; places]);
        let mut stream = blake3::Hasher::new().finalize_xof();
        stream.fill(&mut picks);
        stream.fill(dice.as_flattened_mut());

        // Each draw's cost under each sharpened model. The first is the model itself.
        let mut costs = vec![[0.0; SHARPNESS.len()]; DRAWS];
        self.walk(&picks, |place| {
            let draw = place.locker;
            let sharpened = SHARPNESS[draw % SHARPNESS.len()] * place.field as f32 * UNIT;
            let die = f32::from(u16::from_le_bytes(dice[place.group * DRAWS + draw])) / 65536.0;
            let bit = die >= (-surprise(sharpened)).exp2();
            for (cost, sharpness) in costs[draw].iter_mut().zip(SHARPNESS) {
                *cost += surprise(sharpness * place.field_towards(bit) as f32 * UNIT);
            }
            bit
        });
        costs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut values = 0.0;
        let cumulative = costs.into_iter().map(|costs| {
            let chance = bkg_metrics::mean(costs.map(|cost| (-f64::from(cost)).exp2()));
            values += 1.0 / (DRAWS as f64 * chance);
            (costs[0], values.log2())
        });
        cumulative.collect()
    }

    fn rank_of(&self, cost: f32) -> f64 {
        let (least_cost, least_rank) = self.ranks[0];
        match self.ranks.partition_point(|rank| rank.0 <= cost + TIE) {
            0 => least_rank - f64::from(least_cost - cost),
            cheaper => self.ranks[cheaper - 1].1,
        }
    }
}

fn least(costs: &[f32]) -> f32 {
    costs.iter().copied().fold(f32::INFINITY, f32::min)
}

impl Parent {
    /// What the `earlier` bits, of group number `group`, say of `own`, if that is anything.
    fn new(model: &BitModel, own: &[u16], group: usize, earlier: &[u16]) -> Option<Self> {
        let pairs = || {
            own.iter()
                .flat_map(|&a| earlier.iter().map(move |&b| (a.into(), b.into())))
        };
        let coupling: f32 = pairs().map(|(a, b)| model.covariance(a, b).powi(2)).sum();
        let terms = |(a, b)| {
            let weight = atanh(model.covariance(a, b));
            [1.0, -1.0].map(|sign| in_units(weight * (sign - model.leaning(b))))
        };
        (coupling > LEAST_COUPLING * (own.len() * earlier.len()) as f32).then(|| Self {
            group,
            choices: 2 * earlier.len(),
            terms: pairs().flat_map(terms).collect(),
        })
    }

    /// For each locker, adds the term for its member of this group and its choice in the parent.
    fn add_terms(&self, fields: &mut [Field], members: &[usize], choices: &[Choice]) {
        for ((field, member), &choice) in fields.iter_mut().zip(members).zip(choices) {
            *field += Field::from(self.terms[member * self.choices + usize::from(choice)]);
        }
    }
}

/// [`surprise`] as a table, for fields from −8 to 8.
struct Surprises([f32; Self::LEN]);

impl Surprises {
    const LEN: usize = 2048;
    /// The entry for a field of 0.
    const MIDDLE: Field = Self::LEN as Field / 2;
    /// The `UNIT`s from one entry to the next.
    const STEP: Field = 8;

    fn new() -> Self {
        let field = |entry: usize| (entry as Field - Self::MIDDLE) * Self::STEP;
        Self(std::array::from_fn(|entry| {
            surprise(field(entry) as f32 * UNIT)
        }))
    }

    fn of(&self, field: Field) -> f32 {
        let nearest = Self::MIDDLE + (field + Self::STEP / 2).div_euclid(Self::STEP);
        self.0[nearest.clamp(0, Self::LEN as Field - 1) as usize]
    }
}

/// −log2 P(s), given f · s.
fn surprise(field: f32) -> f32 {
    LOG2_E * ((-2.0 * field).max(0.0) + (-2.0 * field.abs()).exp().ln_1p())
}

/// Bounded, since no estimate from a population is ever a certainty.
fn atanh(mean_sign: f32) -> f32 {
    mean_sign.clamp(-0.99, 0.99).atanh()
}

fn in_units(field: f32) -> i16 {
    (field / UNIT).round() as i16
}

#[cfg(test)]
mod tests {
    use bkg_core::Rings;
    use bkg_core::templates::SampleParameters;

    use super::*;

    /// Each of 40 bits copies the one before with chance 3/4.
    fn chain(number: u32) -> BitString {
        let mut draws = [0; 40];
        blake3::Hasher::new()
            .update(&number.to_le_bytes())
            .finalize_xof()
            .fill(&mut draws);
        let bits = draws.iter().scan(draws[0] & 1 == 1, |bit, draw| {
            *bit ^= *draw < 64;
            Some(*bit)
        });
        BitString::from_bits(&bits.collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn the_estimate_is_within_a_bit_of_counting_every_pair() {
        let population: Vec<BitString> = (0..1000).map(chain).collect();
        let model = BitModel::fit(
            &population.iter().map(|own| vec![own]).collect::<Vec<_>>(),
            None,
        )
        .unwrap();
        let profile = SampleProfile::new(SampleParameters {
            bits: 40,
            rings: Rings::IRIS,
            max_rotation: 0,
            groups: (0..10)
                .map(|group| (4 * group..4 * group + 4).collect())
                .collect(),
            lockers: 200,
            error_rate: 0.1,
            budget: 200,
            ..SampleParameters::default()
        });
        let profile = profile.unwrap();
        let attacker = SubsetGuessing::new(&model, &profile);
        let subsets = Subsets::salted(&profile, &[1; 32]);

        let mut all = Vec::new();
        for value in 0..1 << 10 {
            let _ = subsets.for_each_batch(BATCH, |_, picks| {
                let mut costs = vec![0.0; 200];
                attacker.walk(picks, |place| {
                    let bit = value >> place.group & 1 == 1;
                    costs[place.locker] += surprise(UNIT * place.field_towards(bit) as f32);
                    bit
                });
                all.extend(costs);
                ControlFlow::<()>::Continue(())
            });
        }
        all.sort_by(f32::total_cmp);
        for cost in [all[500], all[5000], all[50_000]] {
            let counted = (all.iter().filter(|&&other| other <= cost).count() as f64).log2();
            let estimated = 200f64.log2() + attacker.rank_of(cost);
            assert!(
                (counted - estimated).abs() < 1.0,
                "{cost}: {counted} counted, {estimated} estimated"
            );
        }
    }
}

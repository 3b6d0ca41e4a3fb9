use std::f32::consts::LOG2_E;
use std::ops::ControlFlow;

use bkg_core::{BitString, LockProfile, SampleProfile};

use super::subsets::member;
use super::{BitModel, Subsets};

/// An attacker who tries (locker, value) pairs in order of probability, over all lockers at once.
///
/// Its model predicts each bit of a subset from the earlier ones, by logistic regression with
/// weights `atanh(covariance)`. A subject falls at their luckiest locker.
#[derive(Clone, Debug)]
pub struct SubsetGuessing {
    groups: Vec<Group>,
    /// The length of a parent's rows.
    stride: usize,
    /// Sampled costs in rising order, each with log2 of the pairs estimated to cost no more.
    ranks: Vec<(f32, f64)>,
}

#[derive(Clone, Debug)]
struct Group {
    bits: Vec<u16>,
    /// Half the log odds of each member's sign, in `UNIT`s.
    leanings: Vec<i32>,
    /// Earlier groups that matter, and what each adds to that: a row per member of this group,
    /// with an entry for each [`Choice`] in the earlier one.
    parents: Vec<(usize, Vec<i16>)>,
}

/// Twice the number of a group's picked member, plus its bit.
type Choice = u16;

/// Log odds are whole numbers of this, so that a pass over all lockers only looks up and adds.
const UNIT: f32 = 1.0 / 1024.0;
/// Lockers are priced this many at a time, so that each table is used while it is in the cache.
const BATCH: usize = 2048;
/// Pairs of groups whose mean squared covariance is under this are taken as independent.
const LEAST_COUPLING: f32 = 1e-4;
const DRAWS: usize = 6000;
/// Values are drawn from the model sharpened by each of these, to reach its likeliest values.
const SHARPNESS: [f32; 6] = [1.0, 1.5, 2.2, 3.2, 5.0, 9.0];

impl SubsetGuessing {
    /// The attacker on templates of `profile`. Its ranks are Monte-Carlo estimates, from a fixed
    /// seed.
    pub fn new(model: &BitModel, profile: &SampleProfile) -> Self {
        let groups = &profile.parameters().groups;
        let stride = 2 * groups.iter().map(Vec::len).max().unwrap_or(0);
        let weight =
            |covariance: f32| (covariance.clamp(-0.99, 0.99).atanh() / UNIT).round() as i16;
        let group = |(number, bits): (usize, &Vec<u16>)| {
            let parent = |(index, earlier): (usize, &Vec<u16>)| {
                let (mut weights, mut coupling) = (vec![0; bits.len() * stride], 0.0);
                for (row, &own) in weights.chunks_mut(stride).zip(bits) {
                    for (entries, &other) in row.as_chunks_mut().0.iter_mut().zip(earlier) {
                        let covariance = model.covariance(own.into(), other.into());
                        if covariance != 0.0 {
                            *entries = [weight(covariance), -weight(covariance)];
                            coupling += covariance * covariance;
                        }
                    }
                }
                (coupling > LEAST_COUPLING * (bits.len() * earlier.len()) as f32)
                    .then_some((index, weights))
            };
            Group {
                bits: bits.clone(),
                leanings: bits
                    .iter()
                    .map(|&bit| weight(model.leaning(bit.into())).into())
                    .collect(),
                parents: groups[..number]
                    .iter()
                    .enumerate()
                    .filter_map(parent)
                    .collect(),
            }
        };
        let mut attacker = Self {
            groups: groups.iter().enumerate().map(group).collect(),
            stride,
            ranks: Vec::new(),
        };
        attacker.ranks = attacker.sample_ranks(profile.lockers() as f64);
        attacker
    }

    /// An estimate of log2 of the pairs tried before one opens a template enrolled on `enrolled`.
    /// `subsets` are of the profile that the attacker was made for.
    pub fn rank_bits(&self, subsets: &Subsets<'_>, enrolled: &BitString) -> f64 {
        let bits = |group: &Group| {
            group
                .bits
                .iter()
                .map(|&bit| enrolled.bit(bit.into()))
                .collect()
        };
        let bits: Vec<Vec<bool>> = self.groups.iter().map(bits).collect();
        self.rank_of(self.least_cost(subsets, |group, member, _| bits[group][member]))
    }

    /// An estimate of the weakest subset's min-entropy, from above: it takes the likelier value of
    /// each bit in turn.
    pub fn weakest_subset_bits(&self, subsets: &Subsets<'_>) -> f64 {
        self.least_cost(subsets, |_, _, field| field < 0).into()
    }

    /// The least cost in bits, over all lockers, of the value whose bits `bit` gives.
    fn least_cost(&self, subsets: &Subsets<'_>, bit: impl Fn(usize, usize, i32) -> bool) -> f32 {
        let surprises: [f32; 2048] =
            std::array::from_fn(|step| surprise((step as f32 - 1024.0) * 8.0 * UNIT));
        let mut least = f32::INFINITY;
        let _ = subsets.for_each_batch(BATCH, |_, picks| {
            let mut costs = vec![0.0; picks.len() / self.groups.len()];
            self.walk(picks, |locker, group, member, field| {
                let bit = bit(group, member, field);
                let towards = field * (1 - 2 * i32::from(bit));
                costs[locker] += surprises[(1024 + ((towards + 4) >> 3)).clamp(0, 2047) as usize];
                bit
            });
            least = costs.into_iter().fold(least, f32::min);
            ControlFlow::<()>::Continue(())
        });
        least
    }

    /// Goes through some lockers' bits, group by group. `decide` gets each bit's locker, group,
    /// member number and half log odds of being 0 given the earlier ones, and returns the bit.
    fn walk(&self, picks: &[u8], mut decide: impl FnMut(usize, usize, usize, i32) -> bool) {
        let mut choices: Vec<Vec<Choice>> = Vec::with_capacity(self.groups.len());
        for (number, group) in self.groups.iter().enumerate() {
            let own = picks
                .chunks_exact(self.groups.len())
                .map(|picks| member(picks[number], group.bits.len()));
            let members: Vec<usize> = own.collect();
            let rows: Vec<u32> = members
                .iter()
                .map(|member| (member * self.stride) as u32)
                .collect();
            let mut fields: Vec<i32> = members
                .iter()
                .map(|&member| group.leanings[member])
                .collect();
            for (parent, weights) in &group.parents {
                for ((field, &row), &choice) in fields.iter_mut().zip(&rows).zip(&choices[*parent])
                {
                    *field += i32::from(weights[row as usize + usize::from(choice)]);
                }
            }
            let decided =
                members
                    .into_iter()
                    .zip(fields)
                    .enumerate()
                    .map(|(locker, (member, field))| {
                        2 * member as Choice + Choice::from(decide(locker, number, member, field))
                    });
            choices.push(decided.collect());
        }
    }

    /// Importance sampling: a draw of probability q stands for 1 / (draws · q) values, where q is
    /// the mean over the sharpened models.
    fn sample_ranks(&self, lockers: f64) -> Vec<(f32, f64)> {
        let mut stream = blake3::Hasher::new().finalize_xof();
        let (mut picks, mut dice) = (
            vec![0; DRAWS * self.groups.len()],
            vec![[0; 2]; DRAWS * self.groups.len()],
        );
        stream.fill(&mut picks);
        stream.fill(dice.as_flattened_mut());
        let mut costs = vec![[0.0; SHARPNESS.len()]; DRAWS];
        self.walk(&picks, |draw, group, _, field| {
            let (field, sharpness) = (field as f32 * UNIT, SHARPNESS[draw % SHARPNESS.len()]);
            let die = f32::from(u16::from_le_bytes(dice[group * DRAWS + draw]));
            let bit = die >= 65536.0 * (-surprise(sharpness * field)).exp2();
            let towards = if bit { -field } else { field };
            costs[draw]
                .iter_mut()
                .zip(SHARPNESS)
                .for_each(|(cost, s)| *cost += surprise(s * towards));
            bit
        });
        costs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let mut pairs = 0.0;
        let cumulative = costs.into_iter().map(|costs| {
            let chance = costs
                .iter()
                .map(|&cost| (-f64::from(cost)).exp2())
                .sum::<f64>()
                / costs.len() as f64;
            pairs += lockers / (DRAWS as f64 * chance);
            (costs[0], pairs.log2())
        });
        cumulative.collect()
    }

    fn rank_of(&self, cost: f32) -> f64 {
        let bits = match self
            .ranks
            .partition_point(|&(other, _)| other <= cost + 0.01)
        {
            0 => self.ranks[0].1 - f64::from(self.ranks[0].0 - cost),
            cheaper => self.ranks[cheaper - 1].1,
        };
        // Trying every value of any one locker is never dearer.
        bits.clamp(0.0, self.groups.len() as f64 - 1.0)
    }
}

/// −log2 of the chance of a sign whose half log odds are `field`.
fn surprise(field: f32) -> f32 {
    LOG2_E * ((-2.0 * field).max(0.0) + (-2.0 * field.abs()).exp().ln_1p())
}

#[cfg(test)]
mod tests {
    use bkg_core::{Provenance, Rings, SampleParameters};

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
            provenance: Provenance::default(),
        });
        let profile = profile.unwrap();
        let (attacker, subsets) = (
            SubsetGuessing::new(&model, &profile),
            Subsets::salted(&profile, &[1; 32]),
        );

        let mut all = Vec::new();
        for value in 0..1 << 10 {
            let _ = subsets.for_each_batch(BATCH, |_, picks| {
                let mut costs = vec![0.0; 200];
                attacker.walk(picks, |locker, group, _, field| {
                    let bit = value >> group & 1 == 1;
                    costs[locker] += surprise(UNIT * if bit { -field } else { field } as f32);
                    bit
                });
                all.extend(costs);
                ControlFlow::<()>::Continue(())
            });
        }
        all.sort_by(f32::total_cmp);
        for cost in [all[500], all[5000], all[50_000]] {
            let counted = (all.iter().filter(|&&other| other <= cost).count() as f64).log2();
            let estimated =
                attacker.ranks[attacker.ranks.partition_point(|rank| rank.0 <= cost) - 1].1;
            assert!(
                (counted - estimated).abs() < 1.0,
                "{cost}: {counted} counted, {estimated} estimated"
            );
        }
    }
}

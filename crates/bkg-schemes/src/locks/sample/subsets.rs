use std::ops::ControlFlow;

use bkg_core::templates::{SampleParameters, SampleProfile, SampleTemplate};
use bkg_core::{BitString, ReadingError};

use super::plan::{MAX_FLIPS, Plan, Turns, chances};
use crate::locks::keyed_hash::BATCH;

/// Which bits each locker of a template depends on. They are public, and never stored.
///
/// The method is fixed for ever. BLAKE3, in its key derivation mode with the label
/// "bkg v1 sample-lock subsets", turns the salt into a stream of bytes. Each locker takes the next
/// byte b for each group, and uses that group's member number `b · len / 256`.
#[derive(Clone, Debug)]
pub struct Subsets<'a> {
    pub(super) parameters: &'a SampleParameters,
    stream: blake3::OutputReader,
}

/// Trials that are decided side by side, one to a bit.
type Lanes = [u64; 8];
const LANES: usize = 512;

/// Up to so many trials, each a turned probe and its plan.
struct LaneSet<'a> {
    trials: &'a [(BitString, Plan)],
    /// For each bit of each group. A doubtful bit is never counted as wrong, so this finds too many.
    not_wrong: Vec<Vec<Lanes>>,
    /// The most errors that any of them mends.
    flips: usize,
    /// Those that have opened no locker yet.
    waiting: Lanes,
}

impl<'a> LaneSet<'a> {
    fn new(
        parameters: &SampleParameters,
        enrolled: &BitString,
        trials: &'a [(BitString, Plan)],
    ) -> Self {
        let mut by_bit = vec![Lanes::default(); 8 * enrolled.bytes().len()];
        let mut waiting = Lanes::default();
        for (lane, (turned, _)) in trials.iter().enumerate() {
            waiting[lane / 64] |= 1 << (lane % 64);
            let valid = turned.mask();
            for (index, (lanes, (own, other))) in by_bit
                .chunks_mut(8)
                .zip(enrolled.bytes().iter().zip(turned.bytes()))
                .enumerate()
            {
                let right = !((own ^ other) & valid.map_or(u8::MAX, |valid| valid[index]));
                for (lanes, shift) in lanes.iter_mut().zip((0..8).rev()) {
                    lanes[lane / 64] |= u64::from(right >> shift & 1) << (lane % 64);
                }
            }
        }
        let of_group = |group: &Vec<u16>| {
            group
                .iter()
                .map(|&bit| by_bit.get(usize::from(bit)).copied().unwrap_or_default())
                .collect()
        };
        Self {
            not_wrong: parameters.groups.iter().map(of_group).collect(),
            flips: trials
                .iter()
                .map(|(_, plan)| plan.extent()[1])
                .fold(0, usize::max),
            trials,
            waiting,
        }
    }
}

impl<'a> Subsets<'a> {
    /// The subsets of `template`.
    pub fn of(template: &'a SampleTemplate) -> Self {
        Self::salted(template.profile(), &template.seal().salt)
    }

    /// For each of `probes`, whether its search has a guess that is `enrolled`'s subset: exactly whether
    /// key generation would succeed, with no hashing.
    ///
    /// # Errors
    ///
    /// If a reading is not of the profile's kind and length.
    pub fn would_open(
        &self,
        enrolled: &BitString,
        probes: &[&BitString],
    ) -> Result<Vec<bool>, ReadingError> {
        let (parameters, mut trials) = (self.parameters, Vec::new());
        for probe in probes {
            probe.bytes_of(parameters.bits as usize)?;
            let turns = Turns::new(parameters, probe);
            let plan = Plan::new(parameters, &turns, 1.0);
            trials.extend(turns.0.into_iter().map(|turned| (turned, plan)));
        }
        // One pass over the lockers serves every set of lanes, since making their picks is the slow part.
        let mut sets: Vec<_> = trials
            .chunks(LANES)
            .map(|trials| LaneSet::new(parameters, enrolled, trials))
            .collect();
        let _ = self.for_each_batch(64 * BATCH, |first, picks| {
            for LaneSet {
                trials,
                not_wrong,
                flips,
                waiting,
            } in &mut sets
            {
                let mut opens = |locker: usize, lane: usize| {
                    let picks = &picks[locker * not_wrong.len()..];
                    self.tries(&trials[lane], first + locker, picks, enrolled)
                };
                open_lanes(not_wrong, picks, *flips, waiting, &mut opens);
            }
            match sets.iter().all(|set| set.waiting == Lanes::default()) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        let is_open =
            |trial: usize| sets[trial / LANES].waiting[trial % LANES / 64] >> (trial % 64) & 1 == 0;
        let opens: Vec<bool> = (0..trials.len()).map(is_open).collect();
        let rotations = 1 + 2 * usize::from(parameters.max_rotation);
        Ok(opens
            .chunks(rotations)
            .map(|turns| turns.contains(&true))
            .collect())
    }

    /// Whether a search from one turned probe tries `enrolled`'s subset in the locker with these `picks`.
    fn tries(
        &self,
        (turned, plan): &(BitString, Plan),
        number: usize,
        picks: &[u8],
        enrolled: &BitString,
    ) -> bool {
        let (mut doubts, mut flips, mut is_as_read) = (0, 0, true);
        for (group, &pick) in self.parameters.groups.iter().zip(picks) {
            let bit = usize::from(group[member(pick, group.len())]);
            let differs = turned.bit(bit) != enrolled.bit(bit);
            doubts += usize::from(!turned.is_valid(bit));
            flips += usize::from(turned.is_valid(bit) && differs);
            is_as_read &= !differs;
        }
        is_as_read || number < plan.lockers(doubts, flips)
    }

    /// The expected number of (locker, rotation) pairs that `probe` opens, over all salts and all
    /// fillings of `enrolled`'s masked bits. The chance of a rejection is about e to the minus this.
    pub fn expected_openings(
        parameters: &SampleParameters,
        enrolled: &BitString,
        probe: &BitString,
    ) -> f64 {
        let (own, turns) = (enrolled.signs(), Turns::new(parameters, probe));
        let plan = Plan::new(parameters, &turns, 1.0);
        let (mut as_read, mut searched) = (0.0, 0.0);
        for turned in &turns.0 {
            let firm = turned.signs();
            let read: Vec<i8> = turned.bits().map(|bit| 1 - 2 * i8::from(bit)).collect();
            let groups = || parameters.groups.iter();
            as_read += groups()
                .map(|group| agreement(group, &own, &read))
                .product::<f64>();
            let shares = groups().map(|group| {
                let doubtful = group
                    .iter()
                    .filter(|&&bit| firm.get(usize::from(bit)) == Some(&0))
                    .count() as f64
                    / group.len() as f64;
                // `agreement` counts half of the doubtful bits as wrong.
                (
                    doubtful,
                    1.0 - agreement(group, &own, &firm) - doubtful / 2.0,
                )
            });
            let classes = chances(shares, plan.extent());
            let tried = classes.as_flattened().iter().zip(plan.0.as_flattened());
            searched += tried
                .map(|(chance, &lockers)| chance * f64::from(lockers))
                .sum::<f64>();
        }
        (f64::from(parameters.lockers) * as_read).max(searched)
    }

    pub(super) fn salted(profile: &'a SampleProfile, salt: &[u8; 32]) -> Self {
        let mut hasher = blake3::Hasher::new_derive_key("bkg v1 sample-lock subsets");
        Self {
            parameters: profile.parameters(),
            stream: hasher.update(salt).finalize_xof(),
        }
    }

    /// Calls `each` with the number of a batch's first locker, and its lockers' bytes in a row.
    pub(super) fn for_each_batch<B>(
        &self,
        batch: usize,
        mut each: impl FnMut(usize, &[u8]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let lockers = self.parameters.lockers as usize;
        let groups = self.parameters.groups.len();
        let (mut stream, mut picks) = (self.stream.clone(), vec![0; batch * groups]);
        (0..lockers).step_by(batch).try_for_each(|first| {
            let picks = &mut picks[..batch.min(lockers - first) * groups];
            stream.fill(picks);
            each(first, picks)
        })
    }
}

/// The share of a group's bits on which two readings' signs agree. A sign of 0 agrees half the time.
pub(super) fn agreement(group: &[u16], a: &[i8], b: &[i8]) -> f64 {
    let product = |&bit: &u16| {
        Some(i32::from(
            a.get(usize::from(bit))? * b.get(usize::from(bit))?,
        ))
    };
    let sum: i32 = group.iter().filter_map(product).sum();
    0.5 + 0.5 * f64::from(sum) / group.len() as f64
}

/// The member of a group of `len` that a byte picks.
#[inline(always)]
pub(super) fn member(pick: u8, len: usize) -> usize {
    usize::from(pick) * len / 256
}

/// Takes from `waiting` the trials that are wrong in at most `flips` bits of one of these lockers, if
/// `opens` agrees, given that locker's place and the trial's.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn open_lanes(
    not_wrong: &[Vec<Lanes>],
    picks: &[u8],
    flips: usize,
    waiting: &mut Lanes,
    opens: &mut dyn FnMut(usize, usize) -> bool,
) {
    for (locker, picks) in picks.chunks_exact(not_wrong.len()).enumerate() {
        let near = match flips {
            0 => within::<1>(not_wrong, picks, waiting),
            1 => within::<2>(not_wrong, picks, waiting),
            _ => within::<{ MAX_FLIPS + 1 }>(not_wrong, picks, waiting),
        };
        for (word, mut lanes) in near.into_iter().enumerate() {
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                waiting[word] ^= u64::from(opens(locker, 64 * word + lane)) << lane;
            }
        }
    }
}

/// Those of `trials` that are wrong in under `LIMIT` of one locker's bits.
#[inline(always)]
fn within<const LIMIT: usize>(not_wrong: &[Vec<Lanes>], picks: &[u8], trials: &Lanes) -> Lanes {
    // Strangers drop out within a few groups, so look only now and then at whether any is left.
    const STRIDE: usize = 8;
    // Entry n has the trials with at most n wrong bits so far.
    let mut alive = [*trials; LIMIT];
    for (groups, picks) in not_wrong.chunks(STRIDE).zip(picks.chunks(STRIDE)) {
        for (group, &pick) in groups.iter().zip(picks) {
            let lanes = &group[member(pick, group.len())];
            for wrong in (0..LIMIT).rev() {
                let fewer = wrong.checked_sub(1).map_or([0; 8], |fewer| alive[fewer]);
                alive[wrong] =
                    std::array::from_fn(|word| alive[wrong][word] & lanes[word] | fewer[word]);
            }
        }
        if alive[LIMIT - 1].iter().fold(0, |any, lanes| any | lanes) == 0 {
            break;
        }
    }
    alive[LIMIT - 1]
}

use std::ops::ControlFlow;

use bkg_core::{BitString, ReadingError, Rings, SampleParameters, SampleProfile, SampleTemplate};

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

impl<'a> Subsets<'a> {
    /// The subsets of `template`.
    pub fn of(template: &'a SampleTemplate) -> Self {
        Self::salted(template.profile(), &template.seal().salt)
    }

    /// For each of `probes`, whether some subset avoids every bit in which it differs from
    /// `enrolled` at some rotation: exactly whether key generation would succeed, with no hashing.
    ///
    /// # Errors
    ///
    /// If a reading is not of the profile's kind and length.
    pub fn would_open(
        &self,
        enrolled: &BitString,
        probes: &[&BitString],
    ) -> Result<Vec<bool>, ReadingError> {
        let SampleParameters {
            bits,
            rings,
            max_rotation,
            groups,
            ..
        } = self.parameters;
        let mut turned = Vec::new();
        for probe in probes {
            probe.bytes_of(*bits as usize)?;
            let right: Vec<bool> = probe.bits().collect();
            turned.extend(Rings::steps(*max_rotation).map(|steps| {
                let mut right = right.clone();
                rings.rotate(&mut right, steps);
                right
            }));
        }
        let mut opens = Vec::new();
        for trials in turned.chunks(LANES) {
            let agreeing = |&bit: &u16| {
                let mut lanes = Lanes::default();
                let own = enrolled.bit(bit.into());
                for (lane, trial) in trials.iter().enumerate() {
                    lanes[lane / 64] |= u64::from(trial[usize::from(bit)] == own) << (lane % 64);
                }
                lanes
            };
            let agreeing: Vec<Vec<Lanes>> = groups
                .iter()
                .map(|group| group.iter().map(agreeing).collect())
                .collect();
            let mut opened = Lanes::default();
            let _ = self.for_each_batch(BATCH, |_, picks| {
                open_lanes(&agreeing, picks, &mut opened);
                ControlFlow::<()>::Continue(())
            });
            opens.extend((0..trials.len()).map(|lane| opened[lane / 64] >> (lane % 64) & 1 == 1));
        }
        let rotations = Rings::steps(*max_rotation).count();
        Ok(opens
            .chunks(rotations)
            .map(|turns| turns.contains(&true))
            .collect())
    }

    /// The expected number of (locker, rotation) pairs that `probe` opens, over all salts and all
    /// fillings of `enrolled`'s masked bits. The chance of a rejection is about e to the minus this.
    pub fn expected_openings(
        parameters: &SampleParameters,
        enrolled: &BitString,
        probe: &BitString,
    ) -> f64 {
        let (own, mut turned) = (enrolled.signs(), Vec::with_capacity(probe.bit_len()));
        let chance = |steps| -> f64 {
            turned.clear();
            turned.extend(probe.bits().map(|bit| 1 - 2 * i8::from(bit)));
            parameters.rings.rotate(&mut turned, steps);
            let groups = parameters.groups.iter();
            groups
                .map(|group| agreement(group, &own, &turned))
                .product()
        };
        f64::from(parameters.lockers)
            * Rings::steps(parameters.max_rotation)
                .map(chance)
                .sum::<f64>()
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
        let (lockers, groups) = (
            self.parameters.lockers as usize,
            self.parameters.groups.len(),
        );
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

/// Adds to `opened` the trials that agree on every bit of one of these lockers.
#[multiversion::multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn open_lanes(agreeing: &[Vec<Lanes>], picks: &[u8], opened: &mut Lanes) {
    // Strangers drop out within a few groups, so look only now and then at whether any is left.
    const STRIDE: usize = 16;
    for picks in picks.chunks_exact(agreeing.len()) {
        let mut alive = opened.map(|lanes| !lanes);
        for (groups, picks) in agreeing.chunks(STRIDE).zip(picks.chunks(STRIDE)) {
            for (group, &pick) in groups.iter().zip(picks) {
                let lanes = &group[member(pick, group.len())];
                alive = std::array::from_fn(|word| alive[word] & lanes[word]);
            }
            if alive.iter().fold(0, |any, lanes| any | lanes) == 0 {
                break;
            }
        }
        *opened = std::array::from_fn(|word| opened[word] | alive[word]);
    }
}

mod bit_model;
mod fitting;
mod grouping;
mod guessing;
mod lockers;
mod subsets;

use bkg_core::{
    BitString, CryptoRng, EnrollError, KeyGenError, Locker, ReadingError, SampleParameters,
    SampleProfile, SampleTemplate,
};

pub use self::bit_model::BitModel;
pub use self::fitting::SampleSettings;
pub use self::guessing::SubsetGuessing;
pub use self::subsets::Subsets;
use super::Mechanism;
use super::keyed_hash::{KeyedHash, Verifier, WITNESS_LEN, Witness};
use crate::consensus::consensus;

/// A lock for bit strings such as iris codes: the sample-then-lock construction of Canetti et al.
///
/// w is 16 random bytes, locked many times, each time under another [subset](Subsets) of the bits:
///
/// ```text
/// locker_i = H_s(3 ‖ i ‖ subset_i of the reading)[..20] XOR (w ‖ four zero bytes)
/// ```
///
/// Key generation tries each locker at each rotation. At bit error rate e, a locker of k bits
/// opens with chance (1 − e)^k, so templates take megabytes. [`SampleSettings`] fits a profile.
#[derive(Clone, Debug)]
pub struct SampleLock {
    profile: SampleProfile,
}

/// The share of the bits in use that must be valid, and that each bit value must have.
const LEAST_VALID: f64 = 0.5;
const LEAST_MINORITY: f64 = 0.2;
/// The share of bits that must differ from the bit one period on, for each period up to this.
const LEAST_CHANGES: f64 = 0.05;
const MAX_PERIOD: usize = 256;

impl SampleLock {
    /// A lock that enrols with `profile`. It opens a template of any profile.
    pub fn new(profile: SampleProfile) -> Self {
        Self { profile }
    }

    /// The profile that it enrols with.
    pub fn profile(&self) -> &SampleProfile {
        &self.profile
    }

    /// The bits that enrolment locks under: the [`consensus`] of `readings`.
    pub fn enrolled_bits(&self, readings: &[BitString]) -> Result<BitString, EnrollError> {
        let SampleParameters {
            bits,
            rings,
            max_rotation,
            ..
        } = *self.profile.parameters();
        let enrolled = consensus(readings, rings, max_rotation)?;
        enrolled.bytes_of(bits as usize)?;
        Ok(enrolled)
    }
}

impl Mechanism for SampleLock {
    type Reading = BitString;
    type Profile = SampleProfile;
    type Prepared = BitString;

    fn own_profile(&self) -> &SampleProfile {
        &self.profile
    }

    fn assess(&self, readings: &[BitString]) -> Result<(BitString, Option<u32>), EnrollError> {
        let enrolled = self.enrolled_bits(readings)?;
        let used: Vec<usize> = self
            .profile
            .parameters()
            .groups
            .iter()
            .flatten()
            .map(|&b| b.into())
            .collect();
        let share = |holds: &dyn Fn(usize) -> bool| {
            used.iter().filter(|&&bit| holds(bit)).count() as f64 / used.len() as f64
        };
        if share(&|bit| enrolled.is_valid(bit)) < LEAST_VALID {
            return Err(EnrollError::Refused(
                "most bits are masked in every reading".into(),
            ));
        }
        // A short pattern, repeated, is as constant as all zeros are.
        let ones = share(&|bit| enrolled.bit(bit));
        let changes = |period| {
            share(&|bit| enrolled.bit(bit) != enrolled.bit((bit + period) % enrolled.bit_len()))
        };
        let mut periods = 1..=MAX_PERIOD.min(enrolled.bit_len() / 4);
        if ones.min(1.0 - ones) < LEAST_MINORITY
            || periods.any(|period| changes(period) < LEAST_CHANGES)
        {
            return Err(EnrollError::Refused(
                "the bits are nearly constant, or repeat a short pattern, so anyone could guess them".into(),
            ));
        }
        let opens = |reading: &&BitString| {
            Subsets::expected_openings(self.profile.parameters(), &enrolled, reading) >= 1.0
        };
        if 2 * readings.iter().filter(opens).count() <= readings.len() {
            return Err(EnrollError::Refused(
                "these readings differ so much that half or more would not open their own template"
                    .into(),
            ));
        }
        Ok((enrolled, None))
    }

    fn hide<R: CryptoRng + ?Sized>(
        &self,
        enrolled: &BitString,
        salt: &[u8; 32],
        hash: &KeyedHash,
        rng: &mut R,
    ) -> (Witness, Vec<Locker>) {
        let mut witness = Witness::new([0; WITNESS_LEN]);
        rng.fill_bytes(&mut witness[..lockers::SECRET_LEN]);
        let lockers = lockers::lock(
            &Subsets::salted(&self.profile, salt),
            enrolled,
            &witness,
            hash,
        );
        (witness, lockers)
    }

    fn prepare(profile: &SampleProfile, reading: &BitString) -> Result<BitString, ReadingError> {
        reading.bytes_of(profile.parameters().bits as usize)?;
        Ok(reading.clone())
    }

    fn search(
        template: &SampleTemplate,
        probe: &BitString,
        verifier: &Verifier<'_>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Witness, f64), KeyGenError> {
        lockers::open(template, probe, verifier, is_cancelled)
    }
}

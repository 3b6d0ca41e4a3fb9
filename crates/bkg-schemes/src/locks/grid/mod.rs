mod cells;
mod fitting;
mod geometry;
mod held_out;
mod impostors;
mod projection;
mod search;
mod settings;

use bkg_core::{
    CryptoRng, EnrollError, Enrollment, FeatureVector, GridProfile, GridTemplate, Key, KeyElements,
    KeyGenError, LockProfile, Locker, ReadingError, Template, TemplateError,
};

use bkg_features::FeatureSet;

use self::cells::Neighbourhood;
pub use self::geometry::Grid;
use self::geometry::{Position, attacker_bits, mean_position, position, strangeness};
pub use self::settings::GridSettings;
use super::keyed_hash::{KeyedHash, Verifier, Witness};
use super::{Estimate, Guarded, Mechanism};

/// A lock for feature vectors: handwriting, or any embedding with a [fitted](GridSettings) profile.
///
/// The profile maps features to a few dozen directions. w is the cell of the mean enrolment
/// reading, in a grid whose shift comes from the salt alone. Key generation tries the cells near
/// a reading, likeliest first, up to the profile's budget.
///
/// For handwriting it adds bits to a password, and does not replace one. Someone who has
/// practised the signature gets in about one time in three.
#[derive(Clone, Debug)]
pub struct GridLock {
    profile: GridProfile,
}

/// Past this share of the profile's limit on strangeness lie no held-out subjects. The model
/// knows nothing there, so no strength is estimated.
const UNUSUAL: f64 = 0.7;

const WRITE_A_PHRASE: &str = "write a private phrase of a few words";

impl GridLock {
    /// With fewer, the mean is too noisy for later readings to find.
    pub const MIN_READINGS: usize = 3;

    /// A lock that enrols with `profile`. It opens a template of any profile.
    pub fn new(profile: GridProfile) -> Self {
        Self { profile }
    }

    /// The lock with the built-in profile, for the `motion` features of pen samples.
    ///
    /// It was fitted on the 40 writers of SVC2004 Task 2 (Yeung et al., HKUST), with y pointing up.
    pub fn pen() -> Result<Self, TemplateError> {
        GridProfile::from_bytes(include_bytes!("pen-profile.bkg")).map(Self::new)
    }

    /// The profile that it enrols with.
    pub fn profile(&self) -> &GridProfile {
        &self.profile
    }
}

impl Mechanism for GridLock {
    type Reading = FeatureVector;
    type Profile = GridProfile;
    type Prepared = Position;

    fn own_profile(&self) -> &GridProfile {
        &self.profile
    }

    fn assess(&self, readings: &[FeatureVector]) -> Result<(Position, Estimate), EnrollError> {
        let parameters = self.profile.parameters();
        let enrolled = mean_position(parameters, readings)?;
        let is_handwriting = FeatureSet::of_tag(&parameters.set).is_some();
        let refuse = |reason: &str, [for_handwriting, for_others]: [&str; 2]| {
            let advice = if is_handwriting {
                for_handwriting
            } else {
                for_others
            };
            Err(EnrollError::Refused(format!("{reason}; {advice}")))
        };
        // The attacker's model would take a figure or a stray reading for very rare, and so very strong.
        if 2 * readings.iter().filter(|r| r.is_simple_figure()).count() > readings.len() {
            return refuse(
                "this is a simple figure, such as a line, a wave or a star, which a stranger could \
                 draw from its name",
                [WRITE_A_PHRASE; 2],
            );
        }
        let strangeness =
            strangeness(&parameters.standards, readings) / f64::from(parameters.max_strangeness);
        if strangeness > 1.0 {
            return refuse(
                "these samples are unlike any that the profile was fitted on, so their strength \
                 cannot be judged",
                [
                    WRITE_A_PHRASE,
                    "check that they come from the same sensor and model as the profile's",
                ],
            );
        }
        if readings.len() < Self::MIN_READINGS {
            return Err(EnrollError::TooFewReadings {
                needed: Self::MIN_READINGS,
                found: readings.len(),
            });
        }
        let bits = attacker_bits(parameters, &enrolled);
        if bits < libm::log2(self.profile.budget().into()) {
            return refuse(
                "these samples are so typical that an attacker would find them sooner than their \
                 owner might",
                [
                    WRITE_A_PHRASE,
                    "more samples will not help, so use another trait or a password alone",
                ],
            );
        }
        let trial_grid = Grid::trial(parameters, 0);
        let mut opening = 0;
        for reading in readings {
            let used = trial_grid.budget_needed(reading, &trial_grid.cell(&enrolled))?;
            opening += usize::from(used <= 1.0);
        }
        if 2 * opening < readings.len() {
            return refuse(
                "these samples differ so much that most would not open their own template",
                [
                    "write the same words each time, at your usual pace",
                    "check that they are all of one person, and take new ones",
                ],
            );
        }
        let checked = parameters
            .provenance
            .checked
            .filter(|_| strangeness <= UNUSUAL);
        Ok((enrolled, Estimate::new(bits, checked, is_handwriting)))
    }

    fn hide<R: CryptoRng + ?Sized>(
        &self,
        enrolled: &Position,
        salt: &[u8; 32],
        _: &KeyedHash,
        _: &mut R,
    ) -> (Witness, Vec<Locker>) {
        let cell = Grid::salted(self.profile.parameters(), salt).cell(enrolled);
        (search::witness(cell.iter().copied()), Vec::new())
    }

    fn prepare(profile: &GridProfile, reading: &FeatureVector) -> Result<Position, ReadingError> {
        position(profile.parameters(), reading)
    }

    fn search(
        template: &GridTemplate,
        probe: &Position,
        verifier: &Verifier<'_>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> Result<(Witness, f64), KeyGenError> {
        let near: Neighbourhood = Grid::of(template).around(probe);
        search::search(&near, template.profile().budget(), verifier, is_cancelled)
    }
}

/// A reading's cell.
impl KeyElements for Guarded<GridLock> {
    fn elements(
        &self,
        reading: &FeatureVector,
        template: &GridTemplate,
    ) -> Result<Vec<i64>, KeyGenError> {
        let position = position(template.profile().parameters(), reading)?;
        Ok(Grid::of(template).cell(&position).to_vec())
    }

    fn enrolled_elements(
        &self,
        readings: &[FeatureVector],
        enrollment: &Enrollment<GridTemplate, Key>,
    ) -> Result<Vec<i64>, KeyGenError> {
        let template = &enrollment.template;
        let position = mean_position(template.profile().parameters(), readings);
        Ok(Grid::of(template)
            .cell(&position.map_err(|e| KeyGenError::Other(e.into()))?)
            .to_vec())
    }
}

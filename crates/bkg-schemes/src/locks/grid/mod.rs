mod cells;
#[cfg(feature = "calibrate")]
mod fitting;
mod geometry;
#[cfg(feature = "calibrate")]
mod held_out;
#[cfg(feature = "calibrate")]
mod impostors;
#[cfg(feature = "calibrate")]
mod projection;
mod search;
#[cfg(feature = "calibrate")]
mod settings;

use bkg_core::{
    CryptoRng, EnrollError, Enrollment, FeatureVector, GridProfile, GridTemplate, Key, KeyElements,
    KeyGenError, LockProfile, Locker, ReadingError, Refusal, Template, TemplateError,
};

use bkg_features::FeatureSet;

use self::cells::Neighbourhood;
pub use self::geometry::Grid;
use self::geometry::{Position, attacker_bits, mean_position, position, strangeness};
#[cfg(feature = "calibrate")]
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
    ///
    /// # Errors
    ///
    /// Only if the build is damaged.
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
        let handwriting = FeatureSet::of_tag(&parameters.set).is_some();
        let refuse = |refusal| Err(EnrollError::Refused(refusal));
        // The attacker's model would take a figure or a stray reading for very rare, and so very strong.
        if 2 * readings.iter().filter(|r| r.is_simple_figure()).count() > readings.len() {
            return refuse(Refusal::SimpleFigure);
        }
        let len = parameters.standards.len();
        let values = readings.iter().map(|r| r.values_of(&parameters.set, len));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        let strangeness =
            strangeness(&parameters.standards, &values) / f64::from(parameters.max_strangeness);
        if strangeness > 1.0 {
            return refuse(Refusal::Unusual { handwriting });
        }
        if readings.len() < Self::MIN_READINGS {
            return Err(EnrollError::TooFewReadings {
                needed: Self::MIN_READINGS,
                found: readings.len(),
            });
        }
        let bits = attacker_bits(parameters, &enrolled);
        if bits < libm::log2(self.profile.budget().into()) {
            return refuse(Refusal::Typical { handwriting });
        }
        let (trial_grid, mut opening) = (Grid::trial(parameters, 0), 0);
        for reading in readings {
            opening +=
                usize::from(trial_grid.budget_needed(reading, &trial_grid.cell(&enrolled))? <= 1.0);
        }
        if 2 * opening < readings.len() {
            return refuse(Refusal::Inconsistent { handwriting });
        }
        let checked = parameters
            .provenance
            .checked
            .filter(|_| strangeness <= UNUSUAL);
        Ok((enrolled, Estimate::new(bits, checked, handwriting)))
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

use bkg_features::FeatureSet;
use bkg_schemes::published::BiometricHash;

/// The settings of a [`study`](Self::study). The defaults are the paper's.
///
/// Fields may be added, so end a literal with `..StudyOptions::default()`.
#[derive(Clone, Debug)]
pub struct StudyOptions {
    /// The features of pen samples, in place of `vielhauer69`.
    pub set: Option<FeatureSet>,
    /// TF, for every table but the sweep.
    pub tolerance_factor: f64,
    /// θ: a component is selected when its entropy on the training subjects exceeds this.
    pub entropy_threshold: f64,
    /// Gives each user a tolerance vector of their own, from the four samples of their reference.
    pub user_tolerance: bool,
    /// Selects in the paper's three further steps. This is the first one's limit: the most entropy, in
    /// bits, that a component may have within one user. [`STEADY_BITS`](Self::STEADY_BITS) is the usual one.
    pub three_step: Option<f64>,
    /// Seeds the intervals, and the sample of impostors in a large corpus.
    pub seed: u64,
}

impl Default for StudyOptions {
    fn default() -> Self {
        Self {
            set: None,
            tolerance_factor: BiometricHash::DEFAULT_TOLERANCE_FACTOR,
            entropy_threshold: 0.0,
            user_tolerance: false,
            three_step: None,
            seed: 0,
        }
    }
}

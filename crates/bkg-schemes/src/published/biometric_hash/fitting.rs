use bkg_core::{FeatureVector, Fit, FitError, Subject, Tolerance};
use bkg_metrics::median;

use super::{BiometricHash, FeatureTolerance};

/// Fits a [`BiometricHash`] to a population. The tolerance is TF.
///
/// The rules are this project's own:
///
/// - **Tolerance vector.** Per subject, take the interval of a run of four readings, and
///   find the furthest overshoot of the others in units of `hi − lo + 1`. Average over up to 20
///   starts of the run, which wraps around, and then over subjects. If the median subject has under eight
///   readings, runs are half as long as that. A subject with under two runs is left out.
/// - **Resolution.** 1 for whole numbers. Otherwise the smallest gap between two values, but no
///   finer than about 1/256 of a typical subject's range.
/// - A feature cannot be negative if no reading in the population is.
#[derive(Clone, Copy, Debug, Default)]
pub struct BiometricHashSettings;

impl Fit for BiometricHashSettings {
    type Scheme = BiometricHash;

    fn tolerance(&self) -> Tolerance {
        Tolerance::Range {
            default: BiometricHash::DEFAULT_TOLERANCE_FACTOR,
            min: 0.01,
            max: 1000.0,
        }
    }

    fn fit(
        &self,
        population: &[&Subject<FeatureVector>],
        tolerance: f64,
    ) -> Result<BiometricHash, FitError> {
        let subjects = population.iter().map(|subject| &subject.genuine);
        // A shorter run overshoots far more, so one short subject would widen everyone's intervals.
        let usual = median(subjects.clone().map(|readings| readings.len() as f64)) as usize;
        let run = (usual / 2).clamp(1, RUN_READINGS);
        let subjects: Vec<_> = subjects
            .filter(|readings| readings.len() >= 2 * run)
            .collect();
        let Some(first) = subjects.first().map(|readings| &readings[0]) else {
            let cause = "the tolerance vector needs a subject with at least two readings";
            return Err(FitError::Refused(cause.into()));
        };
        let (set, len) = (first.set(), first.values().len());
        for reading in subjects.iter().copied().flatten() {
            reading.values_of(set, len)?;
        }
        let features = (0..len).map(|index| {
            let column = |readings: &&Vec<FeatureVector>| {
                readings.iter().map(|r| r.values()[index]).collect()
            };
            fit_feature(&subjects.iter().map(column).collect::<Vec<_>>(), run)
        });
        BiometricHash::new(set, features.collect(), tolerance)
    }
}

impl BiometricHash {
    /// This scheme with a tolerance vector of one user's own, from their enrolment `readings` alone.
    /// It follows the rule of [`BiometricHashSettings`], with runs of half of those readings.
    ///
    /// # Errors
    ///
    /// If there are under two readings, or one is of another set or length.
    pub fn for_user(&self, readings: &[FeatureVector]) -> Result<Self, FitError> {
        if readings.len() < 2 {
            return Err(FitError::Refused(
                "a user's tolerance vector needs two readings".into(),
            ));
        }
        let rows = readings
            .iter()
            .map(|reading| reading.values_of(&self.set, self.features.len()));
        let rows = rows.collect::<Result<Vec<_>, _>>()?;
        let features = self.features.iter().enumerate().map(|(index, feature)| {
            let values: Vec<f64> = rows.iter().map(|row| row[index]).collect();
            FeatureTolerance {
                tolerance: mean_overshoot(&values, feature.resolution, values.len() / 2),
                ..*feature
            }
        });
        Self::new(&self.set, features.collect(), self.tolerance_factor)
    }
}

/// As many as make a reference in Scheidat and Vielhauer's experiment.
const RUN_READINGS: usize = 4;
/// One run alone gives a noisy tolerance vector, which accepts more impostors at the same FRR.
const MAX_RUNS: usize = 20;

/// `columns` holds one feature's values, subject by subject; each has at least two runs.
fn fit_feature(columns: &[Vec<f64>], run: usize) -> FeatureTolerance {
    let resolution = resolution(columns);
    let overshoots = columns
        .iter()
        .map(|column| mean_overshoot(column, resolution, run));
    FeatureTolerance {
        tolerance: overshoots.sum::<f64>() / columns.len() as f64,
        resolution,
        non_negative: columns.iter().flatten().all(|&value| value >= 0.0),
    }
}

fn mean_overshoot(values: &[f64], resolution: f64, run: usize) -> f64 {
    let mut steps: Vec<f64> = values.iter().map(|v| libm::round(v / resolution)).collect();
    let stride = steps.len().div_ceil(MAX_RUNS);
    let runs = steps.len() / stride;
    let overshoots = (0..runs).map(|_| {
        let ([lo, hi], [least, most]) = (span(&steps[..run]), span(&steps[run..]));
        steps.rotate_left(stride);
        (lo - least).max(most - hi).max(0.0) / (hi - lo + 1.0)
    });
    overshoots.sum::<f64>() / runs as f64
}

fn resolution(columns: &[Vec<f64>]) -> f64 {
    let mut values = columns.concat();
    // Leaves room for values 2^13 times as large as any seen.
    let finest = values.iter().fold(0.0, |most, v| v.abs().max(most)) / (1u64 << 40) as f64;
    if values.iter().all(|&value| value == libm::round(value)) {
        return finest.max(1.0);
    }
    values.sort_by(f64::total_cmp);
    let gaps = values.windows(2).map(|pair| pair[1] - pair[0]);
    let gap = gaps.filter(|&gap| gap > 0.0).reduce(f64::min);
    let ranges = columns.iter().map(|column| span(column));
    let mut ranges: Vec<f64> = ranges.map(|[lo, hi]| hi / 256.0 - lo / 256.0).collect();
    ranges.sort_by(f64::total_cmp);
    let resolution = gap.unwrap_or(values[0].abs()).max(ranges[ranges.len() / 2]);
    resolution.max(finest).min(f64::MAX)
}

fn span(values: &[f64]) -> [f64; 2] {
    let widen = |[lo, hi]: [f64; 2], &value: &f64| [lo.min(value), hi.max(value)];
    values.iter().fold([f64::MAX, f64::MIN], widen)
}

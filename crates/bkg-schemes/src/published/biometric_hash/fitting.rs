use bkg_core::{FeatureVector, Fit, FitError, Subject, Tolerance};

use super::{BiometricHash, FeatureTolerance};

/// Fits a [`BiometricHash`] to a population. The tolerance is TF.
///
/// The rules are this project's own:
///
/// - **Tolerance vector.** Per subject, take the interval of the first few readings, find the
///   furthest overshoot of the others in units of `hi − lo + 1`, and average over subjects.
/// - **Resolution.** 1 for whole numbers. Otherwise the smallest gap between two values, but no
///   finer than about 1/256 of a typical subject's range.
/// - A feature cannot be negative if no reading in the population is.
#[derive(Clone, Copy, Debug, Default)]
pub struct BiometricHashSettings {
    interval_readings: Option<usize>,
}

impl BiometricHashSettings {
    /// Takes each training subject's interval from `count` readings: as many as will enrol.
    /// The default is half of them, at most 10.
    pub fn interval_readings(mut self, count: usize) -> Self {
        self.interval_readings = Some(count);
        self
    }

    /// `columns` holds one feature's values, subject by subject; each has at least two.
    fn fit_feature(&self, columns: &[Vec<f64>]) -> FeatureTolerance {
        let resolution = resolution(columns);
        let overshoot = |column: &Vec<f64>| {
            let count = self.interval_readings.unwrap_or(10.min(column.len() / 2));
            let (first, others) = column.split_at(count.clamp(1, column.len() - 1));
            let in_steps = |values| span(values).map(|value| libm::round(value / resolution));
            let ([lo, hi], [least, most]) = (in_steps(first), in_steps(others));
            (lo - least).max(most - hi).max(0.0) / (hi - lo + 1.0)
        };
        FeatureTolerance {
            tolerance: columns.iter().map(overshoot).sum::<f64>() / columns.len() as f64,
            resolution,
            non_negative: columns.iter().flatten().all(|&value| value >= 0.0),
        }
    }
}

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
        let subjects: Vec<_> = subjects.filter(|readings| readings.len() >= 2).collect();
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
            self.fit_feature(&subjects.iter().map(column).collect::<Vec<_>>())
        });
        BiometricHash::new(set, features.collect(), tolerance)
    }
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

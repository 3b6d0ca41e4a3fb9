use bkg_core::{Fit, FitError, Subject, Tolerance};
use bkg_features::{FeatureSet, PenSample};

use super::{HaoWah, Outline, Range, moments, shape_of};

/// Fits [`HaoWah`] to a population: each feature's range, and a shape gate that passes 98% of
/// genuine samples. The tolerance is b.
#[derive(Clone, Copy, Debug)]
pub struct HaoWahSettings {
    /// The features that make the key. The default is `dynamic43`.
    pub features: FeatureSet,
    /// How many of each training subject's first samples stand for an enrolment: as many as will
    /// enrol. The default is 10. One sample is always left to probe.
    pub enrolment_samples: usize,
}

const GATE_PASSES: f64 = 0.98;
/// Warping is slow, and this many subjects place the gate well enough.
const MAX_GATE_SUBJECTS: usize = 100;

impl Default for HaoWahSettings {
    fn default() -> Self {
        Self {
            features: FeatureSet::Dynamic43,
            enrolment_samples: 10,
        }
    }
}

impl Fit for HaoWahSettings {
    type Scheme = HaoWah;

    fn tolerance(&self) -> Tolerance {
        Tolerance::Range {
            default: 6.0,
            min: 0.5,
            max: 100.0,
        }
    }

    fn fit(&self, population: &[&Subject<PenSample>], tolerance: f64) -> Result<HaoWah, FitError> {
        if !(tolerance > 0.0 && tolerance.is_finite()) {
            return Err(FitError::Settings(
                "the tolerance b must be positive and finite".into(),
            ));
        }
        let subjects = population.iter().map(|subject| &subject.genuine[..]);
        let subjects: Vec<_> = subjects.filter(|samples| samples.len() >= 3).collect();
        let Some(first) = subjects.first() else {
            return Err(FitError::Refused(
                "fitting needs a subject with at least three samples".into(),
            ));
        };
        let first = self.features.bare_reading(&first[0])?;
        let (set, len) = (first.set(), first.values().len());

        let (mut bounds, mut deviations) = (vec![(f64::MAX, f64::MIN); len], vec![Vec::new(); len]);
        for samples in &subjects {
            let readings = samples
                .iter()
                .map(|sample| self.features.bare_reading(sample));
            let readings = readings.collect::<Result<Vec<_>, _>>()?;
            let enrolled = moments(&readings[..self.enrolling(samples)], set, len)?;
            deviations
                .iter_mut()
                .zip(enrolled.iter())
                .for_each(|(all, own)| all.push(own.1));
            for reading in &readings {
                for ((low, high), &value) in bounds.iter_mut().zip(reading.values_of(set, len)?) {
                    (*low, *high) = (low.min(value), high.max(value));
                }
            }
        }
        let ranges = bounds
            .into_iter()
            .zip(deviations)
            .map(|((low, high), deviations)| Range {
                low,
                high,
                least_deviation: typical_deviation(deviations) / 4.0,
            });
        Ok(HaoWah {
            features: self.features,
            set: set.into(),
            ranges: ranges.collect(),
            tolerance,
            gate: self.gate(&subjects)?,
        })
    }
}

impl HaoWahSettings {
    fn enrolling(&self, samples: &[PenSample]) -> usize {
        self.enrolment_samples.clamp(2, samples.len() - 1)
    }

    fn gate(&self, subjects: &[&[PenSample]]) -> Result<f64, FitError> {
        let mut distances = Vec::new();
        for samples in subjects
            .iter()
            .step_by(subjects.len().div_ceil(MAX_GATE_SUBJECTS))
        {
            let outlines = samples.iter().map(|sample| Outline::of(&shape_of(sample)?));
            let outlines = outlines.collect::<Result<Vec<_>, _>>()?;
            let (enrolled, probes) = outlines.split_at(self.enrolling(samples));
            for probe in probes {
                distances.push(probe.distance_to_nearest(enrolled)?);
            }
        }
        distances.sort_by(f64::total_cmp);
        Ok(distances[libm::ceil(GATE_PASSES * distances.len() as f64) as usize - 1])
    }
}

/// The median. Where most subjects never vary, it is that of those who do, or else 1.
fn typical_deviation(mut deviations: Vec<f64>) -> f64 {
    deviations.sort_by(f64::total_cmp);
    let varying = &deviations[deviations.partition_point(|&deviation| deviation == 0.0)..];
    let medians = [&deviations[..], varying].map(|sorted| sorted.get(sorted.len() / 2));
    medians
        .into_iter()
        .flatten()
        .copied()
        .find(|&median| median > 0.0)
        .unwrap_or(1.0)
}

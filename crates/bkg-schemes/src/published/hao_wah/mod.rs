mod dsa_key;
mod fitting;
mod shape;

use bkg_core::templates::{HaoWahTemplate, Partition};
use bkg_core::{
    CryptoRng, Enroll, EnrollError, Enrollment, FeatureVector, KeyElements, KeyGen, KeyGenError,
    ReadingError, Scheme, TemplateError,
};
use bkg_features::{FeatureSet, PenFeatures, PenSample};
use zeroize::Zeroizing;

pub use self::dsa_key::{HaoWahKey, public_key_pem};
pub use self::fitting::HaoWahSettings;
pub use self::shape::{Outline, shape_of, timed_shape_of};

/// Hao and Wah's scheme, which derives a DSA key from the dynamics of a signature.
///
/// **Its template gives away** the signature's shape, from which the dynamics can be rebuilt, and
/// each feature's deviation; the owner's mean is the centre of a segment. Many keys fall at the
/// first guess, and SHA-1 and 1024-bit DSA are obsolete. Applications should use a lock.
///
/// Key generation first rejects a sample whose shape is too far from every enrolled one. It then
/// derives the key, and checks it against the public key. [`HaoWahSettings`] fits the scheme.
///
/// # Formula
///
/// Per feature, the owner's interval is `mean ± b·σ` over the enrolment samples. Copies of it tile
/// the range of the training samples, and the two leftover ends are one segment each. The private
/// key is SHA-1 of the segment numbers. These rules are a reconstruction: they were not checked
/// against the original paper.
#[derive(Clone, Debug)]
pub struct HaoWah {
    features: FeatureSet,
    /// The tag of `features` with the training samples' channels.
    set: String,
    ranges: Vec<Range>,
    /// b.
    tolerance: f64,
    gate: f64,
}

/// What the population says of one feature.
#[derive(Clone, Copy, Debug)]
struct Range {
    low: f64,
    high: f64,
    /// Stands in for a σ of zero. Positive.
    least_deviation: f64,
}

impl HaoWah {
    /// The features that it measures.
    pub fn features(&self) -> FeatureSet {
        self.features
    }

    /// b: an owner's interval reaches this many deviations each way.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    /// The strength that a template appears to have: Σ log2(segments).
    pub fn claimed_bits(template: &HaoWahTemplate) -> f64 {
        template.key_space_bits()
    }

    /// Whether the shape of `sample` passes the template's gate.
    ///
    /// # Errors
    ///
    /// If an [`Outline`] cannot be made or compared, which no valid template causes. A sample with
    /// no shape gives `Ok(false)`.
    pub fn passes_gate(
        sample: &PenSample,
        template: &HaoWahTemplate,
    ) -> Result<bool, TemplateError> {
        // What has no shape is like none of the enrolled ones.
        let Ok(shape) = shape_of(&features_of(template)?.as_read(sample)) else {
            return Ok(false);
        };
        let enrolled = template
            .shapes()
            .iter()
            .map(Outline::of)
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Outline::of(&shape)?.distance_to_nearest(&enrolled)? <= template.gate())
    }

    /// Each feature's mean and deviation over `samples`.
    fn moments(&self, samples: &[PenSample]) -> Result<Zeroizing<Vec<(f64, f64)>>, ReadingError> {
        let readings = samples
            .iter()
            .map(|sample| self.features.bare_reading(sample));
        moments(
            &readings.collect::<Result<Vec<_>, _>>()?,
            &self.set,
            self.ranges.len(),
        )
    }

    fn partition(
        &self,
        range: Range,
        (mean, deviation): (f64, f64),
    ) -> Result<Partition, TemplateError> {
        let deviation = if deviation > 0.0 {
            deviation
        } else {
            range.least_deviation
        };
        let narrowest = 2.0 * (range.high - range.low) / Partition::MAX_WIDTHS;
        let width = (2.0 * self.tolerance * deviation).max(narrowest);
        // The first cut above `low`, and not the owner's own, which would name their segment.
        let lead = (mean - width / 2.0 - range.low).rem_euclid(width);
        let offset = range.low + if lead > 0.0 { lead } else { width };
        Partition::new(range.low, range.high, offset, width)
    }
}

impl Scheme for HaoWah {
    type Reading = PenSample;
    type Template = HaoWahTemplate;
    type Key = HaoWahKey;
}

impl Enroll for HaoWah {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        samples: &[PenSample],
        _rng: &mut R,
    ) -> Result<Enrollment<HaoWahTemplate, HaoWahKey>, EnrollError> {
        EnrollError::require(2, samples.len())?;
        let moments = self.moments(samples)?;
        let partitions = self.ranges.iter().zip(moments.iter());
        let partitions = partitions.map(|(&range, &moments)| self.partition(range, moments));
        let partitions = partitions.collect::<Result<Vec<_>, _>>()?;
        let key = HaoWahKey::derive(&segments(&partitions, moments.iter().map(|m| m.0)));
        let shapes = samples.iter().map(shape_of).collect::<Result<_, _>>()?;
        let public_key = key.public_key().to_vec();
        let template =
            HaoWahTemplate::new(self.set.clone(), self.gate, partitions, public_key, shapes)?;
        Ok(Enrollment { template, key })
    }
}

impl KeyGen for HaoWah {
    fn key_gen(
        &self,
        sample: &PenSample,
        template: &HaoWahTemplate,
    ) -> Result<HaoWahKey, KeyGenError> {
        let segments = segments_of(sample, template)?;
        match Self::passes_gate(sample, template)? {
            true => HaoWahKey::from_segments(&segments, template),
            false => Err(KeyGenError::Mismatch),
        }
    }
}

/// The segment numbers, with no regard to the shape gate.
impl KeyElements for HaoWah {
    fn elements(
        &self,
        sample: &PenSample,
        template: &HaoWahTemplate,
    ) -> Result<Vec<i64>, KeyGenError> {
        Ok(segments_of(sample, template)?
            .iter()
            .map(|&segment| segment.into())
            .collect())
    }

    fn enrolled_elements(
        &self,
        samples: &[PenSample],
        enrollment: &Enrollment<HaoWahTemplate, HaoWahKey>,
    ) -> Result<Vec<i64>, KeyGenError> {
        let moments = self.moments(samples)?;
        let segments = segments(
            enrollment.template.partitions(),
            moments.iter().map(|m| m.0),
        );
        Ok(segments.iter().map(|&segment| segment.into()).collect())
    }
}

/// Measures `sample` with the feature set that the template names.
fn segments_of(
    sample: &PenSample,
    template: &HaoWahTemplate,
) -> Result<Zeroizing<Vec<u32>>, KeyGenError> {
    let reading = features_of(template)?.bare_reading(sample)?;
    let values = reading.values_of(template.set(), template.partitions().len())?;
    Ok(segments(template.partitions(), values.iter().copied()))
}

fn features_of(template: &HaoWahTemplate) -> Result<PenFeatures, TemplateError> {
    let unknown = || TemplateError::Invalid(format!("unknown feature set {:?}", template.set()));
    PenFeatures::of_tag(template.set()).ok_or_else(unknown)
}

fn segments(partitions: &[Partition], values: impl Iterator<Item = f64>) -> Zeroizing<Vec<u32>> {
    Zeroizing::new(
        partitions
            .iter()
            .zip(values)
            .map(|(p, value)| p.segment(value))
            .collect(),
    )
}

/// Each feature's mean, and its deviation with divisor n − 1.
fn moments(
    readings: &[FeatureVector],
    set: &str,
    len: usize,
) -> Result<Zeroizing<Vec<(f64, f64)>>, ReadingError> {
    let rows = readings.iter().map(|reading| reading.values_of(set, len));
    let rows = rows.collect::<Result<Vec<_>, _>>()?;
    let count = rows.len() as f64;
    let of_feature = |index: usize| {
        // Measured from the first value, equal values have a deviation of exactly zero.
        let first = rows.first().map_or(0.0, |row| row[index]);
        let shifted = || rows.iter().map(|row| row[index] - first);
        let mean = shifted().sum::<f64>() / count;
        let squares: f64 = shifted().map(|value| (value - mean) * (value - mean)).sum();
        (first + mean, libm::sqrt(squares / (count - 1.0).max(1.0)))
    };
    Ok(Zeroizing::new((0..len).map(of_feature).collect()))
}

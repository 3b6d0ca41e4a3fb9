use bkg_core::{BitString, Cause, FeatureVector, GridProfile, SampleProfile};
use bkg_features::{FeatureSet, PenSample, Point};

use crate::Error;

/// What one capture gives: handwriting, an embedding, or bits. It is wiped on drop and never printed.
#[derive(Clone, Debug)]
pub struct Sample(Kind);

#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Pen(PenSample),
    /// Numbers that name no feature set, and so take the profile's.
    Embedding(FeatureVector),
    Features(FeatureVector),
    Bits(BitString),
}

impl Sample {
    /// Handwriting, as strokes of points from pen-down to pen-up.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`] if there are no points or over a million, or a number is not finite.
    pub fn pen(
        strokes: impl IntoIterator<Item = impl IntoIterator<Item = Point>>,
    ) -> Result<Self, Error> {
        PenSample::new(strokes)
            .map(Self::from)
            .map_err(|cause| Error::Sample(cause.into()))
    }

    /// Numbers such as a face embedding, in the profile's order. A profile fitted on a table has its
    /// columns in the natural order of their names, so `f2` comes before `f10`.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`] unless there are 1 to 4,096 finite numbers.
    pub fn embedding(values: impl IntoIterator<Item = impl Into<f64>>) -> Result<Self, Error> {
        Ok(Self(Kind::Embedding(FeatureVector::new(
            "",
            values.into_iter().map(Into::into),
        )?)))
    }

    /// Bits such as an iris code, most significant first. In a mask, 1 marks a valid bit.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`] unless there are 1 to 8,192 bytes, and as many in any mask.
    pub fn bits(bytes: &[u8], mask: Option<&[u8]>) -> Result<Self, Error> {
        let bits = BitString::from_bytes(bytes)?;
        Ok(Self::from(match mask {
            Some(mask) => bits.with_mask(&BitString::from_bytes(mask)?)?,
            None => bits,
        }))
    }

    /// The samples in one file, as `profile` takes them: a pen file, or the rows of an array or of a
    /// table with the columns that it was fitted on. The default `layout` serves any file that is clear.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`], naming the file, the line and the cause.
    #[cfg(feature = "files")]
    pub fn read(
        path: impl AsRef<std::path::Path>,
        profile: &crate::Profile,
        layout: &crate::Layout,
    ) -> Result<Vec<Self>, Error> {
        use bkg_features::Readings;
        let readings = layout.read_for(profile, path);
        Ok(
            match readings.map_err(|cause| Error::Sample(cause.into()))? {
                Readings::Pen(sample) => vec![sample.into()],
                Readings::Features(rows) => rows.into_iter().map(Self::from).collect(),
                Readings::Bits(rows) => rows.into_iter().map(Self::from).collect(),
            },
        )
    }

    /// Handwriting from the text of a pen file, whose `name` says which kind it is. For the JSON of
    /// signature_pad's `toData()`, end the name with `.json`.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`], naming the line and the cause.
    #[cfg(feature = "files")]
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let sample = crate::Layout::default().parse_sample_text(name, text);
        sample
            .map(Self::from)
            .map_err(|cause| Error::Sample(cause.into()))
    }

    pub(crate) fn pen_sample(&self) -> Option<&PenSample> {
        match &self.0 {
            Kind::Pen(pen) => Some(pen),
            _ => None,
        }
    }

    /// Two captures of handwriting or of numbers are never equal. Those of a steady chip can be.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        !matches!(self.0, Kind::Bits(_)) && self.0 == other.0
    }
}

impl From<PenSample> for Sample {
    fn from(sample: PenSample) -> Self {
        Self(Kind::Pen(sample))
    }
}

impl From<FeatureVector> for Sample {
    fn from(reading: FeatureVector) -> Self {
        Self(Kind::Features(reading))
    }
}

impl From<BitString> for Sample {
    fn from(reading: BitString) -> Self {
        Self(Kind::Bits(reading))
    }
}

/// `samples` as readings of the feature set that `profile` names.
pub(crate) fn feature_vectors(
    samples: &[Sample],
    profile: &GridProfile,
) -> Result<Vec<FeatureVector>, Error> {
    let (tag, len) = (
        &profile.parameters().set,
        profile.parameters().standards.len(),
    );
    readings(samples, |kind| {
        let reading = match (kind, FeatureSet::of_tag(tag)) {
            // A device may have more channels than the population had.
            (Kind::Pen(pen), Some((set, channels))) => {
                set.reading(&pen.as_read_for(tag).clone().with_channels(channels))?
            }
            (Kind::Embedding(values), None) => {
                FeatureVector::new(tag, values.values().iter().copied())?
            }
            (Kind::Features(reading), _) => reading.clone(),
            (_, Some(_)) => return Err("the profile takes handwriting".into()),
            (_, None) => {
                return Err(format!("the profile takes embeddings of {len} numbers").into());
            }
        };
        reading.values_of(tag, len)?;
        Ok(reading)
    })
}

pub(crate) fn bit_strings(
    samples: &[Sample],
    profile: &SampleProfile,
) -> Result<Vec<BitString>, Error> {
    let len = profile.parameters().bits as usize;
    readings(samples, |kind| match kind {
        Kind::Bits(bits) => Ok(bits.bytes_of(len).map(|_| bits.clone())?),
        _ => Err(format!("the profile takes strings of {len} bits").into()),
    })
}

fn readings<R>(
    samples: &[Sample],
    read: impl Fn(&Kind) -> Result<R, Cause>,
) -> Result<Vec<R>, Error> {
    let numbered = |(sample, number): (&Sample, usize)| {
        read(&sample.0).map_err(|cause| Error::Sample(format!("sample {number}: {cause}").into()))
    };
    samples.iter().zip(1..).map(numbered).collect()
}

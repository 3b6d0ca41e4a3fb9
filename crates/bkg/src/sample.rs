use bkg_core::{BitString, FeatureVector};
use bkg_features::{PenSample, Point};

use crate::Error;

/// What one capture gives: handwriting, an embedding, or bits. It is wiped on drop and never printed.
#[derive(Clone, Debug)]
pub struct Sample(pub(crate) bkg_features::Sample);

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
    /// columns in the natural order of their names, so `f2` comes before `f10`. They may be in an
    /// iterator, an array or a slice.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`] unless there are 1 to 4,096 finite numbers.
    pub fn embedding<How>(
        values: impl IntoIterator<Item = impl Number<How>>,
    ) -> Result<Self, Error> {
        Ok(FeatureVector::new("", values.into_iter().map(Number::to_f64))?.into())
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
        let samples = layout.read_for(&profile.takes(), path)?;
        Ok(samples.into_iter().map(Self).collect())
    }

    /// Handwriting from the text of a pen file, whose `name` says which kind it is. For the JSON of
    /// signature_pad's `toData()`, end the name with `.json`.
    ///
    /// # Errors
    ///
    /// [`Error::Sample`], naming the line and the cause.
    #[cfg(feature = "files")]
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Ok(crate::Layout::default()
            .parse_sample_text(name, text)?
            .into())
    }

    pub(crate) fn pen_sample(&self) -> Option<&PenSample> {
        match &self.0 {
            bkg_features::Sample::Pen(pen) => Some(pen),
            _ => None,
        }
    }

    /// Two captures of handwriting or of numbers are never equal. Those of a steady chip can be.
    pub(crate) fn is_copy_of(&self, other: &Self) -> bool {
        !matches!(self.0, bkg_features::Sample::Bits(_)) && self.0 == other.0
    }
}

/// From a [`PenSample`], a [`FeatureVector`] or a [`BitString`].
impl<T: Into<bkg_features::Sample>> From<T> for Sample {
    fn from(sample: T) -> Self {
        Self(sample.into())
    }
}

/// A number that converts to `f64`, or a reference to one. `How` only tells those two apart, and is inferred.
pub trait Number<How> {
    /// Its value.
    fn to_f64(self) -> f64;
}

impl<T: Into<f64>> Number<f64> for T {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

impl<T: Into<f64> + Copy> Number<&f64> for &T {
    fn to_f64(self) -> f64 {
        (*self).into()
    }
}

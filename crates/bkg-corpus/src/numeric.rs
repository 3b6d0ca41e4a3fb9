use bkg_core::{BitString, FeatureVector, Subject};
use bkg_features::PenSample;
use num_traits::ToPrimitive;

/// A reading that can be written out as numbers, so that it can be told from others, or looked for
/// in a template.
pub trait Numeric {
    /// The reading's values in their natural order. Give bits as bytes, eight to each.
    fn numbers(&self) -> Vec<f64>;

    /// Whether equal readings of one of these subjects may be chance, and not copies.
    fn can_repeat(_subjects: &[Subject<Self>]) -> bool
    where
        Self: Sized,
    {
        false
    }
}

impl Numeric for FeatureVector {
    fn numbers(&self) -> Vec<f64> {
        self.values().to_vec()
    }
}

impl Numeric for BitString {
    fn numbers(&self) -> Vec<f64> {
        numbers(self.bytes())
    }

    fn can_repeat(subjects: &[Subject<Self>]) -> bool {
        Self::can_repeat(subjects.iter().map(|s| &s.genuine[..]))
    }
}

/// The points as x, y pairs.
impl Numeric for PenSample {
    fn numbers(&self) -> Vec<f64> {
        self.strokes().flatten().flat_map(|p| [p.x, p.y]).collect()
    }
}

impl<T: ToPrimitive> Numeric for Vec<T> {
    fn numbers(&self) -> Vec<f64> {
        numbers(self)
    }
}

impl<T: ToPrimitive, const N: usize> Numeric for [T; N] {
    fn numbers(&self) -> Vec<f64> {
        numbers(self)
    }
}

fn numbers<T: ToPrimitive>(values: &[T]) -> Vec<f64> {
    values.iter().filter_map(T::to_f64).collect()
}

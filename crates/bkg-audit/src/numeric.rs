use bkg_core::{BitString, FeatureVector};
use bkg_features::PenSample;
use num_traits::ToPrimitive;

/// A reading that can be written out as numbers, so that an audit can look for it in a template.
pub trait Numeric {
    /// The reading's values in their natural order. Give bits as bytes, eight to each.
    fn numbers(&self) -> Vec<f64>;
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

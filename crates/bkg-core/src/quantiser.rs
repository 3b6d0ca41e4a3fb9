use alloc::boxed::Box;
use alloc::vec::Vec;

use rand_core::CryptoRng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{
    Enroll, EnrollError, Enrollment, Key, KeyElements, KeyGen, KeyGenError, Scheme, Template,
};

/// A scheme from two closures, for one whose key is simply a list of integers.
///
/// It implements [`Enroll`], [`KeyGen`] and [`KeyElements`], so it can be audited in full. `R` is a
/// reading, and `H` is any serde type: the public data that enrolment leaves behind.
#[allow(clippy::type_complexity, reason = "they are the closures of `new`")]
pub struct Quantiser<R, H> {
    enroll: Box<dyn Fn(&[R], &mut dyn CryptoRng) -> Option<H> + Send + Sync>,
    elements: Box<dyn Fn(&R, &H) -> Option<Vec<i64>> + Send + Sync>,
}

/// The template of a [`Quantiser`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HelperData<H>(pub H);

impl<R, H> Quantiser<R, H> {
    /// `enroll` makes the helper data from one or more readings. `elements` turns a reading and
    /// that data into key elements. The key is the elements that most enrolment readings give, or
    /// on a tie those of the first.
    pub fn new(
        enroll: impl Fn(&[R], &mut dyn CryptoRng) -> H + Send + Sync + 'static,
        elements: impl Fn(&R, &H) -> Vec<i64> + Send + Sync + 'static,
    ) -> Self {
        Self::fallible(
            move |readings, rng| Some(enroll(readings, rng)),
            move |reading, helper| Some(elements(reading, helper)),
        )
    }

    /// The same for a scheme that can fail. `None` refuses an enrolment, or turns a reading away.
    pub fn fallible(
        enroll: impl Fn(&[R], &mut dyn CryptoRng) -> Option<H> + Send + Sync + 'static,
        elements: impl Fn(&R, &H) -> Option<Vec<i64>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            enroll: Box::new(enroll),
            elements: Box::new(elements),
        }
    }

    fn key(&self, reading: &R, helper: &H) -> Option<Key> {
        let elements = (self.elements)(reading, helper)?.into_iter();
        Some(Key::new(
            elements.flat_map(i64::to_le_bytes).collect::<Vec<_>>(),
        ))
    }
}

impl<H: Serialize + DeserializeOwned> Template for HelperData<H> {
    const SCHEME: &'static str = "quantiser";
}

impl<R, H: Serialize + DeserializeOwned> Scheme for Quantiser<R, H> {
    type Reading = R;
    type Template = HelperData<H>;
    type Key = Key;
}

impl<R, H: Serialize + DeserializeOwned> Enroll for Quantiser<R, H> {
    fn enroll<G: CryptoRng + ?Sized>(
        &self,
        readings: &[R],
        mut rng: &mut G,
    ) -> Result<Enrollment<HelperData<H>, Key>, EnrollError> {
        EnrollError::require(1, readings.len())?;
        let refused = |reason: &str| EnrollError::Refused(reason.into());
        let helper = (self.enroll)(readings, &mut rng)
            .ok_or_else(|| refused("the scheme made no template"))?;
        let keys: Vec<Key> = readings
            .iter()
            .filter_map(|reading| self.key(reading, &helper))
            .collect();
        let votes = |key: &&Key| keys.iter().filter(|other| other == key).count();
        let key = keys
            .iter()
            .rev()
            .max_by_key(votes)
            .ok_or_else(|| refused("no enrolment reading gives a key"))?
            .clone();
        Ok(Enrollment {
            template: HelperData(helper),
            key,
        })
    }
}

impl<R, H: Serialize + DeserializeOwned> KeyGen for Quantiser<R, H> {
    fn key_gen(&self, reading: &R, template: &HelperData<H>) -> Result<Key, KeyGenError> {
        self.key(reading, &template.0).ok_or(KeyGenError::Mismatch)
    }
}

impl<R, H: Serialize + DeserializeOwned> KeyElements for Quantiser<R, H> {
    fn elements(&self, reading: &R, template: &HelperData<H>) -> Result<Vec<i64>, KeyGenError> {
        (self.elements)(reading, &template.0).ok_or(KeyGenError::Mismatch)
    }
}

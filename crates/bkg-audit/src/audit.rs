use std::sync::Arc;

use bkg_core::{
    Enroll, Enrollment, Fit, FitError, KeyElements, KeyGen, KeyGenError, Scheme, Subject, Tolerance,
};

use bkg_metrics::NearMisses;

use crate::attack::{
    Adversary, BestFirst, CommonKeys, ForgerySearch, GdPopulation, GdTemplate, Replay, SmallKeys,
};
use crate::privacy::{ByteSimilarity, KeyUnmasking, PrivacyAttack, ReadingInTemplate};
use crate::{AuditError, Numeric, Predictor, Progress, Protocol, RefereePricing, SchemeReport};

/// A scheme that can be audited: any that enrols and generates keys, on types that threads can
/// share. It is implemented for all of them.
pub trait Auditable:
    Scheme<Reading: Numeric + Clone + Send + Sync, Template: Send + Sync, Key: Send + Sync>
    + Enroll
    + KeyGen
    + Send
    + Sync
    + 'static
{
}

impl<S> Auditable for S where
    S: Scheme<Reading: Numeric + Clone + Send + Sync, Template: Send + Sync, Key: Send + Sync>
        + Enroll
        + KeyGen
        + Send
        + Sync
        + 'static
{
}

/// What enrolment under scheme `S` returns.
pub type Enrolled<S> = Enrollment<<S as Scheme>::Template, <S as Scheme>::Key>;

/// A scheme, and the attacks that it is to face. The built-in schemes are set up this way too.
///
/// Every audit starts with error rates, `replay`, `impostors`, `small-keys`, `common-keys` and the
/// generic privacy attacks.
#[must_use = "nothing happens until `run` is called"]
pub struct Audit<S: Auditable> {
    pub(crate) name: String,
    pub(crate) fit: Box<Fitter<S>>,
    pub(crate) tolerance: Tolerance,
    pub(crate) enrolment_size: Option<usize>,
    pub(crate) adversaries: Vec<Box<dyn Adversary<S>>>,
    pub(crate) pricings: Vec<Box<dyn RefereePricing<S>>>,
    pub(crate) privacy_attacks: Vec<Box<dyn PrivacyAttack<S>>>,
    pub(crate) enrolled_elements: Option<EnrolledElements<S>>,
    /// Set if the key is made of the elements, so that their entropy is what the scheme claims.
    pub(crate) key_elements: Option<Elements<S>>,
    pub(crate) is_unhashed: bool,
    pub(crate) confirm: Option<Confirm<S>>,
    /// The name of the rates by key elements alone, and how a reading gives its elements.
    pub(crate) element_rates: Option<(&'static str, Elements<S>)>,
    pub(crate) predict: Option<Predict<S>>,
    pub(crate) max_impostors: usize,
    pub(crate) claimed_bits: Option<Figure<S>>,
    pub(crate) honest_work: Option<Figure<S>>,
    pub(crate) key_space: Option<Figure<S>>,
    pub(crate) near_misses: Option<NearMisses>,
}

type Fitter<S> =
    dyn Fn(&[&Subject<<S as Scheme>::Reading>], f64) -> Result<Arc<S>, FitError> + Send + Sync;
type EnrolledElements<S> =
    fn(&S, &[<S as Scheme>::Reading], &Enrolled<S>) -> Result<Vec<i64>, KeyGenError>;
pub(crate) type Elements<S> =
    fn(&S, &<S as Scheme>::Reading, &<S as Scheme>::Template) -> Result<Vec<i64>, KeyGenError>;
pub(crate) type Confirm<S> = fn(&S, &<S as Scheme>::Template, &[i64]) -> bool;
type Predict<S> = for<'a> fn(
    &'a S,
    &'a [<S as Scheme>::Reading],
    &'a Enrolled<S>,
) -> Result<Predictor<'a, <S as Scheme>::Reading>, AuditError>;
type Figure<S> = fn(&S, &<S as Scheme>::Template) -> f64;

impl<S: Auditable> Audit<S> {
    /// An audit of a scheme that has nothing to fit.
    pub fn new(name: impl Into<String>, scheme: S) -> Self {
        let scheme = Arc::new(scheme);
        let fit: Box<Fitter<S>> = Box::new(move |_, _| Ok(Arc::clone(&scheme)));
        Self::with_fitter(name.into(), fit, Tolerance::Fixed)
    }

    /// An audit of a scheme that is fitted afresh for each fold, on the other folds.
    pub fn fitted(
        name: impl Into<String>,
        settings: impl Fit<Scheme = S> + Send + Sync + 'static,
    ) -> Self {
        let tolerance = settings.tolerance();
        let fit: Box<Fitter<S>> = Box::new(move |on, at| settings.fit(on, at).map(Arc::new));
        Self::with_fitter(name.into(), fit, tolerance)
    }

    /// Adds `gd-population`, `gd-template`, `best-first` and `forgery-search`.
    pub fn guessing_elements(mut self) -> Self
    where
        S: KeyElements,
    {
        self.key_elements = Some(S::elements);
        self.scoring_elements()
            .adversary(GdPopulation)
            .adversary(GdTemplate)
            .adversary(BestFirst)
            .adversary(ForgerySearch)
    }

    /// Declares that the key elements are not hashed. Otherwise they are priced only if the trials
    /// show it, which takes elements that are not uniform, or some misses by owners.
    pub fn unhashed(mut self) -> Self {
        self.is_unhashed = true;
        self
    }

    /// Lets the referee score guesses at key elements, and adds no adversary.
    pub fn scoring_elements(mut self) -> Self
    where
        S: KeyElements,
    {
        self.enrolled_elements = Some(S::enrolled_elements);
        self
    }

    /// Sets how an attacker would check key elements against the template alone. Every search that
    /// reaches the enrolled elements must then pass this check, or the audit fails.
    pub fn confirming(mut self, opens: fn(&S, &S::Template, &[i64]) -> bool) -> Self {
        self.confirm = Some(opens);
        self
    }

    /// Also reports, under `name`, the error rates if equal key elements were enough: those of the
    /// scheme without any further check that key generation makes. An attacker can skip such a
    /// check, so `replay` then does.
    pub fn rating_elements(mut self, name: &'static str) -> Self
    where
        S: KeyElements,
    {
        self.element_rates = Some((name, S::elements));
        self.scoring_elements()
    }

    /// Lets the referee predict trials, for a scheme too slow to run thousands of times. `predict`
    /// gets the scheme, the enrolment readings and their enrolment.
    ///
    /// Predictions must be exact. The audit runs 24 of them, and fails if one disagrees.
    pub fn predicting(mut self, predict: Predict<S>) -> Self {
        self.predict = Some(predict);
        self
    }

    /// Tries a seeded sample of at most `count` random impostors on each template. The default is
    /// 1,000.
    pub fn sampling_impostors(mut self, count: usize) -> Self {
        self.max_impostors = count;
        self
    }

    /// Adds an attack on the key, in place of any with the same name.
    pub fn adversary(mut self, adversary: impl Adversary<S> + 'static) -> Self {
        let name = adversary.name();
        match self.adversaries.iter_mut().find(|old| old.name() == name) {
            Some(old) => *old = Box::new(adversary),
            None => self.adversaries.push(Box::new(adversary)),
        }
        self
    }

    /// Adds an attack on the key whose cost the referee works out from the target's readings.
    pub fn priced_by_referee(mut self, pricing: impl RefereePricing<S> + 'static) -> Self {
        self.pricings.push(Box::new(pricing));
        self
    }

    /// Adds an attack on privacy, in place of any with the same name.
    pub fn privacy_attack(mut self, attack: impl PrivacyAttack<S> + 'static) -> Self {
        self.privacy_attacks
            .retain(|old| old.name() != attack.name());
        self.privacy_attacks.push(Box::new(attack));
        self
    }

    /// Enrols `count` samples unless the [`Protocol`] asks for another number.
    pub fn enrolling(mut self, count: usize) -> Self {
        self.enrolment_size = Some(count.max(1));
        self
    }

    /// Sets the strength in bits that the scheme claims for a template; the report has the mean.
    /// Without this, a scheme that faces the guessing attacks claims their standard entropy.
    pub fn claiming(mut self, bits: fn(&S, &S::Template) -> f64) -> Self {
        self.claimed_bits = Some(bits);
        self
    }

    /// Sets the most guesses that key generation itself makes on a template.
    pub fn honest_work(mut self, guesses: fn(&S, &S::Template) -> f64) -> Self {
        self.honest_work = Some(guesses);
        self
    }

    /// Sets log2 of the number of keys that a template could have. No cost is reported above it.
    /// The default is the key's length.
    pub fn key_space(mut self, bits: fn(&S, &S::Template) -> f64) -> Self {
        self.key_space = Some(bits);
        self
    }

    /// Gives `impostors` a false accept rate to use when the trials are too few to show one.
    pub fn near_misses(mut self, near_misses: NearMisses) -> Self {
        self.near_misses = Some(near_misses);
        self
    }

    /// Runs the audit on `subjects`.
    pub fn run(
        &self,
        subjects: &[Subject<S::Reading>],
        protocol: &Protocol,
        progress: Progress<'_>,
    ) -> Result<SchemeReport, AuditError> {
        crate::run::audit(self, subjects, protocol, progress)
    }

    fn with_fitter(name: String, fit: Box<Fitter<S>>, tolerance: Tolerance) -> Self {
        Self {
            name,
            fit,
            tolerance,
            enrolment_size: None,
            adversaries: vec![Box::new(Replay), Box::new(SmallKeys), Box::new(CommonKeys)],
            pricings: Vec::new(),
            privacy_attacks: vec![
                Box::new(ReadingInTemplate),
                Box::new(ByteSimilarity),
                Box::new(KeyUnmasking),
            ],
            enrolled_elements: None,
            key_elements: None,
            is_unhashed: false,
            confirm: None,
            element_rates: None,
            predict: None,
            max_impostors: 1000,
            claimed_bits: None,
            honest_work: None,
            key_space: None,
            near_misses: None,
        }
    }
}

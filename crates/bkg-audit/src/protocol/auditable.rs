use bkg_core::{Enroll, Enrollment, KeyGen, Scheme, Subject};
use bkg_corpus::Numeric;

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

/// A training subject whom the adversary has enrolled for practice.
pub struct Member<'a, S: Auditable> {
    /// All their samples.
    pub subject: &'a Subject<S::Reading>,
    /// Those that enrolled.
    pub enrolment: &'a [S::Reading],
    /// Their template and key.
    pub enrolled: &'a Enrolled<S>,
}

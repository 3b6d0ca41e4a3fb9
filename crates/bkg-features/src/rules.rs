//! The versions of the rules that lead from a file to a reading.

/// Each is the version number in every feature set's tag. A stored template names its own, and its
/// samples are read by those rules for good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rules {
    /// Columns have few names, any clock is taken as it comes, InkML's axes keep their own scales,
    /// every point of signature_pad's is ink, and stray dots are writing.
    First = 1,
    /// Today's.
    Second = 2,
}

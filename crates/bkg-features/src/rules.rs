//! The versions of the rules that lead from a file to a reading.

/// Each is the version number in every feature set's tag. A stored template names its own, and its
/// samples are read by those rules for good.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[non_exhaustive]
pub enum Rules {
    /// Columns have few names, any clock is taken as it comes, InkML's axes keep their own scales,
    /// every point of signature_pad's is ink, and stray dots are writing.
    First = 1,
    /// JSON has only signature_pad's names, events and pointers are ignored, any step under 0.5 is in seconds,
    /// pressure is scaled only if it never exceeds 1, and only a unit in its header makes an angle radians.
    Second = 2,
    /// Today's.
    Third = 3,
}

impl Rules {
    /// The oldest first.
    pub const ALL: [Self; 3] = [Self::First, Self::Second, Self::NEWEST];
    /// The rules of a new profile.
    pub const NEWEST: Self = Self::Third;
}

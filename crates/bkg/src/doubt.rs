use std::fmt;

use crate::Sample;

/// A flaw in the capture of a sample, which would otherwise look like a wrong password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Doubt {
    /// The handwriting has no times, so its points are taken as 10 ms apart.
    NoTime,
    /// Its times stand still or start again. Enrolment refuses such a sample.
    LostTime,
    /// Its numbers or bits are all alike, as when no face was found.
    Blank,
    /// It is a copy of the sample at this index.
    CopyOf(usize),
}

/// What is doubtful about `samples`, with the index of each. It depends on no secret or template, so
/// it is safe to show after a mismatch.
pub fn doubts(samples: &[Sample]) -> Vec<(usize, Doubt)> {
    let doubt = |(index, sample): (usize, &Sample)| {
        let original = samples[..index]
            .iter()
            .position(|other| sample.is_copy_of(other));
        Some((
            index,
            match (original, sample.pen_sample()) {
                (_, None) if sample.own.is_blank() => Doubt::Blank,
                (Some(original), _) => Doubt::CopyOf(original),
                (_, Some(pen)) if pen.has_lost_time() => Doubt::LostTime,
                (_, Some(pen)) if pen.has_nominal_time() => Doubt::NoTime,
                _ => return None,
            },
        ))
    };
    samples.iter().enumerate().filter_map(doubt).collect()
}

/// The end of a sentence that starts with the sample's name.
impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoTime => f.write_str("has no time, so its points are taken as 10 ms apart; it will not match samples that have time"),
            Self::LostTime => f.write_str("has lost its time, which stands still or starts again; capture or export it anew"),
            Self::Blank => f.write_str("is blank, as when a capture fails; take it again"),
 Self::CopyOf(index) => write!(f, "is a repeated copy of sample {}, and adds nothing; capture another", index + 1),
        }
    }
}

use alloc::string::String;

use thiserror::Error;

/// Why well-formed readings would give a weak or an unusable key. The message says what to do.
#[derive(Clone, Debug, Error, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// Most samples are a line, a wave, a star or the like.
    #[error(
        "this is a simple figure, such as a line, a wave or a star, which a stranger could draw from its name; {WRITE_A_PHRASE}"
    )]
    SimpleFigure,
    /// They lie far outside the profile's population.
    #[error(
        "these samples are unlike any that the profile was fitted on, so their strength cannot be judged; {}",
        if *handwriting { WRITE_A_PHRASE } else { "check that they come from the same sensor and model as the profile's" }
    )]
    Unusual {
        /// Whether they are handwriting, which decides the advice.
        handwriting: bool,
    },
    /// They lie so near the population's mean that an attacker would try them early.
    #[error(
        "these samples are so typical that an attacker would find them sooner than their owner might; {}",
        if *handwriting { WRITE_A_PHRASE } else { "more samples will not help, so use another trait or a password alone" }
    )]
    Typical {
        /// Whether they are handwriting, which decides the advice.
        handwriting: bool,
    },
    /// They disagree with each other.
    #[error(
        "these samples differ so much that they would not open their own template; {}",
        if *handwriting { "write the same words each time, at your usual pace" } else { "check that they are all of one person, and take new ones" }
    )]
    Inconsistent {
        /// Whether they are handwriting, which decides the advice.
        handwriting: bool,
    },
    /// So many bits are masked that their owner could not get in.
    #[error("too many bits are masked in every reading; take new readings with less hidden")]
    Masked,
    /// The bits are nearly constant, or repeat a short pattern.
    #[error(
        "the bits are nearly constant, or repeat a short pattern, so anyone could guess them; check the sensor and the encoder"
    )]
    Patterned,
    /// A reason of a scheme's own.
    #[error("{0}")]
    Other(String),
}

const WRITE_A_PHRASE: &str = "write a private phrase of a few words";

impl<T: Into<String>> From<T> for Refusal {
    fn from(reason: T) -> Self {
        Self::Other(reason.into())
    }
}

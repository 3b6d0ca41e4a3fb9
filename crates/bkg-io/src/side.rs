//! What a score's label says.

use crate::number::flag;
use crate::role::{bare_name, lists};

/// Who made an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Genuine,
    Impostor,
    /// A skilled forgery, or a spoof.
    Forgery,
}

const WORDS: [(Side, &str); 3] = [
    (
        Side::Genuine,
        "target tgt genuine gen client mated mate match same positive pos bonafide real live legit authentic",
    ),
    (
        Side::Impostor,
        "nontarget imp impostor imposter nonmated nonmate nonmatch nomatch mismatch different diff negative neg random randomforgery zeroeffort",
    ),
    (
        Side::Forgery,
        "forgery forgeries forged forg skilled skilledforgery spoof spoofed fake attack imitation",
    ),
];

impl Side {
    pub(crate) fn of(label: &str) -> Option<Self> {
        let negative = label
            .strip_prefix(['-', '−'])
            .and_then(flag)
            .filter(|&is_one| is_one)
            .map(|_| false);
        let by_word = || {
            let (word, _) = bare_name(label);
            WORDS
                .into_iter()
                .find_map(|(side, words)| lists(words, &word).then_some(side))
        };
        flag(label)
            .or(negative)
            .map_or_else(by_word, |is_one| Self::of_number(is_one.into()))
    }

    /// 1 is genuine, and 0 and -1 are not.
    pub(crate) fn of_number(label: f64) -> Option<Self> {
        (label == 1.0)
            .then_some(Self::Genuine)
            .or((label == 0.0 || label == -1.0).then_some(Self::Impostor))
    }

    /// Whether some of `sides` are genuine, and some are not.
    pub(crate) fn has_both(sides: &[Self]) -> bool {
        sides.contains(&Self::Genuine) && sides.iter().any(|&side| side != Self::Genuine)
    }
}

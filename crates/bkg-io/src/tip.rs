//! What a file says of the pen's tip, and the strokes that follow from that.

use std::ops::Range;

use bkg_features::Point;

use crate::role::{bare_name, lists};

/// What a file says of the pen at one point.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tip {
    StartsStroke,
    Down,
    Up,
    /// An event that is ink only while a stroke is open. A mouse moves between strokes too.
    Moves,
    /// An event that is a stroke's last point.
    Lifts,
    /// A clear bit in SVC2004's status, which marks hover and also a stroke's first point.
    Clear,
    /// Pressure and pauses must tell.
    Unstated,
}

impl Tip {
    /// The state that a word names.
    pub(crate) fn of_state(cell: &str) -> Option<Self> {
        let states = [
            ("down pendown touch contact", Self::Down),
            ("up penup hover air", Self::Up),
        ];
        states
            .into_iter()
            .find_map(|(words, tip)| lists(words, cell).then_some(tip))
    }

    /// The event that a word names, such as `ACTION_DOWN`, `pointermove` or `ended`.
    pub(crate) fn of_event(cell: &str) -> Option<Self> {
        let (word, _) = bare_name(cell.split('(').next()?);
        // Android tells every finger of another's coming and going.
        let events = [
            ("actionpointerdown", Self::Unstated),
            ("actionpointerup", Self::Moves),
            (
                "hover hovermove enter exit leave over out click capture",
                Self::Up,
            ),
            (
                "down start started began begin press pressed",
                Self::StartsStroke,
            ),
            (
                "move moved moving drag dragged stationary update changed",
                Self::Moves,
            ),
            (
                "up end ended cancel canceled cancelled release released",
                Self::Lifts,
            ),
        ];
        let mut events = events.into_iter();
        events.find_map(|(ends, tip)| {
            ends.split(' ')
                .any(|end| word.ends_with(end))
                .then_some(tip)
        })
    }

    /// The event with this `number`: one of iOS's phases, or else of Android's actions.
    pub(crate) fn of_event_number(is_phase: bool, number: i64) -> Option<Self> {
        // Android keeps a pointer's index in the second byte.
        Some(match (is_phase, number & 0xff) {
            (_, 0) => Self::StartsStroke,
            (false, 5) => Self::Unstated,
            (true, 1) | (_, 2) | (false, 6) => Self::Moves,
            (true, 3 | 4) | (false, 1 | 3) => Self::Lifts,
            (true, 5..=7) | (false, 7 | 9 | 10) => Self::Up,
            _ => return None,
        })
    }
}

/// The runs of ink among `points`. Where the `tips` are not stated, a gap in time of over `pause` ends one.
pub(crate) fn strokes(
    points: &[Point],
    tips: &[Tip],
    presses: impl Fn(&Point) -> bool,
    pause: f64,
) -> Vec<Range<usize>> {
    // A log of nothing but moves does not say when the pen came down.
    let has_starts = tips.contains(&Tip::StartsStroke);
    let mut strokes: Vec<Range<usize>> = Vec::new();
    for (index, (point, &tip)) in points.iter().zip(tips).enumerate() {
        let before = index.saturating_sub(1);
        let open = strokes
            .last_mut()
            .filter(|last| last.end == index && tips[before] != Tip::Lifts);
        let starts = match tip {
            Tip::StartsStroke => true,
            Tip::Down => false,
            Tip::Moves | Tip::Lifts if open.is_some() && has_starts => false,
            Tip::Moves | Tip::Lifts if has_starts => continue,
            Tip::Clear if presses(point) && tips.get(index + 1) == Some(&Tip::Down) => true,
            Tip::Unstated | Tip::Moves | Tip::Lifts if presses(point) => point
                .t
                .zip(points[before].t)
                .is_some_and(|(t, before)| t - before > pause),
            _ => continue,
        };
        match open {
            Some(stroke) if !starts => stroke.end += 1,
            _ => strokes.push(index..index + 1),
        }
    }
    strokes
}

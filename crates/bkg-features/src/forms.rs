//! The forms of one sample from which a reading is made.

use crate::rules::Rules;
use crate::statistics::length;
use crate::units::Units;
use crate::{InkPoint, PenSample, Point};

/// A stroke is a dot if its box's diagonal is under this share of the longest stroke's.
const DOT_SHARE: f64 = 0.03;
/// A dot is stray if a pause this long parts it from the writing, at either end.
const STRAY_PAUSE_MS: f64 = 500.0;
/// The cosine and sine of 10°.
const TURN: (f64, f64) = (0.984_807_753_012_208, 0.173_648_177_666_930_33);

/// The sample with y pointing the other way.
pub(crate) fn mirrored(sample: &PenSample) -> PenSample {
    sample.moved(|x, y| (x, -y))
}

/// The sample on a page that is turned by 10°. Samples alternate in direction, by their length.
pub(crate) fn turned(sample: &PenSample) -> PenSample {
    let cos = TURN.0;
    let sin = if sample.points().len().is_multiple_of(2) {
        TURN.1
    } else {
        -TURN.1
    };
    sample.moved(|x, y| (cos * x - sin * y, sin * x + cos * y))
}

/// The sample without touches that are no part of the writing, if it has any: dots at either end
/// that a pause parts from the rest, and dots that lie half the writing's diagonal outside its box.
pub(crate) fn without_stray_dots(sample: &PenSample) -> Option<PenSample> {
    let strokes: Vec<&[InkPoint]> = sample.strokes().collect();
    let sizes: Vec<f64> = strokes
        .iter()
        .map(|stroke| diagonal(corners(stroke.iter())))
        .collect();
    let least = DOT_SHARE * sizes.iter().copied().fold(0.0, f64::max);
    let is_line = |index: &usize| sizes[*index] > least;
    let lines = || (0..strokes.len()).filter(is_line);
    let follows = |index: usize| {
        strokes[index][0].t - strokes[index - 1][strokes[index - 1].len() - 1].t < STRAY_PAUSE_MS
    };
    let first = (1..=lines().next()?)
        .rfind(|&index| !follows(index))
        .unwrap_or(0);
    let end = (lines().next_back()? + 1..strokes.len()).find(|&index| !follows(index));
    let [low, high] = corners(lines().flat_map(|index| strokes[index]));
    let margin = diagonal([low, high]) / 2.0;
    let is_near = |index: &usize| {
        let InkPoint { x, y, .. } = strokes[*index][0];
        (low[0] - margin..=high[0] + margin).contains(&x)
            && (low[1] - margin..=high[1] + margin).contains(&y)
    };
    let kept: Vec<usize> = (first..end.unwrap_or(strokes.len()))
        .filter(is_near)
        .collect();
    let points = kept
        .iter()
        .map(|&index| strokes[index].iter().copied().map(Point::from));
    let units = |points: &_, strokes: &_| Units {
        time: 1.0,
        ..Units::usual(Rules::Second, points, strokes)
    };
    let rest = (kept.len() < strokes.len()).then(|| PenSample::in_units(points, units))?;
    Some(rest.ok()?.with_hover_points(sample.hover_points()))
}

fn corners<'a>(points: impl Iterator<Item = &'a InkPoint>) -> [[f64; 2]; 2] {
    points.fold([[f64::MAX; 2], [f64::MIN; 2]], |[low, high], p| {
        [
            [low[0].min(p.x), low[1].min(p.y)],
            [high[0].max(p.x), high[1].max(p.y)],
        ]
    })
}

fn diagonal([low, high]: [[f64; 2]; 2]) -> f64 {
    length(high[0] - low[0], high[1] - low[1])
}

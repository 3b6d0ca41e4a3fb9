//! Whether an enrolment's readings are of one person, and are more than one reading.

use bkg_core::{FeatureVector, GridParameters, ReadingError};
use zeroize::Zeroizing;

use super::GridLock;
use super::position::{Position, position, squared_distance, views};

/// Chosen on SVC2004, MOBISIG and LFW, to pass owners about as often as it finds strangers.
const ODD_SQUARED_RADII: f64 = 1.5;
/// In cell widths, as an RMS. The closest two samples of one hand or face that we have are 0.07 apart.
const ONE_PLACE: f64 = 0.002;

/// Each reading's position, in the view that is nearer to one of the first readings. That one is
/// whichever brings them closest, since the very first may be a stranger's.
pub(super) fn aligned_positions(
    parameters: &GridParameters,
    readings: &[FeatureVector],
) -> Result<Vec<Position>, ReadingError> {
    let placed = |reading| {
        let views = views(parameters, reading)?.into_iter();
        Ok(views
            .map(|view| position(parameters, view.values))
            .collect())
    };
    let placed: Vec<Vec<Position>> = readings.iter().map(placed).collect::<Result<_, _>>()?;
    let aligned_with = |reference: &Vec<Position>| {
        let nearest = placed.iter().filter_map(|views| {
            let distances = views
                .iter()
                .map(|view| (squared_distance(view, &reference[0]), view));
            distances.min_by(|a, b| a.0.total_cmp(&b.0))
        });
        let (distances, positions): (Vec<f64>, Vec<Position>) = nearest
            .map(|(distance, view)| (distance, view.clone()))
            .unzip();
        (distances.iter().sum::<f64>(), positions)
    };
    let choices = placed.iter().take(GridLock::MIN_READINGS).map(aligned_with);
    Ok(choices
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .unwrap_or_default()
        .1)
}

/// The indices of the odd positions, in order. The farthest is set aside first, since it draws the mean
/// away from the rest, and the search ends once most are odd.
///
/// # Formula
///
/// A position at RMS distance d from the mean of m others, whose own variance is s², is odd if
/// `d² m / (m + 1) > 1.5 radius² + s²`. For a reading like the others, the left side is about s².
pub(super) fn odd_ones(positions: &[Position], radius: f64) -> Vec<usize> {
    let (mut kept, mut odd): (Vec<usize>, _) = ((0..positions.len()).collect(), Vec::new());
    while kept.len() > odd.len().max(1) {
        let (count, directions) = (kept.len() as f64, positions[0].len());
        let along = |direction| {
            kept.iter()
                .map(|&index| positions[index][direction] / count)
                .sum()
        };
        let mean: Position = Zeroizing::new((0..directions).map(along).collect());
        let square =
            |&index: &usize| squared_distance(&positions[index], &mean) / directions as f64;
        let squares: Vec<f64> = kept.iter().map(square).collect();
        let farthest = (0..kept.len())
            .max_by(|&a, &b| squares[a].total_cmp(&squares[b]))
            .unwrap_or(0);
        let own = squares[farthest] * count / (count - 1.0);
        let others = (squares.iter().sum::<f64>() - own) / (count - 2.0).max(1.0);
        if own <= ODD_SQUARED_RADII * radius * radius + others {
            break;
        }
        odd.push(kept.remove(farthest));
    }
    odd.sort_unstable();
    odd
}

/// Whether the `positions` are at fewer places than there are different `readings`, and than a lock needs.
pub(super) fn fall_together(readings: &[FeatureVector], positions: &[Position]) -> bool {
    fn kinds<T>(items: &[T], is_same: impl Fn(&T, &T) -> bool) -> usize {
        let mut seen: Vec<&T> = Vec::new();
        for item in items {
            if seen.len() < GridLock::MIN_READINGS && !seen.iter().any(|other| is_same(item, other))
            {
                seen.push(item);
            }
        }
        seen.len()
    }
    let is_one_place = |a: &Position, b: &Position| {
        squared_distance(a, b) < ONE_PLACE * ONE_PLACE * a.len() as f64
    };
    kinds(positions, is_one_place) < kinds(readings, PartialEq::eq)
}

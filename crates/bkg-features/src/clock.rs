//! A sample's clock. These rules feed keys: changing a time means a new version of every feature set.

use std::ops::Range;

use zeroize::Zeroizing;

use crate::statistics::{saturate, snap};
use crate::{Point, SampleError};

const NOMINAL_STEP_MS: f64 = 10.0;
const MAX_STEP_BACK_MS: f64 = 1000.0;
/// Fewer points than this say too little about their clock.
const POINTS_TO_JUDGE: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Timing {
    Recorded,
    Absent,
    Lost,
}

pub(crate) struct Clock {
    /// Milliseconds since the first point, held at their running maximum.
    pub(crate) times: Zeroizing<Vec<f64>>,
    pub(crate) timing: Timing,
}

impl Clock {
    pub(crate) fn new(
        points: &[Point],
        strokes: &[Range<usize>],
        unit_ms: f64,
    ) -> Result<Self, SampleError> {
        let origin = points.first().and_then(|point| point.t);
        let elapsed = points.iter().enumerate().map(|(index, point)| {
            let since = |(t, origin)| saturate(t - origin);
            point
                .t
                .zip(origin)
                .map_or(index as f64 * NOMINAL_STEP_MS, since)
        });
        let mut times = Zeroizing::new(elapsed.collect::<Vec<_>>());
        let scale = origin.map_or(1.0, |_| unit_ms);
        // Whole microseconds, so that neither the unit nor the origin leaves rounding noise.
        times.iter_mut().for_each(|t| *t = snap(*t * scale, 1e3));
        let moves = points
            .windows(2)
            .any(|p| (p[0].x, p[0].y) != (p[1].x, p[1].y));
        let can_judge = moves && points.len() >= POINTS_TO_JUDGE;
        let timing = match origin {
            None => Timing::Absent,
            _ if can_judge && (stands_still(&times, strokes) || starts_again(&times, strokes)) => {
                Timing::Lost
            }
            _ => Timing::Recorded,
        };
        let mut latest = 0.0;
        for (point, time) in times.iter_mut().enumerate() {
            if latest - *time > MAX_STEP_BACK_MS {
                return Err(SampleError::TimeStepsBack { point });
            }
            if *time > latest {
                latest = *time;
            }
            *time = latest;
        }
        Ok(Self { times, timing })
    }
}

/// The median of the positive time steps within strokes or, among dots, between them.
///
/// Repeated times are left out: a clock that repeats half the time has not stopped.
pub fn median_step(times: &[f64], strokes: &[Range<usize>]) -> Option<f64> {
    let steps = |range: Range<usize>| {
        times[range]
            .windows(2)
            .map(|pair| pair[1] - pair[0])
            .filter(|&step| step > 0.0)
    };
    let mut found: Vec<f64> = strokes.iter().cloned().flat_map(steps).collect();
    if found.is_empty() {
        found.extend(steps(0..times.len()));
    }
    let middle = found.len() / 2;
    (!found.is_empty()).then(|| *found.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Most points share a time, and the clock is too coarse for writing. Events that arrive in batches
/// share times too, but their clock ticks with the screen, every 4 to 100 ms.
fn stands_still(times: &[f64], strokes: &[Range<usize>]) -> bool {
    let ticks = times.windows(2).filter(|pair| pair[1] != pair[0]).count();
    let is_batched = median_step(times, strokes).is_some_and(|step| (4.0..100.0).contains(&step));
    4 * ticks < times.len() && !is_batched
}

/// A stroke starts no later than the one before it, or five points in a row lie behind an earlier
/// one. One late point is only jitter.
fn starts_again(times: &[f64], strokes: &[Range<usize>]) -> bool {
    let restarts = |pair: &[Range<usize>]| {
        let first = times[pair[0].start];
        times[pair[1].start] <= first && times[pair[0].end - 1] > first
    };
    let (mut latest, mut behind) = (0.0, 0);
    let lags = |&time: &f64| {
        behind = if time < latest { behind + 1 } else { 0 };
        latest = time.max(latest);
        behind == 5
    };
    strokes.windows(2).any(restarts) || times.iter().any(lags)
}

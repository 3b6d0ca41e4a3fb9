//! The direction of the pen along a sample's path, free of size, speed and wobble.

use zeroize::Zeroizing;

use crate::statistics::{length, saturate};
use crate::{InkPoint, PenSample};

/// The path is cut into this many equal steps.
pub(super) const STEPS: usize = 160;

// These lengths are shares of the size, which is the span of the largest stroke.
/// Successive points this close merge, so that a resting pen's jitter adds no length.
const GRAIN: f64 = 0.03;
/// The longest that a move in the air counts for, so that wide gaps do not dwarf the ink.
const LONGEST_JUMP: f64 = 0.1;
/// The half-width of the window that smooths tremor away.
const BLUR: f64 = 0.06;
/// The length dropped from each end of the path, where a pen leaves hooks.
const HOOK: f64 = 0.04;
/// The rest of a longer path is left out, or its steps would be too coarse to show letters.
const LONGEST_PATH: f64 = 10.0;

/// The least half-width of the window, in steps. It hides where in a step a corner fell.
const MIN_BLUR_STEPS: f64 = 4.0;

pub(super) type Vector = [f64; 2];

/// The smoothed direction of each step: of length 1 on a straight run, and less at a corner.
///
/// `None` if there is no ink to speak of.
pub(super) fn headings(sample: &PenSample) -> Option<Zeroizing<Vec<Vector>>> {
    let size = sample.strokes().map(span).fold(0.0, f64::max);
    if size == 0.0 {
        return None;
    }
    let moves = moves(sample, size);
    let total: f64 = moves.iter().map(|&[x, y]| length(x, y)).sum();
    let step = (total - 2.0 * HOOK).min(LONGEST_PATH) / STEPS as f64;
    (step > 0.0).then(|| {
        let reach = (BLUR / step).max(MIN_BLUR_STEPS);
        smoothed(&equal_steps(&moves, step), reach)
    })
}

pub(super) fn distance(a: Vector, b: Vector) -> f64 {
    length(a[0] - b[0], a[1] - b[1])
}

fn position(point: &InkPoint) -> Vector {
    [saturate(point.x), saturate(point.y)]
}

/// The longest distance from the point farthest from the start: nearly the stroke's diameter.
fn span(stroke: &[InkPoint]) -> f64 {
    let farthest = |from: Vector| {
        let reached = stroke
            .iter()
            .map(position)
            .map(|to| (distance(from, to), to));
        reached.fold(
            (0.0, from),
            |best, next| if next.0 > best.0 { next } else { best },
        )
    };
    farthest(farthest(position(&stroke[0])).1).0
}

/// The moves, in units of `size`, between the centres of runs of points within a grain.
fn moves(sample: &PenSample, size: f64) -> Zeroizing<Vec<Vector>> {
    let mut moves = Zeroizing::new(Vec::with_capacity(sample.points().len()));
    let mut last: Option<Vector> = None;
    for mut rest in sample.strokes() {
        // Only the move to a stroke's first run is in the air.
        let mut longest = LONGEST_JUMP;
        while let [first, others @ ..] = rest {
            let is_near =
                |point: &&InkPoint| distance(position(first), position(point)) < GRAIN * size;
            let run;
            (run, rest) = rest.split_at(1 + others.iter().take_while(is_near).count());
            let centre = [0, 1].map(|axis| {
                run.iter().map(|point| position(point)[axis]).sum::<f64>() / run.len() as f64
            });
            if let Some(from) = last.replace(centre) {
                let unit = size.max(distance(from, centre) / longest);
                moves.push([0, 1].map(|axis| (centre[axis] - from[axis]) / unit));
            }
            longest = f64::INFINITY;
        }
    }
    moves
}

/// The mean direction over each stretch of length `step`, from the end of the first hook.
fn equal_steps(moves: &[Vector], step: f64) -> Zeroizing<Vec<Vector>> {
    let mut steps = Zeroizing::new(vec![[0.0; 2]; STEPS]);
    let mut start = -HOOK / step;
    for &[x, y] in moves {
        let run = length(x, y);
        let end = start + run / step;
        let reached = steps.iter_mut().enumerate().take(libm::ceil(end) as usize);
        for (index, sum) in reached.skip(start as usize) {
            let overlap = end.min((index + 1) as f64) - start.max(index as f64);
            if overlap > 0.0 {
                *sum = [sum[0] + overlap * x / run, sum[1] + overlap * y / run];
            }
        }
        start = end;
    }
    steps
}

/// Means under a triangular window that ends `reach` steps to each side.
fn smoothed(steps: &[Vector], reach: f64) -> Zeroizing<Vec<Vector>> {
    let side = (reach as usize).min(steps.len());
    let mean = |centre: usize| {
        let window = steps.iter().enumerate().take(centre + side + 1);
        let (mut sum, mut total) = ([0.0; 2], 0.0);
        for (index, [x, y]) in window.skip(centre.saturating_sub(side)) {
            let weight = reach - index.abs_diff(centre) as f64;
            sum = [sum[0] + weight * x, sum[1] + weight * y];
            total += weight;
        }
        sum.map(|part| part / total)
    };
    Zeroizing::new((0..steps.len()).map(mean).collect())
}

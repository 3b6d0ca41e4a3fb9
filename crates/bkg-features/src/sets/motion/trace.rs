//! A sample as equal steps of time, free of the device's origin, unit and rate.

use zeroize::Zeroizing;

use crate::PenSample;
use crate::ink::Ink;
use crate::statistics::{Summary, length, ratio};

const STEP_MS: f64 = 10.0;
/// Longer samples get longer steps, which bounds time and memory.
const MAX_STEPS: f64 = 4096.0;
/// A triangle that removes what devices differ in: jitter, rounding and motion above 20 Hz.
const KERNEL: [f64; 7] = [1.0, 2.0, 3.0, 4.0, 3.0, 2.0, 1.0];
const KERNEL_SUM: f64 = 16.0;

/// What the pen did during one step. Times are in milliseconds.
#[derive(Clone, Copy, Default)]
pub(super) struct Step {
    /// The position at the step's middle, from the centroid.
    pub(super) position: [f64; 2],
    /// The displacement with the pen down.
    pub(super) ink: [f64; 2],
    /// The displacement with the pen up, along the straight line between strokes.
    pub(super) air: [f64; 2],
    /// The time with the pen down.
    pub(super) down: f64,
    /// The time with the pen down or up.
    pub(super) time: f64,
}

impl zeroize::DefaultIsZeroes for Step {}

impl Step {
    fn add(&mut self, other: &Self, share: f64) {
        for axis in 0..2 {
            self.ink[axis] += share * other.ink[axis];
            self.air[axis] += share * other.air[axis];
        }
        self.down += share * other.down;
        self.time += share * other.time;
    }
}

/// Smoothed steps, in units of the ink's RMS radius. With no radius, all lengths are 0.
pub(super) struct Trace {
    pub(super) steps: Zeroizing<Vec<Step>>,
    /// In milliseconds, like `duration` and `down`.
    pub(super) step_time: f64,
    pub(super) duration: f64,
    pub(super) down: f64,
    pub(super) roughness: f64,
}

impl Trace {
    pub(super) fn new(sample: &PenSample) -> Self {
        let ink = Ink::new(sample);
        let step_time = STEP_MS.max(ink.duration / MAX_STEPS);
        let rough = resample(&ink, step_time);
        let steps = smooth(&rough);
        let mut trace = Self {
            down: steps.iter().map(|step| step.down).total(),
            roughness: roughness(&rough),
            duration: ink.duration,
            step_time,
            steps,
        };
        trace.place();
        trace
    }

    /// The mean over pen-down time.
    pub(super) fn mean(&self, value: impl Fn(&Step) -> f64) -> f64 {
        let weighted = self.steps.iter().map(|step| step.down * value(step));
        ratio(weighted.total(), self.down)
    }

    /// The length of the ink, or of another displacement.
    pub(super) fn length(&self, part: impl Fn(&Step) -> [f64; 2]) -> f64 {
        let parts = self.steps.iter().map(part);
        parts.map(|[x, y]| length(x, y)).total()
    }

    /// Sums displacements into positions, then centres and scales.
    fn place(&mut self) {
        for axis in 0..2 {
            let mut reached = 0.0;
            for step in self.steps.iter_mut() {
                let moved = step.ink[axis] + step.air[axis];
                step.position[axis] = reached + moved / 2.0;
                reached += moved;
            }
            let centre = self.mean(|step| step.position[axis]);
            for step in self.steps.iter_mut() {
                step.position[axis] -= centre;
            }
        }
        let radius = libm::sqrt(self.mean(
            |&Step {
                 position: [x, y], ..
             }| x * x + y * y,
        ));
        for step in self.steps.iter_mut() {
            for vector in [&mut step.position, &mut step.ink, &mut step.air] {
                *vector = vector.map(|value| ratio(value, radius));
            }
        }
    }
}

/// One minus the correlation of each unsmoothed displacement with the next: about 0.1 in
/// handwriting, 1.5 for a still pen on a noisy sensor, and at most 2.
fn roughness(steps: &[Step]) -> f64 {
    let square = |[x, y]: [f64; 2]| x * x + y * y;
    let changes = steps
        .windows(2)
        .map(|pair| square([0, 1].map(|axis| pair[1].ink[axis] - pair[0].ink[axis])));
    ratio(
        changes.total(),
        2.0 * steps.iter().map(|step| square(step.ink)).total(),
    )
    .min(2.0)
}

/// Shares each segment between the steps that it overlaps, in proportion to time.
///
/// Time never decreases, so the work is the number of points plus the number of steps.
fn resample(ink: &Ink, step_time: f64) -> Zeroizing<Vec<Step>> {
    let index = |t: f64| (t / step_time) as usize;
    let mut steps = Zeroizing::new(vec![Step::default(); index(ink.duration) + 1]);
    let mut ends = ink.ranges.iter().map(|range| range.end).peekable();
    for (pair, next) in ink.points.windows(2).zip(1..) {
        let (from, to) = (&pair[0], &pair[1]);
        let (moved, time) = ([to.x - from.x, to.y - from.y], to.t - from.t);
        let mut segment = Step {
            time,
            ..Step::default()
        };
        if ends.next_if_eq(&next).is_some() {
            segment.air = moved;
        } else {
            (segment.ink, segment.down) = (moved, time);
        }
        for at in index(from.t)..=index(to.t) {
            let start = from.t.max(at as f64 * step_time);
            let end = to.t.min((at + 1) as f64 * step_time);
            let share = if time > 0.0 {
                (end - start).max(0.0) / time
            } else {
                1.0
            };
            steps[at].add(&segment, share);
        }
    }
    steps
}

/// The full convolution with [`KERNEL`], which keeps every total and fades strokes in and out.
fn smooth(steps: &[Step]) -> Zeroizing<Vec<Step>> {
    let mut smoothed = Zeroizing::new(vec![Step::default(); steps.len() + KERNEL.len() - 1]);
    for (at, step) in steps.iter().enumerate() {
        for (target, weight) in smoothed[at..].iter_mut().zip(KERNEL) {
            target.add(step, weight / KERNEL_SUM);
        }
    }
    smoothed
}

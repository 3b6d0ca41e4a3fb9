//! The signals and weights at each step of a trace, named as in `docs/features.md`.

use zeroize::Zeroizing;

use super::trace::Trace;
use crate::statistics::{Summary, length, ratio};

/// Added to the variances of x and y, so that a straight line has standard coordinates.
const VARIANCE_FLOOR: f64 = 0.01;
/// The rate of turning, per second, at which `curl` is tanh(1).
const CURL_SCALE: f64 = 10.0;

/// A step's share of a whole, and the sum of the shares up to its middle.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub(super) share: f64,
    pub(super) at: f64,
}

/// The signals at one step. Each weight sums to 1 over the steps, or is 0 throughout.
#[derive(Clone, Copy, Default)]
pub(super) struct Signal {
    /// Position over that axis's deviation.
    pub(super) x: f64,
    pub(super) y: f64,
    /// Ink velocity over its mean length.
    pub(super) velocity: [f64; 2],
    /// The length of `velocity`.
    pub(super) pace: f64,
    /// `velocity / (pace + 1)`: a direction that fades out where the pen is too slow to have one.
    pub(super) heading: [f64; 2],
    /// The angle of `velocity`, in radians.
    pub(super) angle: f64,
    /// Half the cross product of the headings before and after.
    pub(super) turn: f64,
    /// The rate of turning, squashed to lie between -1 and 1.
    pub(super) curl: f64,
    /// Weight by time, with the pen down or up.
    pub(super) time: f64,
    /// Weight by pen-down time.
    pub(super) down: f64,
    /// Weight by ink length.
    pub(super) ink: f64,
    /// Weight by the geometric mean of `down` and `ink`.
    pub(super) mass: f64,
    /// Progress by length, with the pen down or up.
    pub(super) path: Progress,
    /// Progress by `down + ink`, which aligns samples better than either does.
    pub(super) course: Progress,
}

impl zeroize::DefaultIsZeroes for Signal {}

/// The deviations of x and y, each at least 0.1.
pub(super) fn deviations(trace: &Trace) -> [f64; 2] {
    [0, 1].map(|axis| {
        let variance = trace.mean(|step| step.position[axis] * step.position[axis]);
        libm::sqrt(variance + VARIANCE_FLOOR)
    })
}

pub(super) fn signals(trace: &Trace) -> Zeroizing<Vec<Signal>> {
    let [deviation_x, deviation_y] = deviations(trace);
    let mean_step = ratio(trace.length(|step| step.ink) * trace.step_time, trace.down);
    let signals = trace.steps.iter().map(|step| {
        let velocity = step.ink.map(|moved| ratio(moved, mean_step));
        let pace = length(velocity[0], velocity[1]);
        let ink = length(step.ink[0], step.ink[1]);
        let share = length(step.ink[0] + step.air[0], step.ink[1] + step.air[1]);
        Signal {
            x: step.position[0] / deviation_x,
            y: step.position[1] / deviation_y,
            velocity,
            pace,
            heading: velocity.map(|part| part / (pace + 1.0)),
            angle: libm::atan2(velocity[1], velocity[0]),
            time: step.time,
            down: step.down,
            ink,
            mass: libm::sqrt(step.down * ink),
            path: Progress { share, at: 0.0 },
            ..Signal::default()
        }
    });
    let mut signals = Zeroizing::new(signals.collect::<Vec<_>>());
    normalise(&mut signals, |signal| &mut signal.time);
    normalise(&mut signals, |signal| &mut signal.down);
    normalise(&mut signals, |signal| &mut signal.ink);
    normalise(&mut signals, |signal| &mut signal.mass);
    for signal in signals.iter_mut() {
        signal.course.share = signal.down + signal.ink;
    }
    accumulate(&mut signals, |signal| &mut signal.path);
    accumulate(&mut signals, |signal| &mut signal.course);
    for at in 1..signals.len().saturating_sub(1) {
        let (before, after) = (signals[at - 1].heading, signals[at + 1].heading);
        let turn = (before[0] * after[1] - before[1] * after[0]) / 2.0;
        signals[at].turn = turn;
        signals[at].curl = libm::tanh(turn * 1000.0 / trace.step_time / CURL_SCALE);
    }
    signals
}

fn normalise(signals: &mut [Signal], weight: impl Fn(&mut Signal) -> &mut f64) {
    let total = signals.iter_mut().map(|signal| *weight(signal)).total();
    for value in signals.iter_mut().map(weight) {
        *value = ratio(*value, total);
    }
}

fn accumulate(signals: &mut [Signal], field: fn(&mut Signal) -> &mut Progress) {
    normalise(signals, |signal| &mut field(signal).share);
    let mut reached = 0.0;
    for progress in signals.iter_mut().map(field) {
        progress.at = reached + progress.share / 2.0;
        reached += progress.share;
    }
}

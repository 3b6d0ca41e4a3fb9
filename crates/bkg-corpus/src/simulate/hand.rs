//! One way of writing one text, and the pen points that it leaves.
//!
//! The pen follows a smooth curve through knots, and slows in bends and at the ends of a stroke.
//! Lengths are in letter units, the height of an "a", until they are put on the tablet.

use bkg_features::Point;
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use super::script::letter;

#[derive(Clone)]
pub(super) struct Hand {
    pub(super) shape: Shape,
    pub(super) motion: Motion,
}

/// What a forger can see and copy.
#[derive(Clone)]
pub(super) struct Shape {
    knots: Vec<Knot>,
    log_size: f64,
    log_aspect: f64,
    slant: f64,
    baseline: f64,
}

#[derive(Clone, Copy)]
struct Knot {
    x: f64,
    y: f64,
    /// The pen lifts before this knot when this is positive. Only a letter's first knot has it.
    lift: Option<f64>,
}

/// What a forger brings of their own.
#[derive(Clone)]
pub(super) struct Motion {
    pub(super) log_pace: f64,
    log_pause: f64,
    /// Per knot: log speed, then pressure, azimuth and altitude, each in between-writer deviations.
    accents: Vec<[f64; 4]>,
    /// Pressure, azimuth and altitude, in the same unit.
    grip: [f64; 3],
}

const STEP_MS: f64 = 10.0;
/// The curve between two knots is walked in this many arcs, each at one speed.
const ARCS_PER_KNOT: usize = 12;

// The copybook hand.
const LETTER_PITCH: f64 = 1.1;
const SLANT: f64 = 0.15;
const PAUSE_STEPS: f64 = 14.0;
/// In letter units per millisecond.
const SPEED: f64 = 0.016;
const TABLET_UNITS_PER_LETTER: f64 = 900.0;
const TABLET_ORIGIN: (f64, f64) = (2000.0, 4000.0);

// Standard deviations between writers. Lifts, accents and grip have 1.
const ADVANCE_SPREAD: f64 = 0.07;
const KNOT_X_SPREAD: f64 = 0.12;
const KNOT_Y_SPREAD: f64 = 0.16;
const LOG_SIZE_SPREAD: f64 = 0.3;
const LOG_ASPECT_SPREAD: f64 = 0.25;
const SLANT_SPREAD: f64 = 0.25;
const BASELINE_SPREAD: f64 = 0.08;
const LOG_PACE_SPREAD: f64 = 0.35;
const LOG_PAUSE_SPREAD: f64 = 0.4;
const LOG_RHYTHM_SPREAD: f64 = 0.25;

/// Added to the curvature, so that speed on a straight line is finite.
const LEAST_CURVATURE: f64 = 0.3;
/// Added to an arc's length, so that its curvature is finite.
const LEAST_LENGTH: f64 = 1e-9;
/// The share of full speed and pressure at the ends of a stroke, and its rise per knot.
const RAMP_START: f64 = 0.3;
const RAMP_SLOPE: f64 = 1.4;

/// A pen channel, in the tablet's units.
struct Channel {
    mean: f64,
    grip_spread: f64,
    accent_spread: f64,
    limits: (f64, f64),
    resolution: f64,
}

const PRESSURE: Channel = Channel {
    mean: 600.0,
    grip_spread: 130.0,
    accent_spread: 70.0,
    limits: (20.0, 1023.0),
    resolution: 1.0,
};
// Tablets report tilt in tenths of a degree, to the whole degree.
const AZIMUTH: Channel = Channel {
    mean: 1300.0,
    grip_spread: 220.0,
    accent_spread: 30.0,
    limits: (10.0, 3590.0),
    resolution: 10.0,
};
const ALTITUDE: Channel = Channel {
    mean: 560.0,
    grip_spread: 70.0,
    accent_spread: 15.0,
    limits: (10.0, 900.0),
    resolution: 10.0,
};

impl Hand {
    /// The copybook way of writing `text`.
    pub(super) fn copybook(text: &str) -> Self {
        let knots = text.chars().enumerate().flat_map(|(place, character)| {
            letter(character)
                .iter()
                .enumerate()
                .map(move |(index, &(x, y))| Knot {
                    x: x + LETTER_PITCH * place as f64,
                    y,
                    lift: (index == 0 && place > 0).then_some(0.0),
                })
        });
        let knots: Vec<Knot> = knots.collect();
        Self {
            motion: Motion {
                log_pace: 0.0,
                log_pause: 0.0,
                accents: vec![[0.0; 4]; knots.len()],
                grip: [0.0; 3],
            },
            shape: Shape {
                knots,
                log_size: 0.0,
                log_aspect: 0.0,
                slant: SLANT,
                baseline: 0.0,
            },
        }
    }

    /// This hand, moved at random by `scale` times the difference between writers.
    pub(super) fn varied(&self, scale: f64, rng: &mut impl Rng) -> Self {
        let mut vary = |value: &mut f64, deviation: f64| {
            *value += scale * deviation * rng.sample::<f64, _>(StandardNormal);
        };
        let Self {
            mut shape,
            mut motion,
        } = self.clone();
        // A random walk: a wide letter pushes all later ones to the right.
        let mut advance = 0.0;
        for knot in &mut shape.knots {
            vary(&mut advance, ADVANCE_SPREAD);
            knot.x += advance;
            vary(&mut knot.x, KNOT_X_SPREAD);
            vary(&mut knot.y, KNOT_Y_SPREAD);
            knot.lift.iter_mut().for_each(|lift| vary(lift, 1.0));
        }
        vary(&mut shape.log_size, LOG_SIZE_SPREAD);
        vary(&mut shape.log_aspect, LOG_ASPECT_SPREAD);
        vary(&mut shape.slant, SLANT_SPREAD);
        vary(&mut shape.baseline, BASELINE_SPREAD);
        vary(&mut motion.log_pace, LOG_PACE_SPREAD);
        vary(&mut motion.log_pause, LOG_PAUSE_SPREAD);
        let habits = motion.accents.iter_mut().flatten().chain(&mut motion.grip);
        habits.for_each(|habit| vary(habit, 1.0));
        Self { shape, motion }
    }

    /// The strokes that a 100 Hz tablet would record.
    pub(super) fn write(&self) -> Vec<Vec<Point>> {
        let knots = &self.shape.knots;
        let lifts = (1..knots.len()).filter(|&i| knots[i].lift.is_some_and(|lift| lift > 0.0));
        let breaks: Vec<usize> = [0].into_iter().chain(lifts).chain([knots.len()]).collect();
        let pause = STEP_MS * (PAUSE_STEPS * self.motion.log_pause.exp()).ceil();
        let mut start = 0.0;
        let stroke = |ends: &[usize]| {
            let points = self.stroke(ends[0], ends[1] - 1, start);
            start += STEP_MS * points.len() as f64 + pause;
            points
        };
        breaks.windows(2).map(stroke).collect()
    }

    /// Walks the curve through knots `first..=last`, and records a point every 10 ms.
    fn stroke(&self, first: usize, last: usize, start_ms: f64) -> Vec<Point> {
        let arcs = (last - first) * ARCS_PER_KNOT;
        let along = |arc: f64| first as f64 + arc / ARCS_PER_KNOT as f64;
        let place = |arc: f64| self.position(first, last, along(arc));
        let [pressure_grip, azimuth_grip, altitude_grip] = self.motion.grip;
        let (mut points, mut arc_start_ms) = (Vec::new(), 0.0);
        for arc in (0..arcs).map(|arc| arc as f64) {
            let middle = arc + 0.5;
            let (length, curvature) = length_and_curvature([arc, middle, arc + 1.0].map(place));
            let knots_from_end = middle.min(arcs as f64 - middle) / ARCS_PER_KNOT as f64;
            let ramp = (RAMP_START + RAMP_SLOPE * knots_from_end).min(1.0);
            let [rhythm, pressure, azimuth, altitude] = self.accent(along(middle));
            let duration = length / self.speed(rhythm, ramp, curvature);
            while STEP_MS * (points.len() as f64) < arc_start_ms + duration {
                let time = STEP_MS * points.len() as f64;
                let (x, y) = self.on_tablet(place(arc + (time - arc_start_ms) / duration));
                points.push(Point {
                    pressure: Some(PRESSURE.reading(pressure_grip, pressure, ramp)),
                    azimuth: Some(AZIMUTH.reading(azimuth_grip, azimuth, 1.0)),
                    altitude: Some(ALTITUDE.reading(altitude_grip, altitude, 1.0)),
                    ..Point::new(x, y, start_ms + time)
                });
            }
            arc_start_ms += duration;
        }
        points
    }

    /// The two-thirds power law of handwriting: `speed = gain · curvature^(−1/3)`.
    fn speed(&self, rhythm: f64, ramp: f64, curvature: f64) -> f64 {
        let gain = SPEED * (self.motion.log_pace + LOG_RHYTHM_SPREAD * rhythm).exp() * ramp;
        gain / (LEAST_CURVATURE + curvature).cbrt()
    }

    /// The Catmull-Rom curve through knots `first..=last`, at fractional knot `along`.
    ///
    /// At a share s of the way from knot b to knot c, between their neighbours a and d, it is
    /// `b + ½·((c − a)·s + (2a − 5b + 4c − d)·s² + (3(b − c) + d − a)·s³)`.
    fn position(&self, first: usize, last: usize, along: f64) -> (f64, f64) {
        let (index, s) = (along as usize, along.fract());
        let knots = [index.saturating_sub(1), index, index + 1, index + 2];
        let knots = knots.map(|index| self.shape.knots[index.clamp(first, last)]);
        let curve = |[a, b, c, d]: [f64; 4]| {
            let cubic = 3.0 * (b - c) + d - a;
            b + 0.5 * s * (c - a + s * (2.0 * a - 5.0 * b + 4.0 * c - d + s * cubic))
        };
        (curve(knots.map(|k| k.x)), curve(knots.map(|k| k.y)))
    }

    /// The accents at fractional knot `along`, by linear interpolation.
    fn accent(&self, along: f64) -> [f64; 4] {
        let accents = &self.motion.accents;
        let (before, s) = (along as usize, along.fract());
        let after = (before + 1).min(accents.len() - 1);
        [0, 1, 2, 3].map(|i| accents[before][i] * (1.0 - s) + accents[after][i] * s)
    }

    /// Slants, stretches and tilts a place, and rounds it to the tablet's units:
    /// `x′ = (x + slant·y)·aspect` and `y′ = y + baseline·x′`, each times the size.
    fn on_tablet(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let shape = &self.shape;
        let size = TABLET_UNITS_PER_LETTER * shape.log_size.exp();
        let x = (x + shape.slant * y) * shape.log_aspect.exp();
        (
            (TABLET_ORIGIN.0 + size * x).round(),
            (TABLET_ORIGIN.1 + size * (y + shape.baseline * x)).round(),
        )
    }
}

impl Channel {
    /// `share · (mean + grip_spread·grip + accent_spread·accent)`, as the tablet reports it.
    fn reading(&self, grip: f64, accent: f64, share: f64) -> f64 {
        let value = share * (self.mean + self.grip_spread * grip + self.accent_spread * accent);
        let (least, most) = self.limits;
        self.resolution * (value.clamp(least, most) / self.resolution).round()
    }
}

/// Of the arc through three places, with chords u and v. Their directions are half the arc apart,
/// so `length = |u| + |v|` and `curvature = 2·|∠(u, v)| / length`.
fn length_and_curvature([a, b, c]: [(f64, f64); 3]) -> (f64, f64) {
    let (u, v) = ((b.0 - a.0, b.1 - a.1), (c.0 - b.0, c.1 - b.1));
    let length = u.0.hypot(u.1) + v.0.hypot(v.1) + LEAST_LENGTH;
    let (cross, dot) = (u.0 * v.1 - u.1 * v.0, u.0 * v.0 + u.1 * v.1);
    (length, 2.0 * cross.atan2(dot).abs() / length)
}

//! One way of writing one text, and the pen points that it leaves.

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
const STEPS_PER_KNOT: usize = 12;

impl Hand {
    /// The copybook way of writing `text`.
    pub(super) fn copybook(text: &str) -> Self {
        let knots = text.chars().enumerate().flat_map(|(place, character)| {
            letter(character)
                .iter()
                .enumerate()
                .map(move |(index, &(x, y))| Knot {
                    x: x + 1.1 * place as f64,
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
                slant: 0.15,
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
        let mut advance = 0.0;
        for knot in &mut shape.knots {
            vary(&mut advance, 0.07);
            knot.x += advance;
            vary(&mut knot.x, 0.12);
            vary(&mut knot.y, 0.16);
            knot.lift.iter_mut().for_each(|lift| vary(lift, 1.0));
        }
        vary(&mut shape.log_size, 0.3);
        vary(&mut shape.log_aspect, 0.25);
        vary(&mut shape.slant, 0.25);
        vary(&mut shape.baseline, 0.08);
        vary(&mut motion.log_pace, 0.35);
        vary(&mut motion.log_pause, 0.4);
        let habits = motion.accents.iter_mut().flatten().chain(&mut motion.grip);
        habits.for_each(|habit| vary(habit, 1.0));
        Self { shape, motion }
    }

    /// The strokes that a 100 Hz tablet would record.
    pub(super) fn write(&self) -> Vec<Vec<Point>> {
        let knots = &self.shape.knots;
        let lifts = (1..knots.len()).filter(|&i| knots[i].lift.is_some_and(|lift| lift > 0.0));
        let breaks: Vec<usize> = [0].into_iter().chain(lifts).chain([knots.len()]).collect();
        let pause = STEP_MS * (14.0 * self.motion.log_pause.exp()).ceil();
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
        let steps = (last - first) * STEPS_PER_KNOT;
        let along = |step: f64| first as f64 + step / STEPS_PER_KNOT as f64;
        let place = |step: f64| self.position(first, last, along(step));
        let (mut points, mut clock) = (Vec::new(), 0.0);
        for step in (0..steps).map(|step| step as f64) {
            let [a, b, c] = [step, step + 0.5, step + 1.0].map(place);
            let (u, v) = ((b.0 - a.0, b.1 - a.1), (c.0 - b.0, c.1 - b.1));
            let length = u.0.hypot(u.1) + v.0.hypot(v.1) + 1e-9;
            let turn = (u.0 * v.1 - u.1 * v.0).atan2(u.0 * v.0 + u.1 * v.1).abs();
            // The two-thirds power law: speed goes as curvature to the power −1/3.
            let bend = (0.3 + 2.0 * turn / length).cbrt();
            let from_end = (step + 0.5).min(steps as f64 - step - 0.5) / STEPS_PER_KNOT as f64;
            let ramp = (0.3 + 1.4 * from_end).min(1.0);
            let [rhythm, press, azimuth, altitude] = self.accent(along(step + 0.5));
            let speed = 0.016 * (self.motion.log_pace + 0.25 * rhythm).exp() * ramp / bend;
            let duration = length / speed;
            while STEP_MS * (points.len() as f64) < clock + duration {
                let time = STEP_MS * points.len() as f64;
                let (x, y) = self.on_tablet(place(step + (time - clock) / duration));
                let grip = self.motion.grip;
                let pressure = ramp * (600.0 + 130.0 * grip[0] + 70.0 * press);
                points.push(Point {
                    pressure: Some(pressure.clamp(20.0, 1023.0).round()),
                    azimuth: Some(tilt(1300.0 + 220.0 * grip[1] + 30.0 * azimuth, 3590.0)),
                    altitude: Some(tilt(560.0 + 70.0 * grip[2] + 15.0 * altitude, 900.0)),
                    ..Point::new(x, y, start_ms + time)
                });
            }
            clock += duration;
        }
        points
    }

    /// The Catmull-Rom curve through knots `first..=last`, at fractional knot `along`.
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

    fn accent(&self, along: f64) -> [f64; 4] {
        let accents = &self.motion.accents;
        let (before, s) = (along as usize, along.fract());
        let after = (before + 1).min(accents.len() - 1);
        [0, 1, 2, 3].map(|i| accents[before][i] * (1.0 - s) + accents[after][i] * s)
    }

    fn on_tablet(&self, (x, y): (f64, f64)) -> (f64, f64) {
        let shape = &self.shape;
        let size = 900.0 * shape.log_size.exp();
        let x = (x + shape.slant * y) * shape.log_aspect.exp();
        (
            (2000.0 + size * x).round(),
            (4000.0 + size * (y + shape.baseline * x)).round(),
        )
    }
}

/// Tablets report tilt in tenths of a degree, to the whole degree.
fn tilt(tenths: f64, most: f64) -> f64 {
    10.0 * (tenths.clamp(10.0, most) / 10.0).round()
}

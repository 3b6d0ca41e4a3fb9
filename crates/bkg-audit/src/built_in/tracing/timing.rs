//! How people in general move along a shape.

use bkg_core::templates::Shape;
use bkg_features::{InkPoint, PenSample, Point};
use bkg_schemes::published::timed_shape_of;
use nalgebra::{SMatrix, SVector};

use bkg_metrics::{mean, median};

const TERMS: usize = 8;
type Terms = SVector<f64, TERMS>;

/// Bounds the points of a forged sample, whatever a shape makes the model predict.
const MAX_STEPS_PER_SEGMENT: f64 = 200.0;

pub(super) struct Timing {
    /// Predict the log of the time from one point of a shape to the next.
    weights: Terms,
    step_ms: f64,
    pause_ms: f64,
    /// The mean pressure and tilt.
    grip: Point,
}

impl Timing {
    /// Least squares over every step of every sample's shape.
    pub(super) fn learn(samples: &[&PenSample]) -> Option<Self> {
        let (mut gram, mut moments) = (SMatrix::<f64, TERMS, TERMS>::identity(), Terms::zeros());
        for timed in samples.iter().flat_map(|sample| timed_shape_of(sample)) {
            let path = |stroke: &Vec<[f64; 3]>| stroke.iter().map(|&[x, y, _]| [x, y]).collect();
            let terms = terms(&timed.iter().map(path).collect::<Vec<_>>());
            let times = timed
                .iter()
                .flat_map(|stroke| stroke.windows(2).map(|pair| pair[1][2] - pair[0][2]));
            for (terms, time) in terms
                .iter()
                .flatten()
                .zip(times)
                .filter(|&(_, time)| time > 0.0)
            {
                gram += terms * terms.transpose();
                moments += terms * time.ln();
            }
        }
        let strokes = || samples.iter().flat_map(|sample| sample.strokes());
        let steps =
            strokes().flat_map(|stroke| stroke.windows(2).map(|pair| pair[1].t - pair[0].t));
        let pauses = samples.iter().flat_map(|sample| {
            let pairs = sample.strokes().zip(sample.strokes().skip(1));
            pairs.filter_map(|(before, after)| Some(after.first()?.t - before.last()?.t))
        });
        let typical = |channel: fn(&InkPoint) -> Option<f64>| {
            Some(mean(strokes().flatten().filter_map(channel))).filter(|mean| mean.is_finite())
        };
        let step_ms =
            Some(median(steps.filter(|&step| step > 0.0))).filter(|step| step.is_finite())?;
        Some(Self {
            weights: gram.cholesky()?.solve(&moments),
            step_ms,
            pause_ms: median(pauses).max(step_ms),
            grip: Point {
                pressure: typical(|point| point.pressure),
                azimuth: typical(|point| point.azimuth),
                altitude: typical(|point| point.altitude),
                ..Point::default()
            },
        })
    }

    /// What a tablet would record of someone typical writing `shape`.
    pub(super) fn perform(&self, shape: &Shape) -> Option<PenSample> {
        let path =
            |stroke: &Vec<[f32; 2]>| stroke.iter().map(|point| point.map(f64::from)).collect();
        let paths: Vec<Vec<[f64; 2]>> = shape.strokes().iter().map(path).collect();
        let mut start = 0.0;
        let strokes = paths.iter().zip(terms(&paths)).map(|(path, terms)| {
            let (mut places, mut clock) = (Vec::new(), 0.0);
            for (pair, terms) in path.windows(2).zip(terms) {
                let steps =
                    (self.weights.dot(&terms).exp() / self.step_ms).min(MAX_STEPS_PER_SEGMENT);
                while (places.len() as f64) < clock + steps {
                    let share = (places.len() as f64 - clock) / steps;
                    places.push(
                        [0, 1].map(|axis| pair[0][axis] + share * (pair[1][axis] - pair[0][axis])),
                    );
                }
                clock += steps;
            }
            places.extend(path.last());
            let point = |(step, &[x, y]): (usize, &[f64; 2])| Point {
                x,
                y,
                t: Some(start + self.step_ms * step as f64),
                ..self.grip
            };
            let points: Vec<Point> = places.iter().enumerate().map(point).collect();
            start += self.step_ms * (points.len() - 1) as f64 + self.pause_ms;
            points
        });
        PenSample::new(strokes).ok()
    }
}

/// For each step of each stroke: a constant; the logs of its length and of its stroke's; the log
/// of the turning around it at three scales; and its nearness to the stroke's start and end.
fn terms(strokes: &[Vec<[f64; 2]>]) -> Vec<Vec<Terms>> {
    let of_stroke = |stroke: &Vec<[f64; 2]>| {
        let moves = stroke
            .windows(2)
            .map(|pair| [pair[1][0] - pair[0][0], pair[1][1] - pair[0][1]]);
        let moves: Vec<[f64; 2]> = moves.collect();
        let turn = |pair: &[[f64; 2]]| {
            let [a, b] = [pair[0], pair[1]];
            (a[0] * b[1] - a[1] * b[0])
                .atan2(a[0] * b[0] + a[1] * b[1])
                .abs()
        };
        let turns: Vec<f64> = moves.windows(2).map(turn).collect();
        let length: f64 = moves.iter().map(|step| step[0].hypot(step[1])).sum();
        let of_step = |index: usize| {
            let turning = |reach: usize| {
                let near = &turns[index.saturating_sub(reach)..(index + reach).min(turns.len())];
                (0.05 + near.iter().sum::<f64>() / reach as f64).ln()
            };
            let nearness = |steps: usize| 1.0 / (1.0 + steps as f64);
            Terms::from([
                1.0,
                (length / moves.len() as f64 + 1e-9).ln(),
                (length + 1e-9).ln(),
                turning(1),
                turning(3),
                turning(8),
                nearness(index),
                nearness(moves.len() - 1 - index),
            ])
        };
        (0..moves.len()).map(of_step).collect()
    };
    strokes.iter().map(of_stroke).collect()
}

//! Figures and writing from a simulated, unsteady hand.

use std::f64::consts::{PI, TAU};

use bkg_features::{PenSample, Point};

type Stroke = Vec<[f64; 2]>;

const PEOPLE: u64 = 20;

/// A seeded source of numbers: Knuth's 64-bit linear congruential generator.
struct Hand(u64);

impl Hand {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Draws strokes about 1 across, with drift, tremor and jitter, in a tablet's whole units.
    fn draw(&mut self, strokes: &[Stroke]) -> Vec<Stroke> {
        let size = self.between(200.0, 3000.0);
        let mut shaken = |stroke: &Stroke| {
            let phases = [0; 4].map(|_| self.between(0.0, TAU));
            let points = stroke.iter().zip(0..).map(|(point, index)| {
                let t = f64::from(index) / stroke.len() as f64;
                [0, 1].map(|axis| {
                    let drift = 0.02 * (7.0 * t + phases[axis]).sin();
                    let tremor = 0.004 * (60.0 * t + phases[axis + 2]).sin();
                    (size * (point[axis] + drift + tremor + self.between(-0.003, 0.003))).round()
                })
            });
            points.collect()
        };
        strokes.iter().map(&mut shaken).collect()
    }
}

/// The curve through `at(t)` for `t` from 0 to 1.
fn curve(at: impl Fn(f64) -> [f64; 2]) -> Stroke {
    (0..=300).map(|step| at(f64::from(step) / 300.0)).collect()
}

/// Straight lines between corners, given as x, y, x, y and so on, in tenths.
fn lines(corners: &[i8]) -> Stroke {
    let sides = corners.windows(4).step_by(2);
    let points = sides.flat_map(|side| {
        (0..=20).map(move |step| {
            let share = f64::from(step) / 20.0;
            let along = |from: i8, to: i8| f64::from(from) + share * f64::from(to - from);
            [
                along(side[0], side[2]) / 10.0,
                along(side[1], side[3]) / 10.0,
            ]
        })
    });
    points.collect()
}

fn figures(hand: &mut Hand) -> Vec<(&'static str, Vec<Stroke>)> {
    let periods = hand.between(1.0, 20.0);
    let height = (hand.between(0.2, 2.0) / periods).min(0.5);
    let angle = |t: f64| TAU * periods * (0.9 * t + 0.1 * t * t);
    let rise = |t: f64| height * (1.0 - 0.2 * t) * angle(t).sin();
    let round = |radius: f64, angle: f64| [radius * angle.cos(), radius * angle.sin()];
    let smooth = [
        ("circle", curve(|t| round(0.5, 1.1 * TAU * t))),
        ("circles", curve(|t| round(0.5, angle(t)))),
        ("spiral", curve(|t| round(0.5 * t, angle(t)))),
        ("wave", curve(|t| [t, rise(t)])),
        ("zigzag", curve(|t| [t, height * angle(t).sin().asin()])),
        (
            "loops",
            curve(|t| [t + 0.5 * angle(t).cos() / periods, rise(t)]),
        ),
        ("three", curve(|t| [0.5 * (TAU * t).sin().abs(), t])),
        (
            "eight",
            curve(|t| [0.3 * (2.0 * TAU * t).sin(), 0.5 * (TAU * t).cos()]),
        ),
    ];
    let straight: [(_, &[&[i8]]); 13] = [
        ("line", &[&[0, 0, 10, 0]]),
        ("tick", &[&[0, 4, 3, 0, 10, 10]]),
        ("cross", &[&[0, 0, 10, 10], &[0, 10, 10, 0]]),
        ("box", &[&[0, 0, 10, 0, 10, 7, 0, 7, 0, 0]]),
        ("pentagram", &[&[2, 0, 5, 10, 8, 0, 0, 6, 10, 6, 2, 0]]),
        (
            "star",
            &[&[
                5, 10, 6, 6, 10, 6, 7, 4, 8, 0, 5, 2, 2, 0, 3, 4, 0, 6, 4, 6, 5, 10,
            ]],
        ),
        ("asterisk", &[&[5, 10, 5, 0], &[1, 8, 9, 2], &[9, 8, 1, 2]]),
        ("arrow", &[&[0, 0, 10, 0], &[7, 2, 10, 0, 7, -2]]),
        ("unbroken arrow", &[&[0, 0, 10, 0, 7, 2, 10, 0, 7, -2]]),
        ("bracket", &[&[4, 10, 0, 10, 0, 0, 4, 0]]),
        ("brace", &[&[4, 10, 2, 9, 2, 6, 0, 5, 2, 4, 2, 1, 4, 0]]),
        ("four", &[&[4, 10, 0, 3, 7, 3], &[5, 7, 5, 0]]),
        (
            "five",
            &[&[1, 10, 0, 6, 4, 6, 6, 3, 4, 0, 0, 1], &[1, 10, 6, 10]],
        ),
    ];
    let smooth = smooth.map(|(name, stroke)| (name, vec![stroke]));
    let straight = straight
        .map(|(name, strokes)| (name, strokes.iter().map(|corners| lines(corners)).collect()));
    smooth.into_iter().chain(straight).collect()
}

/// Unlike letters in a row, each a stroke that swings at its own rates in x and y.
fn writing(hand: &mut Hand, letters: u32) -> Vec<Stroke> {
    let letter = |place: u32| {
        let rates = [0; 2].map(|_| hand.between(2.0 * PI, 4.0 * PI));
        let phases = [0; 2].map(|_| hand.between(0.0, TAU));
        let height = hand.between(0.2, 0.5);
        curve(|t| {
            let [x, y] = [0, 1].map(|axis| (rates[axis] * t + phases[axis]).sin());
            [0.6 * f64::from(place) + 0.3 * t + 0.2 * x, height * y]
        })
    };
    (0..letters).map(letter).collect()
}

fn is_simple(strokes: &[Stroke], moved: impl Fn([f64; 2]) -> [f64; 2]) -> bool {
    let point = |&position: &[f64; 2]| {
        let [x, y] = moved(position);
        Point {
            x,
            y,
            ..Point::default()
        }
    };
    let strokes = strokes.iter().map(|stroke| stroke.iter().map(point));
    PenSample::new(strokes).unwrap().is_simple_figure()
}

fn is_mostly_simple(hand: &mut Hand, strokes: &[Stroke]) -> bool {
    let simple = (0..3).filter(|_| is_simple(&hand.draw(strokes), |point| point));
    simple.count() >= 2
}

#[test]
fn wobbly_figures_are_simple() {
    for person in 0..PEOPLE {
        let mut hand = Hand(person);
        for (name, strokes) in figures(&mut hand) {
            assert!(is_mostly_simple(&mut hand, &strokes), "{name}, {person}");
        }
    }
}

/// Sixty letters would blur into a line if the whole path had to fit the steps.
#[test]
fn words_and_long_phrases_are_not_simple() {
    for person in 0..PEOPLE {
        let mut hand = Hand(person);
        for letters in [5, 60] {
            let strokes = writing(&mut hand, letters);
            assert!(
                !is_mostly_simple(&mut hand, &strokes),
                "{letters}, {person}"
            );
        }
    }
}

#[test]
fn turning_mirroring_and_scaling_change_no_verdict() {
    let mut hand = Hand(PEOPLE);
    let mut shapes = figures(&mut hand);
    shapes.extend((1..8).map(|letters| ("writing", writing(&mut hand, letters))));
    for (name, strokes) in shapes {
        let drawn = hand.draw(&strokes);
        let verdict = is_simple(&drawn, |point| point);
        for (scale, mirror) in [(1e-6, 1.0), (1.0, -1.0), (1e9, -1.0)] {
            let (sin, cos) = hand.between(0.0, TAU).sin_cos();
            let moved = |[x, y]: [f64; 2]| {
                [
                    scale * (x * cos - y * sin + 5e4),
                    scale * mirror * (x * sin + y * cos),
                ]
            };
            assert_eq!(is_simple(&drawn, moved), verdict, "{name}, {scale}");
        }
    }
}

#[test]
fn dots_and_extreme_lines_are_simple() {
    let samples = [
        vec![vec![[1.0, 2.0]]],
        vec![vec![[1.0, 2.0]; 50]],
        vec![vec![[0.0, 0.0]], vec![[5.0, 1.0]]],
        vec![vec![[f64::MIN, f64::MAX], [f64::MAX, f64::MIN]]],
        vec![vec![[0.0, 0.0], [f64::MIN_POSITIVE, 0.0]]],
        vec![vec![[0.0, 0.0], [1e-150, 0.0]], vec![[f64::MAX, 0.0]]],
    ];
    for strokes in samples {
        assert!(is_simple(&strokes, |point| point), "{strokes:?}");
    }
}

#[test]
fn a_zigzag_of_a_million_points_is_simple() {
    let corners = (0..PenSample::MAX_POINTS).map(|index| [index as f64, 1e7 * (index % 2) as f64]);
    assert!(is_simple(&[corners.collect()], |point| point));
}

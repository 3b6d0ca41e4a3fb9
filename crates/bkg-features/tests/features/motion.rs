//! The `motion` set: values worked out on paper, independence of the device, and a pinned reading.

use std::f64::consts::PI;

use bkg_features::FeatureSet::Motion;
use bkg_features::{Channels, PenSample, Point};

fn values(sample: &PenSample) -> Vec<f64> {
    Motion.reading(sample).unwrap().values().to_vec()
}

#[track_caller]
fn assert_feature(sample: &PenSample, name: &str, expected: f64, tolerance: f64) {
    let at = Motion.features().iter().position(|f| f.name == name);
    let found = values(sample)[at.unwrap()];
    assert!(
        (found - expected).abs() <= tolerance,
        "{name} is {found}, not {expected}"
    );
}

fn largest_change(a: &PenSample, b: &PenSample) -> f64 {
    let pairs = values(a).into_iter().zip(values(b));
    pairs.map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn stroke(points: &[(f64, f64, f64)]) -> PenSample {
    PenSample::new([points.iter().map(|&(x, y, t)| Point::new(x, y, t))]).unwrap()
}

/// Two strokes of loops, of 1000 and 500 ms, as a device with this rate and unit sees them.
fn loops(hertz: u32, unit: impl Fn(f64) -> f64) -> PenSample {
    let strokes = [(0.0, hertz), (1200.0, hertz / 2)].map(|(start, steps)| {
        let points = (0..=steps).map(|step| {
            let t = start + f64::from(step) * 1000.0 / f64::from(hertz);
            let x = 4.0 * t + 600.0 * libm::cos(t / 45.0);
            let y = 900.0 * libm::sin(t / 45.0) + 700.0 * libm::sin(t / 170.0);
            Point::new(unit(x), unit(y), t)
        });
        points.collect::<Vec<_>>()
    });
    PenSample::new(strokes).unwrap()
}

/// A uniform line has an RMS radius of its length over √12, and X = √(12 / 1.01) (u - 1/2),
/// whose first cosine is -2 √(12 / 1.01) / π². The tolerances allow for the faded ends.
#[test]
fn a_steady_line_has_the_values_of_a_ramp() {
    let line = stroke(&[(0.0, 7.0, 0.0), (500.0, 7.0, 20_000.0)]);
    let ramp = (12.0_f64 / 1.01).sqrt();
    for (name, expected, tolerance) in [
        ("log_duration", 20_100_f64.ln(), 1e-12),
        ("log_ink_length", (1.0 + 12_f64.sqrt()).ln(), 1e-5),
        ("log_aspect_ratio", 101_f64.ln() / 2.0, 1e-12),
        ("log_roundness", 1e-6_f64.ln(), 1e-12),
        ("log_detour", 1e-3_f64.ln(), 1e-9),
        ("log_speed_x", (1.0 + 12_f64.sqrt() / 20.0).ln(), 1e-3),
        ("log_speed_y", 0.0, 0.0),
        ("x_by_path_1", -2.0 * ramp / (PI * PI), 1e-5),
        ("x_by_path_2", 0.0, 1e-9),
        ("course_0_direction_0", (0.005_f64 + 1.0 / 6.0).sqrt(), 1e-5),
        ("course_1_direction_0", (0.005_f64 + 1.0 / 3.0).sqrt(), 1e-5),
        ("course_1_direction_4", 0.005_f64.sqrt(), 0.0),
        ("pace_in_direction_0", 1.2_f64.ln() / 1.02, 2e-3),
        ("time_in_path_2", 0.205_f64.sqrt(), 1e-5),
        ("rhythm_xx_3", 1.0 - 15.0 / 2000.0, 1e-3),
        ("shape_xx_4", 1.0 - 16.0 / 128.0, 1e-3),
    ] {
        assert_feature(&line, name, expected, tolerance);
    }
}

/// The radius is 1 and the heading has length 1/2, so the turning sums to 2π / 4.
#[test]
fn a_steady_circle_turns_evenly_one_way() {
    let point = |step| {
        let angle = f64::from(step) * PI / 1000.0;
        (angle.cos(), angle.sin(), f64::from(step) * 10.0)
    };
    let circle = stroke(&(0..=2000).map(point).collect::<Vec<_>>());
    for (name, expected) in [
        ("log_ink_length", (1.0 + 2.0 * PI).ln()),
        ("log_roundness", 0.25_f64.ln()),
        ("log_detour", 1.001_f64.ln()),
        ("sweep_x_dy", 0.5 / 0.51_f64.sqrt()),
        ("sweep_y_dx", -0.5 / 0.51_f64.sqrt()),
        ("heading_y_by_course_2", 0.25),
        ("positive_turn_in_direction_4", (0.05 + PI / 16.0).sqrt()),
        ("positive_turn_in_direction_7", (0.05 + PI / 16.0).sqrt()),
        ("negative_turn_in_direction_4", 0.05_f64.sqrt()),
    ] {
        assert_feature(&circle, name, expected, 2e-3);
    }
}

/// Ink on the first and last thirds of a line of 3 has variance 1 + 1/12.
#[test]
fn a_pause_counts_as_air_and_not_as_ink() {
    let dash = |x, t| [Point::new(x, 0.0, t), Point::new(x + 1.0, 0.0, t + 1e4)];
    let dashes = PenSample::new([dash(0.0, 0.0), dash(2.0, 2e4)]).unwrap();
    let third = (12.0_f64 / 13.0).sqrt();
    assert_feature(&dashes, "log_pen_down_time", 20_100_f64.ln(), 1e-12);
    assert_feature(&dashes, "log_air_length", (1.0 + third).ln(), 1e-4);
    assert_feature(&dashes, "log_ink_length", (1.0 + 2.0 * third).ln(), 1e-4);
}

#[test]
fn the_unit_and_origin_change_nothing() {
    let sample = loops(100, |value| value);
    for scale in [1e-3, 0.1, 1e6] {
        assert!(largest_change(&sample, &loops(100, |value| value * scale + 33.0)) < 1e-7);
    }
    assert!(largest_change(&sample, &loops(100, |value| (value / 10.0).round())) < 0.01);
}

#[test]
fn the_rate_changes_little() {
    let sample = loops(100, |value| value);
    for hertz in [60, 240, 1000] {
        let change = largest_change(&sample, &loops(hertz, |value| value));
        assert!(change < 0.03, "{change} at {hertz} Hz");
    }
}

#[test]
fn absurd_samples_have_finite_features() {
    let scattered =
        (0..1_000_000).map(|n| Point::new((n % 7).into(), (n % 11).into(), f64::from(n) * 1e6));
    for sample in [
        stroke(&[(1.0, 1.0, 0.0)]),
        stroke(&[(1.0, 1.0, 0.0), (1.0, 1.0, 500.0)]),
        stroke(&[(0.0, 0.0, 0.0), (1.0, 1.0, 0.0)]),
        stroke(&[(0.0, 0.0, 0.0), (1.0, 1.0, 3.2e10)]),
        stroke(&[
            (-1e308, 0.0, -1e308),
            (1e308, 1e-9, 0.0),
            (0.0, 1e308, 1e308),
        ]),
        PenSample::new([scattered.clone()]).unwrap(),
        PenSample::new(scattered.map(|point| [point])).unwrap(),
    ] {
        assert!(values(&sample).iter().all(|value| value.is_finite()));
    }
}

/// Stored keys depend on every bit. If this fails, the set needs a new version.
#[test]
fn a_made_up_sample_keeps_its_reading() {
    let mut values = values(&loops(100, f64::round));
    // `jitter` is plain arithmetic, and has a test of its own.
    values.remove(18);
    // FNV-1a over the values' little-endian bytes.
    let bytes = values.iter().flat_map(|value| value.to_le_bytes());
    let digest = bytes.fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    assert_eq!(Motion.tag(Channels::ALL), "motion.v3");
    assert_eq!(
        (values[2], values[26]),
        (2.472945273114115, 0.07380682842478967)
    );
    assert_eq!((values.len(), digest), (264, 7_362_612_726_540_909_931));
}

/// Steps of 5, −5, 5, −5 and a last of 0 change by 3 · 100 + 25, over twice 4 · 25.
#[test]
fn a_zigzag_is_all_jitter_and_loops_are_not() {
    let zigzag = stroke(&[0, 1, 2, 3, 4].map(|n| (f64::from(5 * (n % 2)), 0.0, f64::from(10 * n))));
    assert_feature(&zigzag, "jitter", 1.625 * 1.625, 0.0);
    assert_feature(&loops(100, f64::round), "jitter", 0.0, 0.02);
}

//! What holds for every set on every sample.

use bkg_features::{Channels, FeatureSet, PenSample, Point};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Per point: x and y in hundredths, the time step in ms, and the three other channels.
type Strokes = Vec<Vec<(i32, i32, i32, [u16; 3])>>;

fn strokes() -> impl Strategy<Value = Strokes> {
    vec(
        vec((0..5000, 0..5000, -3..40, any::<[u16; 3]>()), 1..12),
        1..4,
    )
}

fn build(strokes: &Strokes, [dx, dy, mut t]: [f64; 3]) -> PenSample {
    let mut point = |&(x, y, step, channels): &(i32, i32, i32, [u16; 3])| {
        t += f64::from(step);
        let [pressure, azimuth, altitude] = channels.map(|value| Some(value.into()));
        let (x, y) = (f64::from(x) / 100.0 + dx, f64::from(y) / 100.0 + dy);
        Point {
            x,
            y,
            t: Some(t),
            pressure,
            azimuth,
            altitude,
        }
    };
    let strokes = strokes
        .iter()
        .map(|stroke| stroke.iter().map(&mut point).collect::<Vec<_>>());
    PenSample::new(strokes).unwrap()
}

fn extreme() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL};
    let edges = vec![
        0.0,
        -0.0,
        1.0,
        1e-9,
        5e-324,
        1e15,
        1e308,
        -1e308,
        f64::MAX,
        f64::MIN,
    ];
    prop_oneof![
        proptest::sample::select(edges),
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(69),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn moving_a_sample_changes_no_feature(
        strokes in strokes(), dx in -1e5..1e5, dy in -1e5..1e5, dt in -2e12..2e12,
    ) {
        let (here, there) = (build(&strokes, [0.0; 3]), build(&strokes, [dx, dy, dt]));
        for set in FeatureSet::ALL {
            prop_assert_eq!(set.values(&here), set.values(&there));
        }
    }

    #[test]
    fn dropping_a_channel_changes_no_other_feature(strokes in strokes(), keep in any::<[bool; 3]>()) {
        let [pressure, azimuth, altitude] = keep;
        let full = build(&strokes, [0.0; 3]);
        let reduced = full.clone().with_channels(Channels { pressure, azimuth, altitude });
        for set in FeatureSet::ALL {
            for (before, after) in set.values(&full).into_iter().zip(set.values(&reduced)) {
                prop_assert!(after.is_none() || after == before);
            }
        }
    }

    #[test]
    fn finite_samples_have_finite_features(
        mut rows in vec(proptest::array::uniform6(extreme()), 1..12), length in 1..12usize,
    ) {
        rows.sort_by(|a, b| a[2].total_cmp(&b[2]));
        let point = |&[x, y, t, pressure, azimuth, altitude]: &[f64; 6]| {
            let [t, pressure, azimuth, altitude] = [t, pressure, azimuth, altitude].map(Some);
            Point { x, y, t, pressure, azimuth, altitude }
        };
        let sample = PenSample::new(rows.chunks(length).map(|rows| rows.iter().map(point))).unwrap();
        for set in FeatureSet::ALL {
            for (feature, value) in set.features().iter().zip(set.values(&sample)) {
                prop_assert!(value.unwrap().is_finite(), "{} of {}", feature.name, set);
            }
        }
    }
}

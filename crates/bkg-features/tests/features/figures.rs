//! Every feature, on figures small enough to work out on paper.

use std::f64::consts::FRAC_PI_2;

use bkg_features::FeatureSet::{self, Dynamic43, Vielhauer50, Vielhauer69};
use bkg_features::{Channels, PenSample, Point};

/// Strokes ABC and DEF in a box of 1200 × 900, with a pause of 450 ms and two hover points.
///
/// | step | length | vx | vy | middle | pressure rate |
/// |---|---|---|---|---|---|
/// | AB | 500 | 3000 | 4000 | 50 | 3000 |
/// | BC | 400 | -2400 | 3200 | 150 | -1000 |
/// | DE | 1000 | 2400 | -3200 | 775 | 2400 |
/// | EF | 350 | -3500 | 0 | 950 | -2000 |
fn two_strokes() -> PenSample {
    let point = |[x, y, t, pressure, azimuth, altitude]: [i32; 6]| Point {
        pressure: Some(pressure.into()),
        azimuth: Some(azimuth.into()),
        altitude: Some(altitude.into()),
        ..Point::new(x.into(), y.into(), t.into())
    };
    let strokes = [
        [
            [0, 0, 0, 100, 1000, 600],
            [300, 400, 100, 400, 1100, 500],
            [60, 720, 200, 300, 1200, 700],
        ],
        [
            [600, 900, 650, 200, 1300, 550],
            [1200, 100, 900, 800, 1400, 650],
            [850, 100, 1000, 600, 1500, 720],
        ],
    ];
    PenSample::new(strokes.map(|stroke| stroke.map(point)))
        .unwrap()
        .with_hover_points(2)
}

const GRID: [f64; 12] = [1., 0., 1., 1., 0., 1., 0., 0., 1., 0., 1., 0.];
/// Trapezoids, cut at 400, 600 and 800 ms, where x is 300, 540, 960 and y is 800, 880, 420.
const FIFTHS: [f64; 10] = [33., 36., 84., 145.5, 210.5, 76., 152., 168., 143.5, 36.];
const CX: f64 = 3010. / 6.;
const CY: f64 = 370.;

fn stroke(points: &[(f64, f64, f64)]) -> PenSample {
    PenSample::new([points.iter().map(|&(x, y, t)| Point::new(x, y, t))]).unwrap()
}

fn value(set: FeatureSet, sample: &PenSample, name: &str) -> f64 {
    let index = set
        .features()
        .iter()
        .position(|feature| feature.name == name);
    set.values(sample)[index.unwrap()].unwrap()
}

fn assert_values(set: FeatureSet, expected: impl IntoIterator<Item = f64>) {
    let expected: Vec<f64> = expected.into_iter().collect();
    let values = set.values(&two_strokes());
    assert_eq!(
        (values.len(), set.features().len()),
        (expected.len(), expected.len())
    );
    for ((feature, value), expected) in set.features().iter().zip(values).zip(expected) {
        let value = value.unwrap();
        assert!(
            (value - expected).abs() < 1e-7,
            "{}: {value}, not {expected}",
            feature.name
        );
    }
}

fn rms(values: &[f64]) -> f64 {
    (values.iter().map(|v| v * v).sum::<f64>() / values.len() as f64).sqrt()
}

#[test]
fn vielhauer69_of_two_strokes() {
    let hypot = f64::hypot;
    let permille = |a: f64, b: f64| 1000. * a / b;
    // The hull is AEDC; the stroke hulls are the two triangles.
    let (hull_area, stroke_area, box_area) = (699_000., 96_000. + 140_000., 1200. * 900.);
    let hull_edge = hypot(1200., 100.) + 1000. + hypot(540., 180.) + hypot(60., 720.);
    let stroke_edge = 900. + hypot(60., 720.) + 1350. + hypot(250., 800.);
    let slope: f64 = (908_200. - 3010. * CY) / (2_616_100. - 3010. * CX);
    let expected: [&[f64]; 15] = [
        &[
            1000.,
            8.,
            permille(1200., 900.),
            11_300. / 4.,
            10_400. / 4.,
            2.,
        ],
        &[3500., 3000., 3200., 4000., CX, CY, hypot(CX, CY), 800.],
        &[
            permille(CX, 1200.),
            permille(CY, 900.),
            permille(hypot(CX, CY), 1500.),
        ],
        &[
            permille((CY / CX).atan(), FRAC_PI_2),
            720.,
            500.,
            1500.,
            1000.,
        ],
        &[
            permille(400., 800.),
            1250.,
            620.,
            permille(2825., 3500.),
            permille(2600., 4000.),
        ],
        &[450., permille(450., 550.), 6., 2250.],
        &GRID,
        &[509., 575.5],
        &FIFTHS,
        &[
            permille(150., 800.),
            permille(450., 800.),
            1000. * (slope.atan() + FRAC_PI_2),
        ],
        &[permille(3., 6.), permille(1., 6.), permille(2., 6.)],
        &[
            permille(hull_area, box_area),
            permille(stroke_area, hull_area),
        ],
        &[permille(stroke_area, box_area), permille(hull_edge, 4200.)],
        &[
            permille(stroke_edge, hull_edge),
            permille(stroke_edge, 4200.),
        ],
        &[500., 500.],
    ];
    assert_values(Vielhauer69, expected.concat().into_iter().map(f64::round));
}

#[test]
fn vielhauer50_of_two_strokes() {
    let others = [
        (300., 400.),
        (60., 720.),
        (600., 900.),
        (1200., 100.),
        (850., 100.),
    ];
    let angles: f64 = others.iter().map(|(x, y)| 1000. * f64::atan(y / x)).sum();
    let distances: f64 = others.iter().map(|&(x, y)| f64::hypot(x, y)).sum();
    let expected: [&[f64]; 8] = [
        &[2., 1000., 8., 2., 1333., 818., 509., 575.5, 2825., 2600.],
        &[
            (54_000. + 5900. / 0.175) / 2.,
            (8000. + 3200. / 0.175) / 2.,
            1200.,
            900.,
        ],
        &FIFTHS,
        &[2250., 1200., 900., 2250.],
        &GRID,
        // In thousands, x errs by 15, -12, 121.5, 75, -17.5 and y by 20, 16, 40.5, -100, 0.
        &[241_000., 176_500., 1., 0.],
        &[angles, angles / 6., distances, distances / 6.],
        &[CX, CY],
    ];
    assert_values(Vielhauer50, expected.concat().into_iter().map(f64::round));
}

#[test]
fn dynamic43_of_two_strokes() {
    let (ax, ay) = ([54_000., 5900. / 0.175], [8000., 3200. / 0.175]);
    let a = [f64::hypot(ax[0], ay[0]), f64::hypot(ax[1], ay[1])];
    let expected: [&[f64]; 9] = [
        &[1000., 550., 0.55, 2., 200., 350., 450.],
        &[4125., rms(&[5000., 4000., 4000., 3500.]), 5000.],
        &[
            rms(&[3000., 2400., 2400., 3500.]),
            rms(&[4000., 3200., 3200., 0.]),
        ],
        &[3500., 3000., 3200., 4000., 0.5, 0.5, 0., 0., 0., 50.],
        &[rms(&a), a[0], rms(&ax), rms(&ay)],
        &[
            400.,
            800.,
            rms(&[300., 0., 100., 200., 400., 200.]),
            150.,
            450.,
            900.,
            2.,
        ],
        &[rms(&[3000., 1000., 2400., 2000.]), 3000.],
        &[1250., rms(&[250., 150., 50.]), 1000., 1500.],
        &[620., rms(&[20., 120., 80., 70., 30., 100.]), 500., 720.],
    ];
    assert_values(Dynamic43, expected.concat());
}

#[test]
fn grid_cells_are_counted_row_by_row() {
    // Cell k, counted from 1, gets k points on the lattice 0..=3 × 0..=2.
    let points =
        (0..12).flat_map(|k| vec![(f64::from(k % 4), f64::from(k / 4), 0.); k as usize + 1]);
    let sample = stroke(&points.collect::<Vec<_>>());
    let counts: Vec<_> = (1..=12).map(|k| Some(f64::from(k))).collect();
    assert_eq!(Vielhauer69.values(&sample)[31..43], counts);
    assert_eq!(Vielhauer50.values(&sample)[28..40], counts);
    // 33 and 45 of 78 points.
    assert_eq!(Vielhauer69.values(&sample)[67..], [Some(423.), Some(577.)]);
}

#[test]
fn a_plateau_is_one_peak_and_an_end_is_none() {
    // Steps of 5, 1, 3, 3, 2, 7, 1, 4.
    let xs = [0., 5., 6., 9., 12., 14., 21., 22., 26.];
    let sample = stroke(
        &(0..)
            .zip(xs)
            .map(|(i, x)| (x, 0., f64::from(10 * i)))
            .collect::<Vec<_>>(),
    );
    assert_eq!(value(Dynamic43, &sample, "speed_peaks"), 2.);
    assert_eq!(value(Dynamic43, &sample, "first_speed_peak_time"), 25.);
    assert_eq!(value(Dynamic43, &sample, "last_speed_peak_time"), 55.);
    assert_eq!(value(Dynamic43, &sample, "forward_share_x"), 1.);
    assert_eq!(value(Dynamic43, &sample, "forward_share_y"), 0.);
    assert_eq!(value(Dynamic43, &sample, "max_backward_velocity_x"), 0.);
    assert_eq!(value(Vielhauer69, &sample, "max_backward_velocity_x"), 0.);
}

#[test]
fn steps_under_half_the_median_give_no_velocity() {
    let peak = |step: f64| {
        let times = [0., 10., 20., 20. + step, 30. + step];
        let sample = stroke(
            &(0..)
                .zip(times)
                .map(|(i, t)| (f64::from(10 * i), 0., t))
                .collect::<Vec<_>>(),
        );
        value(Vielhauer69, &sample, "max_forward_velocity_x")
    };
    assert_eq!([peak(0.), peak(4.), peak(5.)], [1000., 1000., 2000.]);
}

#[test]
fn a_single_point_has_features() {
    let dot = stroke(&[(7., 9., 100.)]);
    let values = Vielhauer69.values(&dot).into_iter().enumerate();
    let nonzero: Vec<_> = values
        .filter_map(|(f, v)| Some((f, v.filter(|&v| v != 0.)?)))
        .collect();
    assert_eq!(
        nonzero,
        [
            (1, 1.),
            (5, 1.),
            (29, 1.),
            (31, 1.),
            (57, 1571.),
            (58, 1000.),
            (67, 1000.)
        ]
    );
}

#[test]
fn features_of_absent_channels_are_absent() {
    let absent = |keep| {
        let values = Vielhauer69.values(&two_strokes().with_channels(keep));
        (0..69).filter(|&f| values[f].is_none()).collect::<Vec<_>>()
    };
    assert_eq!(absent(Channels::PRESSURE), [18, 19, 20, 21, 23, 24]);
    assert_eq!(absent(Channels::AZIMUTH), [13, 18, 19, 22, 24, 55, 56]);
    let reading = Vielhauer69
        .reading(&two_strokes().with_channels(Channels::PRESSURE))
        .unwrap();
    assert_eq!(
        (reading.set(), reading.values().len()),
        ("vielhauer69.v3+pressure", 63)
    );
    assert_eq!(Vielhauer69.present(Channels::PRESSURE).count(), 63);
}

#[test]
fn a_tag_names_only_the_channels_that_the_set_uses() {
    assert_eq!(
        Vielhauer69.tag(Channels::ALL),
        "vielhauer69.v3+pressure+azimuth+altitude"
    );
    assert_eq!(Vielhauer50.tag(Channels::ALL), "vielhauer50.v3");
}

#[test]
fn names_are_unique_and_sets_parse() {
    for &set in FeatureSet::ALL {
        let names: std::collections::HashSet<_> = set.features().iter().map(|f| f.name).collect();
        assert_eq!(names.len(), set.features().len(), "{set}");
        assert_eq!(set.to_string().parse(), Ok(set));
    }
    let message = "vielhauer".parse::<FeatureSet>().unwrap_err().to_string();
    assert!(message.contains("the sets are vielhauer69, vielhauer50, dynamic43"));
}

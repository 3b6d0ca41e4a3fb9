//! The rules that fix a sample's units and clock.

use bkg_features::{PenSample, Point, SampleError};

fn times(given: &[f64]) -> Result<Vec<f64>, SampleError> {
    let sample = PenSample::new([given.iter().map(|&t| Point::new(0.0, 0.0, t))])?;
    Ok(sample.points().iter().map(|point| point.t).collect())
}

#[test]
fn time_is_held_at_its_running_maximum() {
    assert_eq!(
        times(&[500., 510., 507., 520.]).unwrap(),
        [0., 10., 10., 20.]
    );
}

#[test]
fn a_step_back_of_over_a_second_names_the_point() {
    assert!(times(&[0., 10., 2000., 1000.]).is_ok());
    assert_eq!(
        times(&[0., 10., 2000., 999.]),
        Err(SampleError::TimeStepsBack { point: 3 })
    );
    assert_eq!(
        times(&[5., 5.01, 5.02, 4.]),
        Err(SampleError::TimeStepsBack { point: 3 })
    );
}

#[test]
fn only_a_step_too_short_for_any_pen_means_seconds() {
    let epoch = [1_700_000_000.001, 1_700_000_000.008, 1_700_000_000.016];
    assert_eq!(times(&epoch).unwrap(), [0., 7., 15.]);
    assert_eq!(times(&[0., 0.25, 0.5]).unwrap(), [0., 0.25, 0.5]);
}

#[test]
fn a_clock_that_mostly_repeats_is_not_in_seconds() {
    assert_eq!(
        times(&[0., 0., 0., 16., 16., 16.]).unwrap(),
        [0., 0., 0., 16., 16., 16.]
    );
}

#[test]
fn points_with_no_time_get_a_nominal_step() {
    let sample =
        PenSample::new([vec![Point::default(); 2], vec![], vec![Point::default()]]).unwrap();
    assert!(sample.has_nominal_time());
    let strokes: Vec<Vec<f64>> = sample
        .strokes()
        .map(|s| s.iter().map(|p| p.t).collect())
        .collect();
    assert_eq!(strokes, [vec![0., 10.], vec![20.]]);
}

#[test]
fn pressure_in_fractions_is_scaled() {
    let stored = |given: [f64; 2]| {
        let points = given.map(|p| Point {
            pressure: Some(p),
            ..Point::default()
        });
        PenSample::new([points]).unwrap().points()[0].pressure
    };
    assert_eq!(stored([0.5, 1.0]), Some(511.5));
    assert_eq!(stored([0.5, 6.7]), Some(511.5));
    assert_eq!(
        [[0.5, 200.0], [2.0, 5.0]].map(stored),
        [Some(0.5), Some(2.0)]
    );
}

#[test]
fn bad_points_are_refused() {
    let plain = Point::default();
    let error = |second| PenSample::new([[plain], [second]]).unwrap_err();
    assert_eq!(
        error(Point {
            y: f64::NAN,
            ..plain
        }),
        SampleError::NotFinite {
            point: 1,
            channel: "y"
        }
    );
    assert_eq!(
        error(Point {
            azimuth: Some(1.0),
            ..plain
        }),
        SampleError::MixedChannels {
            point: 1,
            channel: "azimuth"
        }
    );
    assert_eq!(times(&[]), Err(SampleError::Empty));
    assert_eq!(
        PenSample::new([std::iter::repeat(plain)]),
        Err(SampleError::TooManyPoints)
    );
}

#[test]
fn debug_prints_no_contents() {
    let sample = PenSample::new([[Point::new(1234.0, 5678.0, 0.0)]]).unwrap();
    assert_eq!(format!("{sample:?}"), "PenSample { .. }");
}

#[test]
fn a_template_of_version_2_still_takes_fast_milliseconds_for_seconds() {
    let sample = PenSample::new([[0.0, 0.25, 0.5].map(|t| Point::new(t, 0.0, t))]).unwrap();
    let end = |tag| {
        bkg_features::PenFeatures::of_tag(tag)
            .unwrap()
            .as_read(&sample)
            .points()[2]
            .t
    };
    assert_eq!(
        ["motion.v1", "motion.v2", "motion.v3"].map(end),
        [500.0, 500.0, 0.5]
    );
}

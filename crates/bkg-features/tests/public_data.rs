//! Real recordings, read from the folder that `BKG_DATA` names.
#![cfg(test)]
#![cfg(feature = "readers")]

use std::path::PathBuf;

use bkg_features::{Channels, FeatureSet, is_sample_file, read_sample};

fn data(path: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("BKG_DATA").expect("BKG_DATA is not set")).join(path)
}

#[test]
#[ignore = "needs BKG_DATA"]
fn every_svc2004_signature_has_69_finite_features() {
    let files = data("svc2004-task2")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files: Vec<_> = files.filter(|path| is_sample_file(path)).collect();
    assert_eq!(files.len(), 1600);
    for path in files {
        let sample = read_sample(&path).unwrap();
        let values = FeatureSet::Vielhauer69
            .values(&sample)
            .into_iter()
            .flatten();
        assert_eq!(
            values.filter(|value| value.is_finite()).count(),
            69,
            "{path:?}"
        );
    }
}

/// The counts are of rows with status 1 and 0.
#[test]
#[ignore = "needs BKG_DATA"]
fn svc_recordings_keep_hover_points_out_of_the_ink() {
    for (name, ink, hover) in [("signal.svc", 819, 559), ("count-off-by-one.svc", 501, 106)] {
        let sample = read_sample(data("formats/svc").join(name)).unwrap();
        assert_eq!((sample.points().len(), sample.hover_points()), (ink, hover));
        assert_eq!(sample.channels(), Channels::ALL);
        assert!((7.0..=8.0).contains(&sample.points()[1].t));
    }
}

/// The counts are of `<trace>` elements.
#[test]
#[ignore = "needs BKG_DATA"]
fn office_inkml_has_a_stroke_for_each_trace() {
    for (name, traces) in [("ink1.xml", 13), ("ink2.xml", 7)] {
        let sample = read_sample(data("formats/inkml").join(name)).unwrap();
        assert_eq!(
            (sample.strokes().len(), sample.channels()),
            (traces, Channels::PRESSURE)
        );
        assert!(sample.has_nominal_time());
        // A wrongly decoded second difference would run far out of the declared range.
        let in_range = |value: f64| (0.0..=32767.0).contains(&value);
        assert!(
            sample
                .points()
                .iter()
                .all(|point| in_range(point.pressure.unwrap()))
        );
    }
}

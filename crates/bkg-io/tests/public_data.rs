//! Real recordings, read from the folder that `BKG_DATA` names.
#![cfg(test)]

use std::collections::BTreeMap;
use std::path::PathBuf;

use bkg_features::{Channels, FeatureSet, PenSample, Point};
use bkg_io::{is_sample_file, read_sample};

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

fn is_mostly_simple(samples: &[PenSample]) -> bool {
    2 * samples
        .iter()
        .filter(|sample| sample.is_simple_figure())
        .count()
        > samples.len()
}

#[test]
#[ignore = "needs BKG_DATA"]
fn no_signer_mostly_draws_a_simple_figure() {
    let svc = (1..=40).map(|user| (format!("svc2004-task2/U{user}S"), "TXT"));
    let mobisig = (0..10).map(|user| (format!("mobisig/user{user}/"), "csv"));
    for (signer, extension) in svc.chain(mobisig) {
        let read = |number| read_sample(data(&format!("{signer}{number}.{extension}"))).unwrap();
        let samples: Vec<_> = (1..=10).map(read).collect();
        for count in [3, 5, 10] {
            assert!(!is_mostly_simple(&samples[..count]), "{signer}, {count}");
        }
    }
}

#[test]
#[ignore = "needs BKG_DATA"]
fn a_digit_is_a_simple_figure_and_a_pin_is_not() {
    /// Each digit of a PIN lies in a cell this wide.
    const CELL: f64 = 500.0;
    let text = std::fs::read_to_string(data("pin-digits/pins.csv")).unwrap();
    // Subject, semantic, sample, stroke, x, y.
    let rows: Vec<Vec<_>> = text
        .lines()
        .skip(1)
        .map(|line| line.split(',').collect())
        .collect();
    let point = |row: &Vec<&str>| Point::new(row[4].parse().unwrap(), row[5].parse().unwrap(), 0.0);
    let mut enrolments = BTreeMap::<_, Vec<_>>::new();
    for pin in rows.chunk_by(|a, b| a[..3] == b[..3]) {
        for digit in [None, Some(0), Some(1), Some(2), Some(3), Some(4)] {
            let strokes = pin
                .chunk_by(|a, b| a[3] == b[3])
                .filter(|stroke| {
                    digit.is_none_or(|place| (point(&stroke[0]).x / CELL) as u8 == place)
                })
                .map(|stroke| stroke.iter().map(point));
            let samples = enrolments.entry((&pin[0][..2], digit)).or_default();
            samples.push(PenSample::new(strokes).unwrap());
        }
    }
    assert_eq!(enrolments.len(), 88 * 6);
    for ((pin, digit), samples) in enrolments {
        assert_eq!(
            is_mostly_simple(&samples),
            digit.is_some(),
            "{pin:?}, {digit:?}"
        );
    }
}

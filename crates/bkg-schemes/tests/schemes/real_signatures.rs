//! The grid lock on other devices and on later days, with the data in `BKG_DATA`. Nobody is tried
//! under a profile that they helped to fit.

use std::path::PathBuf;

use bkg_core::testing::seeded_rng;
use bkg_core::*;
use bkg_features::{InkPoint, PenSample, Point, read_sample};
use bkg_schemes::analysis::Grids;
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded, Refresh, Secret};

use crate::grid_lock::{after_a_dot, guarded, motion, moved};

fn sample(name: String) -> PenSample {
    read_sample(PathBuf::from(std::env::var_os("BKG_DATA").unwrap()).join(name)).unwrap()
}

fn svc(writer: u32, number: u32) -> PenSample {
    sample(format!("svc2004-task2/U{writer}S{number}.TXT"))
}

fn fitted_on(writers: impl Iterator<Item = u32>) -> Guarded<GridLock> {
    let subject = |writer: u32| {
        let readings = |first: u32| {
            (first..first + 20)
                .map(|n| motion(&svc(writer, n)))
                .collect()
        };
        let mut subject = Subject::new(writer.to_string(), readings(1));
        subject.forgeries = readings(21);
        subject
    };
    let population: Vec<_> = writers.map(subject).collect();
    let lock = GridSettings::default().fit_unchecked(
        &population.iter().collect::<Vec<_>>(),
        GridSettings::DEFAULT_FRR,
    );
    guarded(&lock.unwrap())
}

/// `sample` as a device records it that takes `rate` points a second.
fn at_rate(sample: &PenSample, rate: f64) -> PenSample {
    let stroke = |points: &[InkPoint]| -> Vec<Point> {
        let times = (0..).map(|n| points[0].t + 1000.0 / rate * f64::from(n));
        let at = |t: f64| {
            let after = points.partition_point(|p| p.t < t);
            let (a, b) = (points[after.saturating_sub(1)], points[after]);
            let place =
                |from: f64, to: f64| (to + (from - to) * (b.t - t) / (b.t - a.t).max(1.0)).round();
            Point::new(place(a.x, b.x), place(a.y, b.y), t)
        };
        times
            .take_while(|&t| t <= points[points.len() - 1].t)
            .map(at)
            .collect()
    };
    PenSample::new(sample.strokes().map(stroke)).unwrap()
}

fn turned(sample: &PenSample, degrees: f64) -> PenSample {
    let (sin, cos) = degrees.to_radians().sin_cos();
    moved(sample, |x, y| (cos * x - sin * y, sin * x + cos * y))
}

#[test]
#[ignore = "needs BKG_DATA"]
fn probes_open_about_as_often_on_another_device() {
    type Device = fn(&PenSample) -> PenSample;
    let devices: [(&str, Device); 8] = [
        ("plain", PenSample::clone),
        ("flipped", |s| moved(s, |x, y| (x, -y))),
        ("turned left", |s| turned(s, 10.0)),
        ("turned right", |s| turned(s, -10.0)),
        ("60 Hz", |s| at_rate(s, 60.0)),
        ("240 Hz", |s| at_rate(s, 240.0)),
        ("stray dot", after_a_dot),
        ("smaller", |s| {
            moved(s, |x, y| ((x / 10.0).round() - 700.0, (y / 10.0).round()))
        }),
    ];
    let mut opened = devices.map(|(name, _)| (name, 0usize));
    for fold in 0..4 {
        let lock = fitted_on((1..=40).filter(|writer| writer % 4 != fold));
        for writer in (1..=40).filter(|writer| writer % 4 == fold) {
            let own: Vec<_> = (1..=10).map(|n| motion(&svc(writer, n))).collect();
            let enrolled = lock.enroll(&own, &mut seeded_rng(writer.into())).unwrap();
            let (cells, grids) = (
                lock.enrolled_elements(&own, &enrolled).unwrap(),
                Grids::of(&enrolled.template),
            );
            for probe in (11..=20).map(|n| svc(writer, n)) {
                for ((_, count), (_, device)) in opened.iter_mut().zip(devices) {
                    *count += usize::from(
                        grids.cost_needed(&motion(&device(&probe)), &cells).unwrap() <= 1.0,
                    );
                }
            }
        }
    }
    println!("of 400, opened {opened:?}");
    assert!(
        opened[0].1 >= 348 && opened.iter().all(|(_, count)| count + 20 >= opened[0].1),
        "{opened:?}"
    );
}

#[test]
#[ignore = "needs BKG_DATA"]
fn one_refresh_in_the_second_session_helps_in_the_third() {
    let (lock, secret) = (fitted_on(1..=40), Secret::device_key(&[7; 32]));
    let mut rejected = [0, 0];
    for user in 0..10 {
        let own: Vec<_> = (1..=45)
            .map(|n| motion(&sample(format!("mobisig/user{user}/{n}.csv"))))
            .collect();
        let rng = &mut seeded_rng(user);
        let old = lock.enroll(&own[..10], rng).unwrap().template;
        let follow = Refresh {
            follow: true,
            ..Refresh::default()
        };
        let refresh = |probe| {
            Guarded::<GridLock>::refresh(&secret, probe, &old, &follow, rng, |_| false).ok()
        };
        let new = own[15..30]
            .chunks(1)
            .find_map(refresh)
            .map_or(old.clone(), |new| new.template);
        for (count, template) in rejected.iter_mut().zip([&old, &new]) {
            *count += own[30..]
                .iter()
                .filter(|probe| lock.key_gen(probe, template).is_err())
                .count();
        }
    }
    println!("of 150, rejected without and with {rejected:?}");
    assert!(rejected[1] < rejected[0], "{rejected:?}");
}

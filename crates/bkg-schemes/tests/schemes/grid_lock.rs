use std::sync::LazyLock;

use bkg_core::testing::{Laws, features, features_near, seeded_rng};
use bkg_core::*;
use bkg_features::{FeatureSet, PenSample, Point};
use bkg_schemes::analysis::Grid;
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded, Lock, Secret};

use crate::made_up::{embedding, embeddings, numbers};

fn settings() -> GridSettings {
    GridSettings {
        source: "made up".into(),
        enrolment_samples: 4,
    }
}

pub(crate) static LOCK: LazyLock<GridLock> = LazyLock::new(|| {
    let population: Vec<_> = (100..160).map(|subject| embeddings(subject, 8)).collect();
    settings()
        .calibrate(&population.iter().collect::<Vec<_>>(), 0.02)
        .unwrap()
});

pub(crate) fn guarded(lock: &GridLock) -> Guarded<GridLock> {
    lock.clone().with_secret(Secret::device_key(&[7; 32]))
}

fn motion(sample: &PenSample) -> FeatureVector {
    FeatureSet::Motion.reading(sample).unwrap()
}

fn refusal(lock: &GridLock, readings: &[FeatureVector]) -> String {
    match guarded(lock).enroll(readings, &mut seeded_rng(0)) {
        Err(EnrollError::Refused(reason)) => reason.to_string(),
        other => panic!("not refused: {:?}", other.map(|enrolled| enrolled.key)),
    }
}

#[test]
fn obeys_the_laws() {
    let readings = features("embedding", 24, -1.0..=1.0);
    Laws::new(&guarded(&LOCK), readings)
        .tolerating(|own| features_near(own, 0.02))
        .cases(16)
        .check()
        .unwrap();
}

#[test]
fn golden_profile_enrols_the_golden_template() {
    let profile = GridProfile::from_bytes(include_bytes!("golden/grid-lock-profile.bkg")).unwrap();
    assert!(profile.provenance().checked.is_none());
    let enrolled = guarded(&GridLock::new(profile))
        .enroll(&embeddings(1, 4).genuine, &mut seeded_rng(0))
        .unwrap();
    assert_eq!(
        enrolled.template.to_bytes().unwrap(),
        include_bytes!("golden/grid-lock-embedding.bkg")
    );
}

#[test]
fn counting_cells_predicts_the_search_and_the_budget_that_it_uses() {
    let (lock, own) = (guarded(&LOCK), embeddings(1, 4).genuine);
    let enrolled = lock.enroll(&own, &mut seeded_rng(0)).unwrap();
    let cell = lock.enrolled_elements(&own, &enrolled).unwrap();
    let mut outcomes = [0, 0];
    for step in 0..80 {
        let drift = own[0].values().iter().zip(numbers(&step.to_string()));
        let probe = FeatureVector::new(
            "embedding",
            drift.map(|(v, n)| v + 0.004 * f64::from(step) * n),
        )
        .unwrap();
        let needed = Grid::of(&enrolled.template)
            .budget_needed(&probe, &cell)
            .unwrap();
        let used = lock
            .open(&probe, &enrolled.template, || false)
            .ok()
            .map(|opened| opened.budget_used);
        assert_eq!(used, (needed <= 1.0).then_some(needed));
        outcomes[usize::from(used.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count >= 10), "{outcomes:?}");
}

#[test]
fn only_hash_outputs_depend_on_the_person() {
    let enrol = |subject| {
        guarded(&LOCK)
            .enroll(&embeddings(subject, 4).genuine, &mut seeded_rng(0))
            .unwrap()
            .template
    };
    let (ann, bob) = (enrol(1), enrol(2));
    let seal = Seal {
        wrapped: ann.seal().wrapped,
        verifier: ann.seal().verifier,
        ..*bob.seal()
    };
    assert_ne!(ann, bob);
    assert_eq!(
        ann,
        GridTemplate::new(bob.profile().clone(), seal, Vec::new()).unwrap()
    );
}

#[test]
fn a_dot_a_line_and_a_wave_are_refused() {
    let line = |steps: u32, (dx, dy): (f64, f64)| {
        let point = |step| {
            Point::new(
                dx * f64::from(step),
                dy * f64::from(step),
                10.0 * f64::from(step),
            )
        };
        motion(&PenSample::new([(0..steps).map(point)]).unwrap())
    };
    let wave = |step: f64| Point::new(10.0 * step, 300.0 * (step / 6.0).sin(), 10.0 * step);
    let mut noise = numbers("sensor").map(|n| n.round());
    let still = (0..150).map(|step| {
        Point::new(
            noise.next().unwrap(),
            noise.next().unwrap(),
            10.0 * f64::from(step),
        )
    });
    for sample in [
        motion(&PenSample::new([still]).unwrap()),
        motion(&PenSample::new([(0..200).map(f64::from).map(wave)]).unwrap()),
        line(1, (0.0, 0.0)),
        line(50, (0.0, 0.0)),
        line(100, (30.0, 0.0)),
        line(200, (20.0, -11.0)),
    ] {
        assert!(refusal(&GridLock::pen().unwrap(), &vec![sample; 5]).contains("private phrase"));
    }
}

#[test]
fn the_most_typical_reading_and_a_jumble_of_people_are_refused() {
    let means = LOCK
        .profile()
        .parameters()
        .standards
        .iter()
        .map(|standard| standard.0);
    let typical = FeatureVector::new("embedding", means).unwrap();
    let reason = refusal(&LOCK, &vec![typical; 4]);
    assert!(
        reason.contains("so typical") && !reason.contains("write"),
        "{reason}"
    );
    assert!(
        refusal(&LOCK, &[1, 2, 3].map(|subject| embedding(subject, 0))).contains("differ so much")
    );
}

#[test]
fn calibration_refuses_a_small_population_and_one_that_is_all_noise() {
    let calibrate = |population: Vec<Subject<FeatureVector>>| match settings()
        .calibrate(&population.iter().collect::<Vec<_>>(), 0.1)
    {
        Err(FitError::Refused(reason)) => reason,
        other => panic!("not refused: {:?}", other.is_ok()),
    };
    assert!(
        calibrate((0..9).map(|subject| embeddings(subject, 8)).collect()).contains("too small")
    );
    let alike = |subject: u32| {
        Subject::new(
            subject.to_string(),
            (0..8).map(|n| embedding(0, 8 * subject + n)).collect(),
        )
    };
    assert!(calibrate((0..20).map(alike).collect()).contains("impostors get in"));
}

#[test]
#[ignore = "needs BKG_DATA"]
fn the_pen_profile_opens_about_as_often_on_another_device() {
    let folder =
        std::path::PathBuf::from(std::env::var_os("BKG_DATA").unwrap()).join("svc2004-task2");
    let sample = |writer: u32, n: u32| {
        bkg_features::read_sample(folder.join(format!("U{writer}S{n}.TXT"))).unwrap()
    };
    // Scale, shift, and milliseconds between points.
    let devices = [
        (1.0, 0.0, 10.0),
        (0.1, 0.0, 10.0),
        (1.0, -7000.0, 10.0),
        (1.0, 0.0, 1000.0 / 60.0),
        (1.0, 0.0, 1000.0 / 240.0),
    ];
    let record = |sample: &PenSample, (scale, shift, step): (f64, f64, f64)| {
        let stroke = |points: &[bkg_features::InkPoint]| -> Vec<Point> {
            let times = (0..)
                .map(|n| points[0].t + step * f64::from(n))
                .take_while(|&t| t <= points[points.len() - 1].t);
            let at = |t: f64| {
                let after = points.partition_point(|p| p.t < t);
                let (a, b) = (points[after.saturating_sub(1)], points[after]);
                let place = |a_at: f64, b_at: f64| {
                    (scale * (b_at + (a_at - b_at) * (b.t - t) / (b.t - a.t).max(1.0))).round()
                        + shift
                };
                Point::new(place(a.x, b.x), place(a.y, b.y), t)
            };
            times.map(at).collect()
        };
        motion(&PenSample::new(sample.strokes().map(stroke)).unwrap())
    };
    let lock = guarded(&GridLock::pen().unwrap());
    let mut opened = [0; 5];
    for writer in 1..=40 {
        let readings: Vec<_> = (1..=10).map(|n| motion(&sample(writer, n))).collect();
        let template = lock
            .enroll(&readings, &mut seeded_rng(writer.into()))
            .unwrap()
            .template;
        for (count, device) in opened.iter_mut().zip(devices) {
            *count += (11..=20)
                .filter(|&n| {
                    lock.key_gen(&record(&sample(writer, n), device), &template)
                        .is_ok()
                })
                .count();
        }
    }
    println!("of 400, opened {opened:?}");
    assert!(
        opened
            .iter()
            .all(|&count| count > 320 && count.abs_diff(opened[0]) <= 20),
        "{opened:?}"
    );
}

//! The grid lock on other devices and on later days, with the data in `BKG_DATA`. Nobody is tried
//! under a profile that they helped to fit.

use std::path::PathBuf;
use std::sync::LazyLock;

use bkg_core::testing::seeded_rng;
use bkg_core::*;
use bkg_features::{InkPoint, PenSample, Point, Views};
use bkg_io::read_sample;
use bkg_schemes::analysis::Grids;
use bkg_schemes::{Calibrate, GridLock, GridSettings, Guarded, Refresh};

use crate::calls::secret;
use crate::grid_lock::{after_a_dot, guarded, motion, moved};

fn sample(name: String) -> PenSample {
    read_sample(PathBuf::from(std::env::var_os("BKG_DATA").unwrap()).join(name)).unwrap()
}

fn svc(writer: u32, number: u32) -> PenSample {
    sample(format!("svc2004-task2/U{writer}S{number}.TXT"))
}

fn fitted_on(writers: impl Iterator<Item = u32>) -> Guarded<GridLock> {
    let population: Vec<_> = writers.map(svc_signer).collect();
    let lock = GridSettings::default()
        .fit_unchecked(&Vec::from_iter(&population), &[GridSettings::DEFAULT_FRR]);
    guarded(&lock.unwrap()[0])
}

/// Signers whom a lock's profile never saw.
struct Group {
    lock: Guarded<GridLock>,
    signers: Vec<Subject<Views>>,
}

fn svc_signer(writer: u32) -> Subject<Views> {
    let readings = |first: u32| {
        (first..first + 20)
            .map(|n| motion(&svc(writer, n)))
            .collect()
    };
    Subject {
        id: writer.to_string(),
        genuine: readings(1),
        forgeries: readings(21),
    }
}

/// Four folds.
static SVC: LazyLock<[Group; 4]> = LazyLock::new(|| {
    [0, 1, 2, 3].map(|fold| Group {
        lock: fitted_on((1..=40).filter(|writer| writer % 4 != fold)),
        signers: (1..=40)
            .filter(|writer| writer % 4 == fold)
            .map(svc_signer)
            .collect(),
    })
});

/// Under a profile from SVC2004.
static MOBISIG: LazyLock<[Group; 1]> = LazyLock::new(|| {
    let signer = |user: u32| {
        let readings = (1..=45).map(|n| motion(&sample(format!("mobisig/user{user}/{n}.csv"))));
        Subject::new(user.to_string(), readings.collect())
    };
    [Group {
        lock: fitted_on(1..=40),
        signers: (0..10).map(signer).collect(),
    }]
});

/// A signer's first ten readings, without any that enrolment calls odd.
fn first_session(lock: &Guarded<GridLock>, genuine: &[Views]) -> Vec<Views> {
    let mut readings = genuine[..10].to_vec();
    if let Err(EnrollError::Refused(Refusal::Odd { samples })) =
        lock.enroll(&readings, &mut seeded_rng(0))
    {
        samples
            .into_iter()
            .rev()
            .for_each(|odd| drop(readings.remove(odd)));
    }
    readings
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
    for Group { lock, signers } in &*SVC {
        for signer in signers {
            let (writer, own): (u32, _) = (
                signer.id.parse().unwrap(),
                first_session(lock, &signer.genuine),
            );
            let enrolled = lock.enroll(&own, &mut seeded_rng(writer.into())).unwrap();
            let cells = lock.enrolled_elements(&own, &enrolled).unwrap();
            let grids = Grids::of(&enrolled.template);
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
    let ([Group { lock, signers }], secret) = (&*MOBISIG, secret());
    let mut rejected = [0, 0];
    for (user, Subject { genuine: own, .. }) in (0..).zip(signers) {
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

/// Each signer enrols 3 to 10 successive samples, and the same with one replaced by another signer's.
#[test]
#[ignore = "needs BKG_DATA"]
fn a_strangers_signature_is_named_on_svc_and_mobisig() {
    for groups in [&SVC[..], &MOBISIG[..]] {
        let [mut trials, mut passed, mut named] = [0; 3];
        for Group { lock, signers } in groups {
            for (signer, count) in
                (0..signers.len()).flat_map(|signer| (3..=10).map(move |count| (signer, count)))
            {
                let mut readings = signers[signer].genuine[count - 3..][..count].to_vec();
                passed += u32::from(lock.enroll(&readings, &mut seeded_rng(0)).is_ok());
                let place = signer % count;
                readings[place] =
                    signers[(signer + count - 2) % signers.len()].genuine[count].clone();
                let outcome = lock.enroll(&readings, &mut seeded_rng(0));
                named += u32::from(
                    matches!(outcome, Err(EnrollError::Refused(Refusal::Odd { samples })) if samples == [place]),
                );
                trials += 1;
            }
        }
        println!("of {trials}, {passed} clean enrolments passed, and {named} strangers were named");
        assert!(20 * passed >= 19 * trials && 10 * named >= 9 * trials);
    }
}

/// Unbounded, the same refreshes leave about half of those attempts opening.
#[test]
#[ignore = "needs BKG_DATA"]
fn ten_refreshes_from_a_forgery_leave_svc_owners_their_locks() {
    let (secret, mut opened, mut attempts) = (secret(), [0; 2], 0);
    let follow = Refresh {
        follow: true,
        ..Refresh::default()
    };
    for Group { lock, signers } in &*SVC {
        for Subject {
            genuine, forgeries, ..
        } in signers
        {
            let rng = &mut seeded_rng(0);
            let own = first_session(lock, genuine);
            let first = lock.enroll(&own, rng).unwrap();
            let cells = lock.enrolled_elements(&own, &first).unwrap();
            let gets_in = |probe: &&Views| {
                Grids::of(&first.template)
                    .cost_needed(probe, &cells)
                    .unwrap()
                    <= 1.0
            };
            let Some(forgery) = forgeries.iter().find(gets_in) else {
                continue;
            };
            let last = (0..10).fold(first.template.clone(), |old, _| {
                Guarded::<GridLock>::refresh(
                    &secret,
                    std::slice::from_ref(forgery),
                    &old,
                    &follow,
                    rng,
                    |_| false,
                )
                .map_or(old, |new| new.template)
            });
            opened[0] += genuine[10..].iter().filter(gets_in).count();
            opened[1] += genuine[10..]
                .iter()
                .filter(|probe| lock.key_gen(probe, &last).is_ok())
                .count();
            attempts += 10;
        }
    }
    println!("of {attempts} attempts on another day, opened before and after {opened:?}");
    assert!(attempts >= 200 && 10 * opened[1] >= 9 * opened[0]);
}

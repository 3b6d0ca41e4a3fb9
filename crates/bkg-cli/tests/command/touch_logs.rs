//! One made-up signature, as mobile widgets and touch logs keep it: three strokes, with a path of 1,219 and 1,848 ms.

use std::collections::HashMap;

use crate::sandbox::{Sandbox, text_of};

fn features_in(sandbox: &Sandbox, line: &str) -> HashMap<String, f64> {
    let table = sandbox.run(&format!("features {line}"));
    let [names, values] = [0, 1].map(|row| table.lines().nth(row).unwrap().split(','));
    names
        .zip(values)
        .filter_map(|(name, value)| Some((name.into(), value.parse().ok()?)))
        .collect()
}

fn features<const N: usize>(line: &str, names: [&str; N]) -> [f64; N] {
    let all = features_in(&Sandbox::new(), &format!("FILES/{line}"));
    names.map(|name| all[name])
}

const OUTLINE: [&str; 3] = ["strokes", "path_length", "duration"];

#[test]
fn json_of_any_shape_has_the_names_that_a_table_has() {
    assert_eq!(
        features("json-key-names/sample.json", ["duration", "max_pressure"]),
        [1848.0, 683.0]
    );
    for file in ["three-lists", "wrapped"] {
        assert_eq!(
            features(&format!("pen-json-shapes/{file}.json"), OUTLINE),
            [3.0, 1219.0, 1848.0]
        );
    }
    assert_eq!(
        features("pen-json-shapes/xy-arrays.json", OUTLINE)[..2],
        [3.0, 1219.0]
    );
}

#[test]
fn events_part_the_strokes_in_any_system_s_words_or_numbers() {
    let (sandbox, log) = (Sandbox::new(), text_of("event-column/touch.csv"));
    for (header, [down, moves, up]) in [
        ("action", ["ACTION_DOWN", "ACTION_MOVE", "ACTION_UP"]),
        ("action", ["0", "2", "1"]),
        ("phase", ["0", "1", "3"]),
        ("event", ["0", "1", "2"]),
        ("state", ["began", "moved", "ended"]),
        ("type", ["pointerdown", "pointermove", "pointerup"]),
    ] {
        // The mouse moves on after the button is up.
        let log = log
            .replace("866,", "700,ACTION_MOVE,900,900\n866,")
            .replace("action", header);
        sandbox.write(
            "a.csv",
            log.replace("ACTION_DOWN", down)
                .replace("ACTION_MOVE", moves)
                .replace("ACTION_UP", up),
        );
        let all = features_in(&sandbox, "a.csv");
        assert_eq!(
            OUTLINE.map(|name| all[name]),
            [3.0, 1219.0, 2178.0],
            "{down}"
        );
    }
    assert_eq!(features("event-column/touch.csv", OUTLINE)[0], 3.0);
}

#[test]
fn a_second_pointer_is_a_question_and_a_new_one_for_each_touch_is_none() {
    let sandbox = Sandbox::new();
    sandbox.fails(
        "features FILES/second-pointer/touch.csv",
        2,
        &["pointers 0 and 1", "--pointer first"],
    );
    for pointer in ["first", "0"] {
        assert_eq!(
            features(
                &format!("second-pointer/touch.csv --pointer {pointer}"),
                OUTLINE
            )[1],
            1219.0
        );
    }
    sandbox.write(
        "a.csv",
        text_of("radians/plain.csv").replace("stroke", "pointerId"),
    );
    assert_eq!(features_in(&sandbox, "a.csv")["duration"], 1848.0);
}

#[test]
fn one_device_s_samples_get_one_unit() {
    let hardest = |line: &str| features(&format!("force-over-one/{line}"), ["max_pressure"])[0];
    assert_eq!(
        ["light.csv", "firm.csv", "firm.csv --pressure-unit levels"].map(hardest),
        [1003.0, 1054.0, 1.0]
    );
    for file in ["ios-names", "plain"] {
        assert_eq!(
            features(
                &format!("radians/{file}.csv"),
                ["mean_azimuth", "mean_altitude"]
            ),
            [539.0, 605.0]
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.csv",
        text_of("force-over-one/firm.csv").replace("0.589", "9.5"),
    );
    sandbox.fails("features a.csv", 2, &["--pressure-unit fraction"]);
}

#[test]
fn a_column_like_time_or_pressure_is_a_question() {
    let (sandbox, log) = (Sandbox::new(), text_of("force-over-one/firm.csv"));
    for (from, to, part) in [
        (",t,", ",sensorClock,", "t"),
        ("force", "tipForce", "pressure"),
        ("force", "z", "pressure"),
    ] {
        sandbox.write("a.csv", log.replace(from, to));
        sandbox.fails("features a.csv", 2, &[&format!("--columns {part}=NAME")]);
    }
}

/// The figures are those that the second release gave.
#[test]
fn a_sample_keeps_the_features_of_version_2_for_a_template_of_version_2() {
    let features =
        bkg_features::PenFeatures::of_tag("vielhauer69.v2+pressure+azimuth+altitude").unwrap();
    let layout = bkg::Layout::default().for_profile(&bkg::Takes::Pen(features));
    for (file, name, expected) in [
        ("json-key-names/sample.json", "duration", 930.0),
        ("event-column/touch.csv", "strokes", 6.0),
        ("second-pointer/touch.csv", "path_length", 25871.0),
        ("force-over-one/firm.csv", "max_pressure", 1.0),
        ("radians/plain.csv", "mean_azimuth", 1.0),
    ] {
        let place = features
            .set
            .features()
            .iter()
            .position(|own| own.name == name)
            .unwrap();
        let path = crate::sandbox::fixture("files", file);
        let without_profile =
            bkg_io::read_sample(&path).map(|today| features.as_read(&today).into_owned());
        for sample in [layout.read_sample(&path).unwrap()]
            .into_iter()
            .chain(without_profile)
        {
            assert_eq!(
                features.set.values(&sample)[place],
                Some(expected),
                "{file}"
            );
        }
    }
}

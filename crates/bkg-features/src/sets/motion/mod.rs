//! This project's 265 smooth features of position and time, for the grid lock.
//!
//! `docs/features.md` defines the terms in the formulas.

mod signals;
mod summaries;
mod trace;

use libm::{log, sqrt};

use self::signals::{deviations, signals};
use self::summaries::{
    correlations, cosines, directions, dwelling, headings_by_shape, octants, pace_by_direction,
    tempered_velocities, turning, windows,
};
use self::trace::Trace;
use crate::statistics::{Summary, length, ratio, saturate};

define_set! {
    // Adding zero turns -0 into 0.
    name: "motion", finish: |value: f64| saturate(value) + 0.0,
    |sample| {
        let trace = Trace::new(sample);
        let signals = signals(&trace);
        let [sx, sy] = deviations(&trace);
        let [xx, yy, xy] = [(0, 0), (1, 1), (0, 1)]
            .map(|(a, b)| trace.mean(|s| s.position[a] * s.position[b]));
        let [net_x, net_y] = [0, 1].map(|axis| trace.steps.iter().map(|s| s.ink[axis]).total());
        let ink_length = trace.length(|s| s.ink);
        let log_rate = |moved: f64| log(1.0 + moved * 1000.0 / trace.step_time);
        let sweep = |a: usize, b: usize| {
            ratio(trace.steps.iter().map(|s| s.position[a] * s.ink[b]).total(), ink_length)
        };
        let x_by_path = cosines(&signals, |s| s.path, |s| s.x);
        let y_by_path = cosines(&signals, |s| s.path, |s| s.y);
        let y_by_course = cosines(&signals, |s| s.course, |s| s.y);
        let pace_by_course = cosines(&signals, |s| s.course, |s| sqrt(s.pace));
        let heading_x_by_course = cosines(&signals, |s| s.course, |s| s.heading[0]);
        let heading_y_by_course = cosines(&signals, |s| s.course, |s| s.heading[1]);
        let curl_by_course = cosines(&signals, |s| s.course, |s| s.curl);
        let course_directions = directions::<4>(&signals, |s| s.course.at);
        let x_directions = directions::<4>(&signals, |s| s.x / 3.0 + 0.5);
        let y_directions = directions::<3>(&signals, |s| s.y / 3.0 + 0.5);
        let curl_directions = directions::<3>(&signals, |s| s.curl / 2.0 + 0.5);
        let paces = pace_by_direction(&signals);
        let turns_by_direction = turning(&signals, octants);
        let turns_by_course = turning::<6>(&signals, |s| windows(s.course.at));
        let times = dwelling(&signals);
        let rhythm = correlations(&tempered_velocities(&signals), [3, 6, 10, 15]);
        let shape = correlations(&headings_by_shape(&signals), [1, 2, 4, 8, 16]);
    }
    "log_duration", "ln ms", NONE, "ln(duration + 100)" => log(trace.duration + 100.0);
    "log_pen_down_time", "ln ms", NONE, "ln(pen-down time + 100)" => log(trace.down + 100.0);
    "log_ink_length", "ln radius", NONE, "ln(1 + ink length)" => log(1.0 + ink_length);
    "log_aspect_ratio", "ln ratio", NONE, "ln(sx / sy)" => log(sx / sy);
    "slope", "ratio", NONE, "mean of X Y" => xy / (sx * sy);
    "log_travel_x", "ln ratio", NONE, "ln(1 + sum of abs(dx) / sx)"
        => log(1.0 + trace.length(|s| [s.ink[0], 0.0]) / sx);
    "log_travel_y", "ln ratio", NONE, "ln(1 + sum of abs(dy) / sy)"
        => log(1.0 + trace.length(|s| [0.0, s.ink[1]]) / sy);
    "log_air_length", "ln radius", NONE, "ln(1 + air length)"
        => log(1.0 + trace.length(|s| s.air));
    "evenness", "ratio", NONE, "mean of sqrt(pace)"
        => signals.iter().map(|s| s.down * sqrt(s.pace)).total();
    "log_roundness", "ln ratio", NONE, "ln(determinant of the covariance of x and y + 0.000001)"
        => log((xx * yy - xy * xy).max(0.0) + 1e-6);
    "log_detour", "ln ratio", NONE, "ln(1.001 - length of the summed (dx, dy) / ink length)"
        => log(1.001 - ratio(length(net_x, net_y), ink_length).min(1.0));
    "log_speed", "ln radius/s", NONE, "mean of ln(1 + length of (dx, dy) / step)"
        => trace.mean(|s| log_rate(length(s.ink[0], s.ink[1])));
    "log_speed_x", "ln radius/s", NONE, "mean of ln(1 + abs(dx) / step)"
        => trace.mean(|s| log_rate(s.ink[0].abs()));
    "log_speed_y", "ln radius/s", NONE, "mean of ln(1 + abs(dy) / step)"
        => trace.mean(|s| log_rate(s.ink[1].abs()));
    "sweep_x_dx", "ratio", NONE, "sum of X dx / ink length" => sweep(0, 0) / sx;
    "sweep_x_dy", "ratio", NONE, "sum of X dy / ink length" => sweep(0, 1) / sx;
    "sweep_y_dx", "ratio", NONE, "sum of Y dx / ink length" => sweep(1, 0) / sy;
    "sweep_y_dy", "ratio", NONE, "sum of Y dy / ink length" => sweep(1, 1) / sy;
    "jitter", "ratio", NONE,
        "(sum of squared changes of the unsmoothed (dx, dy) / (2 sum of their squares))^2"
        => trace.roughness * trace.roughness;
    families {
        "x_by_path" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of X by path" => x_by_path;
        "y_by_path" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of Y by path" => y_by_path;
        "y_by_course" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of Y by course" => y_by_course;
        "pace_by_course" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of sqrt(pace) by course" => pace_by_course;
        "heading_x_by_course" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of heading x by course" => heading_x_by_course;
        "heading_y_by_course" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of heading y by course" => heading_y_by_course;
        "curl_by_course" [1 2 3 4 5 6 7 8], "ratio",
            "cosine i of curl by course" => curl_by_course;
        "course_0_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 0 of 4 over course)" => course_directions[0];
        "course_1_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 1 of 4 over course)" => course_directions[1];
        "course_2_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 2 of 4 over course)" => course_directions[2];
        "course_3_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 3 of 4 over course)" => course_directions[3];
        "x_0_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 0 of 4 over X / 3 + 1/2)" => x_directions[0];
        "x_1_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 1 of 4 over X / 3 + 1/2)" => x_directions[1];
        "x_2_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 2 of 4 over X / 3 + 1/2)" => x_directions[2];
        "x_3_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 3 of 4 over X / 3 + 1/2)" => x_directions[3];
        "y_0_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 0 of 3 over Y / 3 + 1/2)" => y_directions[0];
        "y_1_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 1 of 3 over Y / 3 + 1/2)" => y_directions[1];
        "y_2_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 2 of 3 over Y / 3 + 1/2)" => y_directions[2];
        "curl_0_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 0 of 3 over curl / 2 + 1/2)"
            => curl_directions[0];
        "curl_1_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 1 of 3 over curl / 2 + 1/2)"
            => curl_directions[1];
        "curl_2_direction" [0 1 2 3 4 5 6 7], "root share",
            "sqrt(0.005 + mass in octant i and window 2 of 3 over curl / 2 + 1/2)"
            => curl_directions[2];
        "pace_in_direction" [0 1 2 3 4 5 6 7], "ln ratio",
            "sum of mass ln(pace + 0.2) in octant i / (0.02 + mass in it)" => paces;
        "positive_turn_in_direction" [0 1 2 3 4 5 6 7], "root turn",
            "sqrt(0.05 + sum of abs(turn) where it is positive, in octant i)"
            => turns_by_direction[0];
        "negative_turn_in_direction" [0 1 2 3 4 5 6 7], "root turn",
            "sqrt(0.05 + sum of abs(turn) where it is negative, in octant i)"
            => turns_by_direction[1];
        "positive_turn_in_course" [0 1 2 3 4 5], "root turn",
            "sqrt(0.05 + sum of abs(turn) where it is positive, in window i of 6 over course)"
            => turns_by_course[0];
        "negative_turn_in_course" [0 1 2 3 4 5], "root turn",
            "sqrt(0.05 + sum of abs(turn) where it is negative, in window i of 6 over course)"
            => turns_by_course[1];
        "time_in_path" [0 1 2 3 4 5], "root share",
            "sqrt(0.005 + share of the duration in window i of 6 over path)" => times;
        "rhythm_xx" [0 1 2 3], "ratio",
            "xx correlation of tempered velocity at lag i of 3, 6, 10, 15 steps" => rhythm[0];
        "rhythm_yy" [0 1 2 3], "ratio",
            "yy correlation of tempered velocity at lag i of 3, 6, 10, 15 steps" => rhythm[1];
        "rhythm_xy" [0 1 2 3], "ratio",
            "xy correlation of tempered velocity at lag i of 3, 6, 10, 15 steps" => rhythm[2];
        "rhythm_yx" [0 1 2 3], "ratio",
            "yx correlation of tempered velocity at lag i of 3, 6, 10, 15 steps" => rhythm[3];
        "shape_xx" [0 1 2 3 4], "ratio",
            "xx correlation of part headings at lag 2^i parts" => shape[0];
        "shape_yy" [0 1 2 3 4], "ratio",
            "yy correlation of part headings at lag 2^i parts" => shape[1];
        "shape_xy" [0 1 2 3 4], "ratio",
            "xy correlation of part headings at lag 2^i parts" => shape[2];
        "shape_yx" [0 1 2 3 4], "ratio",
            "yx correlation of part headings at lag 2^i parts" => shape[3];
    }
}

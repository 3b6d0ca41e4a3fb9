//! This project's 43 features of timing, velocity, pressure and tilt.

use crate::ink::{ALTITUDE, AZIMUTH, Ink, PRESSURE};
use crate::kinematics::{Rate, Rates};
use crate::statistics::{Summary, peaks, ratio};

define_set! {
    // Adding zero turns -0 into 0.
    name: "dynamic43", finish: |value: f64| value + 0.0,
    |sample| {
        let ink = Ink::new(sample);
        let velocity = Rates::velocities(&ink);
        let acceleration = velocity.derivative();
        let pressure_rates = velocity.iter().map(|rate| rate.pressure);
    }
    "duration", "ms", NONE, "time from the first ink point to the last" => ink.duration;
    "pen_down_time", "ms", NONE, "sum of the strokes' durations" => ink.stroke_durations().total();
    "pen_down_share", "ratio", NONE, "pen_down_time / duration"
        => ratio(ink.stroke_durations().total(), ink.duration);
    "strokes", "count", NONE, "number of strokes" => ink.stroke_count();
    "first_stroke_time", "ms", NONE, "duration of the first stroke"
        => ink.stroke_durations().next().unwrap_or(0.0);
    "longest_stroke_time", "ms", NONE, "max of the strokes' durations"
        => ink.stroke_durations().greatest();
    "longest_pause", "ms", NONE, "max of the pauses between strokes" => ink.pauses().greatest();
    "mean_speed", "unit/s", NONE, "mean of speed" => velocity.magnitudes().mean();
    "rms_speed", "unit/s", NONE, "RMS of speed" => velocity.magnitudes().rms();
    "max_speed", "unit/s", NONE, "max of speed" => velocity.magnitudes().greatest();
    "rms_velocity_x", "unit/s", NONE, "RMS of vx" => velocity.x().rms();
    "rms_velocity_y", "unit/s", NONE, "RMS of vy" => velocity.y().rms();
    "max_backward_velocity_x", "unit/s", NONE, "max of -vx, or 0"
        => (-velocity.x().least()).max(0.0);
    "max_forward_velocity_x", "unit/s", NONE, "max of vx, or 0"
        => velocity.x().greatest().max(0.0);
    "max_backward_velocity_y", "unit/s", NONE, "max of -vy, or 0"
        => (-velocity.y().least()).max(0.0);
    "max_forward_velocity_y", "unit/s", NONE, "max of vy, or 0"
        => velocity.y().greatest().max(0.0);
    "forward_share_x", "ratio", NONE, "share of steps with vx > 0"
        => velocity.x().map(|v| f64::from(v > 0.0)).mean();
    "forward_share_y", "ratio", NONE, "share of steps with vy > 0"
        => velocity.y().map(|v| f64::from(v > 0.0)).mean();
    "speed_peaks", "count", NONE, "peaks of speed within strokes"
        => speed_peak_times(&velocity).count() as f64;
    "first_speed_peak_time", "ms", NONE, "time of the first peak of speed, or 0"
        => speed_peak_times(&velocity).least();
    "last_speed_peak_time", "ms", NONE, "time of the last peak of speed, or 0"
        => speed_peak_times(&velocity).greatest();
    "max_speed_time", "ms", NONE, "time at which speed first reaches its max"
        => time_of_max(velocity.iter().map(|rate| (rate.t, rate.magnitude())));
    "rms_acceleration", "unit/s²", NONE, "RMS of the length of (ax, ay)"
        => acceleration.magnitudes().rms();
    "max_acceleration", "unit/s²", NONE, "max of the length of (ax, ay)"
        => acceleration.magnitudes().greatest();
    "rms_acceleration_x", "unit/s²", NONE, "RMS of ax" => acceleration.x().rms();
    "rms_acceleration_y", "unit/s²", NONE, "RMS of ay" => acceleration.y().rms();
    "mean_pressure", "level", PRESSURE, "mean of pressure" => ink.all(PRESSURE).mean();
    "max_pressure", "level", PRESSURE, "max of pressure" => ink.all(PRESSURE).greatest();
    "pressure_deviation", "level", PRESSURE, "standard deviation of pressure"
        => ink.all(PRESSURE).deviation();
    "start_pressure", "level", PRESSURE, "mean pressure at the strokes' first points"
        => ink.at_stroke_starts(PRESSURE).mean();
    "end_pressure", "level", PRESSURE, "mean pressure at the strokes' last points"
        => ink.at_stroke_ends(PRESSURE).mean();
    "max_pressure_time", "ms", PRESSURE, "time at which pressure first reaches its max"
        => time_of_max(ink.points.iter().map(|point| (point.t, PRESSURE(point))));
    "pressure_peaks", "count", PRESSURE, "peaks of pressure within strokes"
        => ink.peak_count(PRESSURE);
    "rms_pressure_rate", "level/s", PRESSURE, "RMS of Δpressure / Δt"
        => pressure_rates.clone().rms();
    "max_pressure_rate", "level/s", PRESSURE, "max of abs(Δpressure / Δt)"
        => pressure_rates.map(f64::abs).greatest();
    "mean_azimuth", "0.1°", AZIMUTH, "mean of azimuth" => ink.all(AZIMUTH).mean();
    "azimuth_deviation", "0.1°", AZIMUTH, "standard deviation of azimuth"
        => ink.all(AZIMUTH).deviation();
    "min_azimuth", "0.1°", AZIMUTH, "min of azimuth" => ink.all(AZIMUTH).least();
    "max_azimuth", "0.1°", AZIMUTH, "max of azimuth" => ink.all(AZIMUTH).greatest();
    "mean_altitude", "0.1°", ALTITUDE, "mean of altitude" => ink.all(ALTITUDE).mean();
    "altitude_deviation", "0.1°", ALTITUDE, "standard deviation of altitude"
        => ink.all(ALTITUDE).deviation();
    "min_altitude", "0.1°", ALTITUDE, "min of altitude" => ink.all(ALTITUDE).least();
    "max_altitude", "0.1°", ALTITUDE, "max of altitude" => ink.all(ALTITUDE).greatest();
}

fn speed_peak_times(velocity: &Rates) -> impl Iterator<Item = f64> {
    velocity
        .strokes()
        .flat_map(|rates| peaks(rates.iter().map(Rate::magnitude)).map(|i| rates[i].t))
}

/// The time of the first greatest value among `(time, value)` pairs.
fn time_of_max(pairs: impl Iterator<Item = (f64, f64)>) -> f64 {
    let best = pairs.reduce(|best, pair| if pair.1 > best.1 { pair } else { best });
    best.map_or(0.0, |(time, _)| time)
}

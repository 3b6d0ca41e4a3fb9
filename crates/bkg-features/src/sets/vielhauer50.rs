//! The earlier biometric hash's 50 features, reconstructed.

use crate::ink::{Field, Ink, X, Y};
use crate::kinematics::Rates;
use crate::statistics::{Summary, length, permille, ratio, whole};

define_set! {
    name: "vielhauer50", finish: whole,
    |sample| {
        let ink = Ink::new(sample);
        let velocity = Rates::velocities(&ink);
        let acceleration = velocity.derivative();
        let per_second = |amount: f64| ratio(1000.0 * amount, ink.duration);
        let (fifths_x, fifths_y) = (ink.integrals::<5>(X), ink.integrals::<5>(Y));
        let grid = ink.grid::<3, 4>();
        let angles = ink.all(|point| 1000.0 * libm::atan2(point.y, point.x));
        let distances = ink.all(|point| length(point.x, point.y));
    }
    "strokes", "count", NONE, "number of strokes" => ink.stroke_count();
    "duration", "ms", NONE, "time from the first ink point to the last" => ink.duration;
    "points", "count", NONE, "ink points plus hover points"
        => ink.point_count() + sample.hover_points() as f64;
    "local_maxima", "count", NONE, "peaks of x plus peaks of y, within strokes"
        => ink.peak_count(X) + ink.peak_count(Y);
    "aspect_ratio", "‰", NONE, "width / height" => permille(ink.width, ink.height);
    "pen_up_ratio", "‰", NONE, "pen-up time / pen-down time"
        => permille(ink.pauses().total(), ink.stroke_durations().total());
    "integral_x", "unit·s", NONE, "∫ x dt" => ink.integrals::<1>(X)[0];
    "integral_y", "unit·s", NONE, "∫ y dt" => ink.integrals::<1>(Y)[0];
    "mean_speed_x", "unit/s", NONE, "mean of abs(vx)" => velocity.x().map(f64::abs).mean();
    "mean_speed_y", "unit/s", NONE, "mean of abs(vy)" => velocity.y().map(f64::abs).mean();
    "mean_acceleration_x", "unit/s²", NONE, "mean of abs(ax)"
        => acceleration.x().map(f64::abs).mean();
    "mean_acceleration_y", "unit/s²", NONE, "mean of abs(ay)"
        => acceleration.y().map(f64::abs).mean();
    "width_rate", "unit/s", NONE, "width / duration" => per_second(ink.width);
    "height_rate", "unit/s", NONE, "height / duration" => per_second(ink.height);
    "integral_x_1", "unit·s", NONE, "∫ x dt over fifth 1 of the duration" => fifths_x[0];
    "integral_x_2", "unit·s", NONE, "∫ x dt over fifth 2 of the duration" => fifths_x[1];
    "integral_x_3", "unit·s", NONE, "∫ x dt over fifth 3 of the duration" => fifths_x[2];
    "integral_x_4", "unit·s", NONE, "∫ x dt over fifth 4 of the duration" => fifths_x[3];
    "integral_x_5", "unit·s", NONE, "∫ x dt over fifth 5 of the duration" => fifths_x[4];
    "integral_y_1", "unit·s", NONE, "∫ y dt over fifth 1 of the duration" => fifths_y[0];
    "integral_y_2", "unit·s", NONE, "∫ y dt over fifth 2 of the duration" => fifths_y[1];
    "integral_y_3", "unit·s", NONE, "∫ y dt over fifth 3 of the duration" => fifths_y[2];
    "integral_y_4", "unit·s", NONE, "∫ y dt over fifth 4 of the duration" => fifths_y[3];
    "integral_y_5", "unit·s", NONE, "∫ y dt over fifth 5 of the duration" => fifths_y[4];
    "path_length", "unit", NONE, "sum of the step lengths within strokes" => ink.path_length();
    "width", "unit", NONE, "max of x" => ink.width;
    "height", "unit", NONE, "max of y" => ink.height;
    "path_rate", "unit/s", NONE, "path_length / duration" => per_second(ink.path_length());
    "grid_1_1", "count", NONE, "ink points in row 1 of 3, column 1 of 4" => grid[0][0];
    "grid_1_2", "count", NONE, "ink points in row 1 of 3, column 2 of 4" => grid[0][1];
    "grid_1_3", "count", NONE, "ink points in row 1 of 3, column 3 of 4" => grid[0][2];
    "grid_1_4", "count", NONE, "ink points in row 1 of 3, column 4 of 4" => grid[0][3];
    "grid_2_1", "count", NONE, "ink points in row 2 of 3, column 1 of 4" => grid[1][0];
    "grid_2_2", "count", NONE, "ink points in row 2 of 3, column 2 of 4" => grid[1][1];
    "grid_2_3", "count", NONE, "ink points in row 2 of 3, column 3 of 4" => grid[1][2];
    "grid_2_4", "count", NONE, "ink points in row 2 of 3, column 4 of 4" => grid[1][3];
    "grid_3_1", "count", NONE, "ink points in row 3 of 3, column 1 of 4" => grid[2][0];
    "grid_3_2", "count", NONE, "ink points in row 3 of 3, column 2 of 4" => grid[2][1];
    "grid_3_3", "count", NONE, "ink points in row 3 of 3, column 3 of 4" => grid[2][2];
    "grid_3_4", "count", NONE, "ink points in row 3 of 3, column 4 of 4" => grid[2][3];
    "integration_error_x", "unit·ms", NONE, "sum of abs(e), where e = Δx Δt / 2 is a step's trapezoid less its rectangle"
        => integration_errors(&ink, X).map(f64::abs).total();
    "integration_error_y", "unit·ms", NONE, "sum of abs(e), where e = Δy Δt / 2 is a step's trapezoid less its rectangle"
        => integration_errors(&ink, Y).map(f64::abs).total();
    "integration_sign_x", "0 or 1", NONE, "1 if the sum of Δx Δt is positive"
        => f64::from(integration_errors(&ink, X).total() > 0.0);
    "integration_sign_y", "0 or 1", NONE, "1 if the sum of Δy Δt is positive"
        => f64::from(integration_errors(&ink, Y).total() > 0.0);
    "summed_angle", "mrad", NONE, "sum of atan2(y, x)" => angles.clone().total();
    "mean_angle", "mrad", NONE, "mean of atan2(y, x)" => angles.mean();
    "summed_distance", "unit", NONE, "sum of the distances from the corner"
        => distances.clone().total();
    "mean_distance", "unit", NONE, "mean distance from the corner" => distances.mean();
    "centroid_x", "unit", NONE, "mean of x" => ink.all(X).mean();
    "centroid_y", "unit", NONE, "mean of y" => ink.all(Y).mean();
}

/// By how much each step's trapezoid exceeds its rectangle, across pauses too.
fn integration_errors(ink: &Ink, field: Field) -> impl Iterator<Item = f64> {
    let steps = ink.points.windows(2);
    steps.map(move |step| (field(&step[1]) - field(&step[0])) * (step[1].t - step[0].t) / 2.0)
}

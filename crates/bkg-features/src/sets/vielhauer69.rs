//! Features f0 to f68 of Scheidat and Vielhauer (2008), reconstructed.

use std::f64::consts::FRAC_PI_2;

use crate::ink::{ALTITUDE, AZIMUTH, Ink, PRESSURE, X, Y};
use crate::kinematics::Rates;
use crate::statistics::{Summary, length, permille, whole};

define_set! {
    name: "vielhauer69", finish: whole,
    |sample| {
        let ink = Ink::new(sample);
        let velocity = Rates::velocities(&ink);
        let (speed_x, speed_y) = (velocity.x().map(f64::abs), velocity.y().map(f64::abs));
        let (cx, cy) = (ink.all(X).mean(), ink.all(Y).mean());
        let max_pressure = ink.all(PRESSURE).greatest();
        let (grid, bands, [[left, right]]) = (ink.grid::<3, 4>(), ink.grid::<3, 1>(), ink.grid());
        let (fifths_x, fifths_y) = (ink.integrals::<5>(X), ink.integrals::<5>(Y));
        let (hull, stroke_hulls) = (ink.hull(), ink.stroke_hulls());
        let (box_area, box_perimeter) = (ink.width * ink.height, 2.0 * (ink.width + ink.height));
    }
    "duration", "ms", NONE, "time from the first ink point to the last" => ink.duration;
    "points", "count", NONE, "ink points plus hover points"
        => ink.point_count() + sample.hover_points() as f64;
    "aspect_ratio", "‰", NONE, "width / height" => permille(ink.width, ink.height);
    "mean_speed_x", "unit/s", NONE, "mean of abs(vx)" => speed_x.clone().mean();
    "mean_speed_y", "unit/s", NONE, "mean of abs(vy)" => speed_y.clone().mean();
    "strokes", "count", NONE, "number of strokes" => ink.stroke_count();
    "max_backward_velocity_x", "unit/s", NONE, "max of -vx, or 0" => -velocity.x().least();
    "max_forward_velocity_x", "unit/s", NONE, "max of vx, or 0" => velocity.x().greatest();
    "max_backward_velocity_y", "unit/s", NONE, "max of -vy, or 0" => -velocity.y().least();
    "max_forward_velocity_y", "unit/s", NONE, "max of vy, or 0" => velocity.y().greatest();
    "centroid_x", "unit", NONE, "mean of x" => cx;
    "centroid_y", "unit", NONE, "mean of y" => cy;
    "centroid_distance", "unit", NONE, "distance of the centroid from the corner" => length(cx, cy);
    "max_pressure", "level", PRESSURE, "max of pressure" => max_pressure;
    "centroid_x_ratio", "‰", NONE, "centroid_x / width" => permille(cx, ink.width);
    "centroid_y_ratio", "‰", NONE, "centroid_y / height" => permille(cy, ink.height);
    "centroid_distance_ratio", "‰", NONE, "centroid_distance / diagonal of the box"
        => permille(length(cx, cy), length(ink.width, ink.height));
    "centroid_angle", "‰", NONE, "atan2(centroid_y, centroid_x) / (π/2)"
        => permille(libm::atan2(cy, cx), FRAC_PI_2);
    "max_altitude", "0.1°", ALTITUDE, "max of altitude" => ink.all(ALTITUDE).greatest();
    "min_altitude", "0.1°", ALTITUDE, "min of altitude" => ink.all(ALTITUDE).least();
    "max_azimuth", "0.1°", AZIMUTH, "max of azimuth" => ink.all(AZIMUTH).greatest();
    "min_azimuth", "0.1°", AZIMUTH, "min of azimuth" => ink.all(AZIMUTH).least();
    "mean_pressure_ratio", "‰", PRESSURE, "mean of pressure / max_pressure"
        => permille(ink.all(PRESSURE).mean(), max_pressure);
    "mean_azimuth", "0.1°", AZIMUTH, "mean of azimuth" => ink.all(AZIMUTH).mean();
    "mean_altitude", "0.1°", ALTITUDE, "mean of altitude" => ink.all(ALTITUDE).mean();
    "speed_ratio_x", "‰", NONE, "mean of abs(vx) / max of abs(vx)"
        => permille(speed_x.clone().mean(), speed_x.greatest());
    "speed_ratio_y", "‰", NONE, "mean of abs(vy) / max of abs(vy)"
        => permille(speed_y.clone().mean(), speed_y.greatest());
    "pen_up_time", "ms", NONE, "sum of the pauses between strokes" => ink.pauses().total();
    "pen_up_ratio", "‰", NONE, "pen-up time / pen-down time"
        => permille(ink.pauses().total(), ink.stroke_durations().total());
    "ink_points", "count", NONE, "number of ink points" => ink.point_count();
    "path_length", "unit", NONE, "sum of the step lengths within strokes" => ink.path_length();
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
    "integral_x", "unit·s", NONE, "∫ x dt" => ink.integrals::<1>(X)[0];
    "integral_y", "unit·s", NONE, "∫ y dt" => ink.integrals::<1>(Y)[0];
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
    "start_pressure_ratio", "‰", PRESSURE, "mean pressure at the strokes' first points / max_pressure"
        => permille(ink.at_stroke_starts(PRESSURE).mean(), max_pressure);
    "end_pressure_ratio", "‰", PRESSURE, "mean pressure at the strokes' last points / max_pressure"
        => permille(ink.at_stroke_ends(PRESSURE).mean(), max_pressure);
    "baseline_angle", "mrad", NONE, "atan(least-squares slope of y on x) + π/2"
        => 1000.0 * (libm::atan(ink.baseline_slope()) + FRAC_PI_2);
    "band_1_share", "‰", NONE, "share of ink points in horizontal band 1 of 3"
        => permille(bands[0][0], ink.point_count());
    "band_2_share", "‰", NONE, "share of ink points in horizontal band 2 of 3"
        => permille(bands[1][0], ink.point_count());
    "band_3_share", "‰", NONE, "share of ink points in horizontal band 3 of 3"
        => permille(bands[2][0], ink.point_count());
    "hull_to_box_area", "‰", NONE, "convex hull area / box area" => permille(hull.area, box_area);
    "strokes_to_hull_area", "‰", NONE, "summed stroke hull areas / convex hull area"
        => permille(stroke_hulls.area, hull.area);
    "strokes_to_box_area", "‰", NONE, "summed stroke hull areas / box area"
        => permille(stroke_hulls.area, box_area);
    "hull_to_box_perimeter", "‰", NONE, "convex hull perimeter / box perimeter"
        => permille(hull.perimeter, box_perimeter);
    "strokes_to_hull_perimeter", "‰", NONE, "summed stroke hull perimeters / convex hull perimeter"
        => permille(stroke_hulls.perimeter, hull.perimeter);
    "strokes_to_box_perimeter", "‰", NONE, "summed stroke hull perimeters / box perimeter"
        => permille(stroke_hulls.perimeter, box_perimeter);
    "left_share", "‰", NONE, "share of ink points in the left half"
        => permille(left, ink.point_count());
    "right_share", "‰", NONE, "share of ink points in the right half"
        => permille(right, ink.point_count());
}

//! Shapes, and the gate that compares them.

use bkg_core::TemplateError;
use bkg_core::templates::Shape;
use bkg_features::{InkPoint, PenSample, Series, WarpError, warp_distance};

/// Every second point of a shape is warped, within this band.
const BAND: usize = 16;

/// The shape of `sample`, relative to its first point.
///
/// Points are evenly spaced by arc length: the tablet's own spacing would give the speed away.
///
/// # Errors
///
/// If the sample has more than 256 strokes, or is too large for `f32` coordinates.
pub fn shape_of(sample: &PenSample) -> Result<Shape, TemplateError> {
    let strokes = timed_shape_of(sample)?.into_iter();
    let points = |stroke: Vec<[f64; 3]>| {
        stroke
            .iter()
            .map(|&[x, y, _]| [x as f32, y as f32])
            .collect()
    };
    Shape::new(strokes.map(points).collect())
}

/// The points of [`shape_of`], each with the time at which the pen passed it: `[x, y, ms]`.
///
/// # Errors
///
/// If the sample has more than 256 strokes.
pub fn timed_shape_of(sample: &PenSample) -> Result<Vec<Vec<[f64; 3]>>, TemplateError> {
    let spare = Shape::POINTS.checked_sub(sample.strokes().len());
    let spare = spare.ok_or(TemplateError::Invalid(
        "a shape has at most 256 strokes".into(),
    ))?;
    let distances: Vec<Vec<f64>> = sample.strokes().map(distances_along).collect();
    let length = |along: &Vec<f64>| along.last().copied().unwrap_or(0.0);
    let total: f64 = distances.iter().map(length).sum();
    let origin = sample
        .points()
        .first()
        .map_or([0.0; 2], |first| [first.x, first.y]);

    // Each stroke gets one point, and the spare ones go by length; the last takes what is left.
    let (mut covered, mut given) = (0.0, 0);
    let strokes = sample
        .strokes()
        .zip(&distances)
        .enumerate()
        .map(|(index, (stroke, along))| {
            covered += length(along);
            let due = match index + 1 == distances.len() {
                true => spare,
                false => (libm::round(spare as f64 * covered / total) as usize).clamp(given, spare),
            };
            let gaps = due - std::mem::replace(&mut given, due);
            let place = |step: usize| length(along) * step as f64 / gaps.max(1) as f64;
            (0..=gaps)
                .map(|step| point_at(stroke, along, place(step), origin))
                .collect()
        });
    Ok(strokes.collect())
}

/// A shape as the gate sees it: 128 points, centred and scaled to unit RMS radius.
#[derive(Clone, Debug)]
pub struct Outline(Series);

impl Outline {
    /// The outline of `shape`.
    ///
    /// # Errors
    ///
    /// If a scaled coordinate is not finite, which no valid shape causes.
    pub fn of(shape: &Shape) -> Result<Self, TemplateError> {
        let points = shape.strokes().iter().flatten().step_by(2);
        let points: Vec<[f64; 2]> = points.map(|point| point.map(f64::from)).collect();
        let mean = |of: &dyn Fn(&[f64; 2]) -> f64| {
            points.iter().map(of).sum::<f64>() / points.len() as f64
        };
        let (x, y) = (mean(&|p| p[0]), mean(&|p| p[1]));
        let radius = libm::sqrt(mean(&|p| (p[0] - x) * (p[0] - x) + (p[1] - y) * (p[1] - y)));
        let radius = if radius > 0.0 { radius } else { 1.0 };
        let values = points
            .iter()
            .flat_map(|p| [(p[0] - x) / radius, (p[1] - y) / radius]);
        Ok(Self(Series::new(values.collect(), 2).map_err(invalid)?))
    }

    /// The x, y pairs, one after another.
    pub fn coordinates(&self) -> impl Iterator<Item = f64> {
        self.0.points().flatten().copied()
    }

    /// The warping distance to the nearest of `others`.
    ///
    /// # Errors
    ///
    /// If a distance overflows, which no outlines of valid shapes cause.
    pub fn distance_to_nearest(&self, others: &[Self]) -> Result<f64, TemplateError> {
        others.iter().try_fold(f64::INFINITY, |nearest, other| {
            Ok(warp_distance(&self.0, &other.0, Some(BAND))
                .map_err(invalid)?
                .min(nearest))
        })
    }
}

fn invalid(cause: WarpError) -> TemplateError {
    TemplateError::Invalid(cause.to_string())
}

/// How far along the stroke each of its points is.
fn distances_along(stroke: &[InkPoint]) -> Vec<f64> {
    let steps = stroke
        .windows(2)
        .map(|pair| libm::hypot(pair[1].x - pair[0].x, pair[1].y - pair[0].y));
    let sums = steps.scan(0.0, |sum, step| {
        *sum += step;
        Some(*sum)
    });
    [0.0].into_iter().chain(sums).collect()
}

fn point_at(stroke: &[InkPoint], along: &[f64], distance: f64, origin: [f64; 2]) -> [f64; 3] {
    let after = along
        .partition_point(|&d| d < distance)
        .min(stroke.len() - 1);
    let before = after.saturating_sub(1);
    let span = along[after] - along[before];
    let share = if span > 0.0 {
        (distance - along[before]) / span
    } else {
        0.0
    };
    let [a, b] = [stroke[before], stroke[after]].map(|p| [p.x - origin[0], p.y - origin[1], p.t]);
    [0, 1, 2].map(|axis| a[axis] + share * (b[axis] - a[axis]))
}

#[cfg(test)]
mod tests {
    use bkg_features::Point;

    use super::*;

    fn along_x(strokes: &[&[f64]]) -> Shape {
        let mut time = (0..).map(|step| f64::from(step) * 10.0);
        let mut stroke = |xs: &&[f64]| {
            xs.iter()
                .map(|&x| Point::new(x, 0.0, time.next().unwrap()))
                .collect::<Vec<_>>()
        };
        shape_of(&PenSample::new(strokes.iter().map(&mut stroke)).unwrap()).unwrap()
    }

    #[test]
    fn point_spacing_does_not_show_the_speed() {
        let steady = along_x(&[&[0.0, 85.0, 170.0, 255.0]]);
        assert_eq!(steady, along_x(&[&[0.0, 1.0, 2.0, 255.0]]));
        assert_eq!(steady.strokes()[0][7], [7.0, 0.0]);
    }

    /// Of the 253 spare points, three quarters and one quarter; a dot keeps its one.
    #[test]
    fn strokes_share_the_points_by_length() {
        let shape = along_x(&[&[0.0, 300.0], &[350.0], &[400.0, 500.0]]);
        assert_eq!(
            shape.strokes().iter().map(Vec::len).collect::<Vec<_>>(),
            [191, 1, 64]
        );
    }
}

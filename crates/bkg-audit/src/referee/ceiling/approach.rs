//! Moves points towards one owner.

use bkg_metrics::column_means;

use crate::attack::Frame;
use crate::{AuditError, Numeric};

/// At level l, a share 2^l of the difference from the owner is left. So a trial is at level 0.
pub(super) const LEAST_LEVEL: f64 = -14.0;
const MOST_LEVEL: f64 = 2.0;
const BISECTIONS: usize = 14;

type Opens<'a, R> = Box<dyn FnMut(&[&R]) -> Result<Vec<bool>, AuditError> + 'a>;

pub(super) struct Approach<'a, R> {
    frame: &'a Frame<'a, R>,
    /// The scores of a reading that gives the key.
    anchor: Vec<f64>,
    opens: Opens<'a, R>,
}

impl<'a, R: Numeric + Clone> Approach<'a, R> {
    /// Towards the mean of `enrolment`, or else one of those readings. `None` if none gives the key.
    pub(super) fn new(
        frame: &'a Frame<'a, R>,
        enrolment: &[R],
        mut opens: impl FnMut(&[&R]) -> Result<Vec<bool>, AuditError> + 'a,
    ) -> Result<Option<Self>, AuditError> {
        let rows: Vec<_> = enrolment.iter().map(Numeric::coordinates).collect();
        let made = |row: &Vec<f64>| frame.reading(frame.scores(row).into_iter());
        let readings: Vec<R> = [&column_means(&rows)]
            .into_iter()
            .chain(&rows)
            .map(made)
            .collect();
        let opening = opens(&Vec::from_iter(&readings))?
            .into_iter()
            .position(|opens| opens);
        Ok(opening.map(|place| Self {
            anchor: frame.scores(&readings[place].coordinates()),
            opens: Box::new(opens),
            frame,
        }))
    }

    pub(super) fn anchor(&self) -> &[f64] {
        &self.anchor
    }

    /// Whether each point gives the key at its level.
    pub(super) fn opens<'p>(
        &mut self,
        points: impl Iterator<Item = (&'p Vec<f64>, f64)>,
    ) -> Result<Vec<bool>, AuditError> {
        let moved = |(point, level): (&Vec<f64>, f64)| {
            let (share, pairs) = (level.exp2(), self.anchor.iter().zip(point));
            self.frame
                .reading(pairs.map(|(own, other)| own + share * (other - own)))
        };
        let readings: Vec<R> = points.map(moved).collect();
        (self.opens)(&Vec::from_iter(&readings))
    }

    /// The highest level at which each of `points` gives the key.
    pub(super) fn levels(&mut self, points: &[Vec<f64>]) -> Result<Vec<f64>, AuditError> {
        let (mut levels, mut step) = (vec![LEAST_LEVEL; points.len()], MOST_LEVEL - LEAST_LEVEL);
        for _ in 0..BISECTIONS {
            step /= 2.0;
            let opens = self.opens(points.iter().zip(levels.iter().map(|level| level + step)))?;
            levels
                .iter_mut()
                .zip(opens)
                .for_each(|(level, opens)| *level += step * f64::from(opens));
        }
        Ok(levels)
    }
}

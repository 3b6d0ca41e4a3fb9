use bkg_core::templates::{Interval, IntervalMatrix};
use bkg_core::{EnrollError, FeatureVector};

use super::BiometricHash;

impl BiometricHash {
    /// One interval matrix for a group, from each member's enrolment readings. Members get their
    /// own keys from [`HashVector::of`](super::HashVector::of).
    ///
    /// The rule is this project's: a feature's Δ is the median of the members' own, and its Γ is
    /// the one, among those that a member's own left edge gives, that cuts through fewest members'
    /// enrolment ranges. A member whose range is cut does not always get the same key.
    ///
    /// # Errors
    ///
    /// If there are no members, or [`interval_matrix`](Self::interval_matrix) would refuse a
    /// member's readings.
    pub fn shared_interval_matrix(
        &self,
        members: &[impl AsRef<[FeatureVector]>],
    ) -> Result<IntervalMatrix, EnrollError> {
        let spans = members.iter().map(|readings| self.spans(readings.as_ref()));
        let spans = spans.collect::<Result<Vec<_>, _>>()?;
        EnrollError::require(1, spans.len())?;
        let intervals = self.features.iter().enumerate().map(|(index, feature)| {
            let mut own: Vec<_> = spans
                .iter()
                .map(|s| self.padded(feature, s[index]))
                .collect();
            own.sort_by_key(|&(left, width)| (width, left));
            let (_, width) = own[own.len() / 2];
            let cuts = |offset: &i64| {
                let cell = |value: i64| (value - offset).div_euclid(width);
                spans
                    .iter()
                    .filter(|s| cell(s[index].0) != cell(s[index].1))
                    .count()
            };
            let offsets = own.iter().map(|(left, _)| left.rem_euclid(width));
            Interval::new(
                feature.resolution,
                width,
                offsets.min_by_key(cuts).unwrap_or(0),
            )
        });
        let intervals = intervals.collect::<Result<_, _>>()?;
        Ok(IntervalMatrix::new(self.set.clone(), intervals)?)
    }
}

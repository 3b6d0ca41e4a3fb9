use bkg_core::{FeatureVector, FitError, Subject};

/// A population's genuine readings, of which there is at least one, all of one set and length.
pub(super) struct Columns<'a> {
    set: &'a str,
    rows: Vec<&'a [f64]>,
}

impl<'a> Columns<'a> {
    pub(super) fn of(population: &[&'a Subject<FeatureVector>]) -> Result<Self, FitError> {
        let readings = || population.iter().flat_map(|subject| &subject.genuine);
        let first = readings().next();
        let first =
            first.ok_or_else(|| FitError::Refused("there are no readings to fit".into()))?;
        let rows = readings().map(|reading| reading.values_of(first.set(), first.values().len()));
        Ok(Self {
            set: first.set(),
            rows: rows.collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn set(&self) -> &'a str {
        self.set
    }

    /// Each feature's values.
    pub(super) fn values(&self) -> impl Iterator<Item = Vec<f64>> {
        (0..self.rows[0].len()).map(|feature| self.rows.iter().map(|row| row[feature]).collect())
    }
}

//! Audits a scheme of your own: one that shifts each feature to the middle of a cell.

use bkg_audit::{Audit, AuditReport, Protocol, Simulation, quiet, simulate_pen};
use bkg_core::{
    Cause, CryptoRng, Enroll, EnrollError, Enrollment, FeatureVector, Fit, FitError, Key,
    KeyElements, KeyGen, KeyGenError, Scheme, Subject, Template, Tolerance,
};
use bkg_features::FeatureSet;
use serde::{Deserialize, Serialize};

struct Centring {
    set: String,
    widths: Vec<f64>,
}

/// The feature set, and each feature's cell width and shift.
#[derive(Serialize, Deserialize)]
struct Cells(String, Vec<(f64, f64)>);

impl Template for Cells {
    const SCHEME: &'static str = "example-centring";
}

impl Scheme for Centring {
    type Reading = FeatureVector;
    type Template = Cells;
    type Key = Key;
}

impl Enroll for Centring {
    fn enroll<R: CryptoRng + ?Sized>(
        &self,
        readings: &[FeatureVector],
        _: &mut R,
    ) -> Result<Enrollment<Cells, Key>, EnrollError> {
        let first = readings.first().ok_or(EnrollError::TooFewReadings {
            needed: 1,
            found: 0,
        })?;
        let values = first.values_of(&self.set, self.widths.len())?;
        let cells = self
            .widths
            .iter()
            .zip(values)
            .map(|(&width, value)| (width, value.rem_euclid(width)));
        let template = Cells(self.set.clone(), cells.collect());
        let key = self
            .key_gen(first, &template)
            .map_err(|e| EnrollError::Other(e.into()))?;
        Ok(Enrollment { template, key })
    }
}

impl KeyGen for Centring {
    fn key_gen(&self, reading: &FeatureVector, template: &Cells) -> Result<Key, KeyGenError> {
        let elements = self.elements(reading, template)?.into_iter();
        Ok(Key::new(
            elements.flat_map(i64::to_le_bytes).collect::<Vec<_>>(),
        ))
    }
}

/// This one method opens the scheme to the guessing attacks.
impl KeyElements for Centring {
    fn elements(
        &self,
        reading: &FeatureVector,
        Cells(set, cells): &Cells,
    ) -> Result<Vec<i64>, KeyGenError> {
        let pairs = reading.values_of(set, cells.len())?.iter().zip(cells);
        Ok(pairs
            .map(|(value, (width, shift))| ((value - shift) / width).round() as i64)
            .collect())
    }
}

/// Cells are `tolerance` times as wide as the mean change between a subject's first and last reading.
struct CentringSettings;

impl Fit for CentringSettings {
    type Scheme = Centring;

    fn tolerance(&self) -> Tolerance {
        Tolerance::Range {
            default: 8.0,
            min: 1.0,
            max: 100.0,
        }
    }

    fn fit(
        &self,
        population: &[&Subject<FeatureVector>],
        tolerance: f64,
    ) -> Result<Centring, FitError> {
        let ends = population
            .iter()
            .filter_map(|s| s.genuine.first().zip(s.genuine.last()));
        let ends: Vec<_> = ends.collect();
        let (first, _) = ends
            .first()
            .ok_or(FitError::Refused("there are no readings".into()))?;
        let width = |index: usize| {
            let changes = ends
                .iter()
                .map(|(a, b)| (a.values()[index] - b.values()[index]).abs());
            (tolerance * changes.sum::<f64>() / ends.len() as f64).max(1.0)
        };
        Ok(Centring {
            set: first.set().into(),
            widths: (0..first.values().len()).map(width).collect(),
        })
    }
}

fn main() -> Result<(), Cause> {
    let corpus = simulate_pen(Simulation::default())?;
    let subjects = corpus
        .samples(None)?
        .feature_vectors(FeatureSet::Vielhauer69)?;
    let protocol = Protocol {
        target_frr: Some(0.2),
        ..Protocol::default()
    };

    let report = Audit::fitted("centring", CentringSettings)
        .guessing_elements()
        .run(&subjects, &protocol, &quiet)?;
    print!(
        "{}",
        AuditReport::new(corpus.summary(None)?, protocol, vec![report]).document()
    );
    Ok(())
}

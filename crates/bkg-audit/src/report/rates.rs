use bkg_metrics::Rate;
use bkg_report::phrases::percent;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::AuditError;
use bkg_corpus::Seed;

/// Accepts, then trials.
pub(crate) type Count = (u64, u64);

/// The trials against one template.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trials {
    pub(crate) genuine: Count,
    pub(crate) random: Count,
    pub(crate) skilled: Count,
}

/// A scheme's error rates, with 95% intervals from resampling subjects. A rate with no trials
/// is `None`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ErrorRates {
    /// Owners' probes that do not give the key.
    pub frr: Option<Rate>,
    /// Other subjects' probes that do.
    pub far_random: Option<Rate>,
    /// Skilled forgeries that do.
    pub far_skilled: Option<Rate>,
}

impl ErrorRates {
    pub(crate) fn over_subjects(subjects: &[Trials], seed: Seed) -> Result<Self, AuditError> {
        let rate = |errors: fn(&Trials) -> Count| rate(subjects.iter().map(errors), seed);
        Ok(Self {
            frr: rate(|t| (t.genuine.1 - t.genuine.0, t.genuine.1))?,
            far_random: rate(|t| t.random)?,
            far_skilled: rate(|t| t.skilled)?,
        })
    }
}

/// Each rate as a plain fraction, then its counts and interval under `NAME_interval`.
impl Serialize for ErrorRates {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(6))?;
        for (name, rate) in [
            ("frr", self.frr),
            ("far_random", self.far_random),
            ("far_skilled", self.far_skilled),
        ] {
            map.serialize_entry(name, &rate.map(|rate| rate.value))?;
            map.serialize_entry(&format!("{name}_interval"), &rate)?;
        }
        map.end()
    }
}

/// How many readings were tried under a template, the attacks' included.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TrialCounts {
    /// By running key generation.
    pub executed: u64,
    /// By the referee's exact prediction.
    pub predicted: u64,
}

/// The rate over the subjects that have any trials, if there are such.
pub(crate) fn rate(
    counts: impl Iterator<Item = Count>,
    seed: Seed,
) -> Result<Option<Rate>, AuditError> {
    let counts: Vec<Count> = counts.filter(|&(_, trials)| trials > 0).collect();
    let seed = seed.child("resampling", 0).number();
    let rate = (!counts.is_empty()).then(|| Rate::over_subjects(&counts, seed));
    Ok(rate.transpose()?)
}

pub(crate) fn interval(rate: Rate) -> String {
    match rate.count {
        0 => format!("under {}", percent(rate.high)),
        _ => format!("{} to {}", percent(rate.low), percent(rate.high)),
    }
}

use serde::Serialize;

use crate::error::{Result, require_finite};

const MAX_BINS: usize = 60;

/// Two lists of scores, counted in the same equal bins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ScoreHistogram {
    /// The bins' edges, ascending. There is one more than there are bins.
    pub edges: Vec<f64>,
    /// How many genuine, or mated, scores each bin holds.
    pub genuine: Vec<u64>,
    /// The same for impostor, or non-mated, scores.
    pub impostor: Vec<u64>,
}

impl ScoreHistogram {
    /// Counts the scores in `2·√n` bins, at most 60, where `n` is the shorter list's length. If the
    /// scores are whole numbers, each bin spans equally many of those.
    ///
    /// # Errors
    ///
    /// If either list is empty or holds a score that is not finite.
    pub fn new(genuine: &[f64], impostor: &[f64]) -> Result<Self> {
        require_finite("genuine scores", genuine)?;
        require_finite("impostor scores", impostor)?;
        let all = || genuine.iter().chain(impostor).copied();
        let low = all().fold(f64::MAX, f64::min);
        let high = all().fold(f64::MIN, f64::max);
        let most = (2 * genuine.len().min(impostor.len()).isqrt()).min(MAX_BINS) as f64;
        let is_whole = all().all(|score| score.fract() == 0.0 && score.abs() < 1e15);
        let edges: Vec<f64> = if is_whole || low == high {
            let width = ((high - low + 1.0) / most).ceil();
            let bins = ((high - low + 1.0) / width).ceil() as u32;
            (0..=bins)
                .map(|edge| low - 0.5 + width * f64::from(edge))
                .collect()
        } else {
            let shares = (0..=most as u32).map(|edge| f64::from(edge) / most);
            shares
                .map(|share| low * (1.0 - share) + high * share)
                .collect()
        };
        let inner = &edges[1..edges.len() - 1];
        let [genuine, impostor] = [genuine, impostor].map(|scores| {
            let mut counts = vec![0; inner.len() + 1];
            for score in scores {
                counts[inner.partition_point(|edge| edge <= score)] += 1;
            }
            counts
        });
        Ok(Self {
            edges,
            genuine,
            impostor,
        })
    }
}

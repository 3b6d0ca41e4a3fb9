use bkg_core::RejectRate;

/// The target for a tolerance that has no default of its own.
pub(crate) const USUAL_TARGET: RejectRate = RejectRate::percent(10);

/// In how many elements a key may differ from the enrolled one, and still match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Within {
    /// At most so many. 0 is an exact match.
    Elements(usize),
    /// The fewest that meet the target false reject rate, by default 10%, on the training folds.
    Tuned,
}

/// In how many places two keys differ. What one has past the other's end differs too.
pub(crate) fn distance(a: &[i64], b: &[i64]) -> usize {
    a.len().max(b.len()) - a.iter().zip(b).filter(|(a, b)| a == b).count()
}

/// The least tolerance that rejects at most the share `target` of owners' attempts, which lie at
/// `distances` or gave no key. If too many gave none, it is the one that accepts all the others.
pub(crate) fn least_tolerance(distances: &[Option<usize>], target: f64) -> usize {
    let mut sorted: Vec<usize> = distances.iter().copied().flatten().collect();
    sorted.sort_unstable();
    let needed = distances.len() - (target * distances.len() as f64) as usize;
    sorted.iter().take(needed).max().copied().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One of the five attempts failed, so no tolerance rejects under 20%.
    #[test]
    fn a_failed_attempt_counts_as_a_rejection() {
        let distances = [Some(7), None, Some(1), Some(4), Some(2)];
        let tolerances = [0.0, 0.2, 0.4, 0.79].map(|target| least_tolerance(&distances, target));
        assert_eq!(tolerances, [7, 7, 4, 2]);
    }
}

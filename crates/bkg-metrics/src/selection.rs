//! Making hashes shorter by selection, and longer by fusion.

use crate::error::{Result, require_finite, require_length, require_some};

/// The indices, ascending, of the components worth keeping. The published `theta` is 0.
///
/// # Formula
///
/// `{i : entropies[i] > θ}`. A NaN exceeds nothing and is exceeded by nothing.
pub fn select_by_entropy(entropies: &[f64], theta: f64) -> Vec<usize> {
    (0..entropies.len())
        .filter(|&index| entropies[index] > theta)
        .collect()
}

/// Fuses the hashes of several semantics into one.
///
/// # Formula
///
/// `a ‖ b ‖ …`, so Hamming and Canberra distances add up.
pub fn fuse_hashes(hashes: &[impl AsRef<[i64]>]) -> Vec<i64> {
    hashes.iter().flat_map(AsRef::as_ref).copied().collect()
}

/// Fuses lists of scores, one per semantic, whose entries line up by comparison.
///
/// # Formula
///
/// `fused[i] = mean over s of scores[s][i]`
///
/// # Errors
///
/// If there are no scores, the lists differ in length, or a score is not finite.
pub fn fuse_scores(scores: &[impl AsRef<[f64]>]) -> Result<Vec<f64>> {
    require_some("lists of scores", scores)?;
    let mut fused = vec![0.0; scores[0].as_ref().len()];
    // Dividing by a power of two is exact: the sums cannot overflow, and equal sums stay tied.
    let scale = scores.len().next_power_of_two() as f64;
    for list in scores.iter().map(AsRef::as_ref) {
        require_finite("scores", list)?;
        require_length("scores", fused.len(), list.len())?;
        fused
            .iter_mut()
            .zip(list)
            .for_each(|(sum, score)| *sum += score / scale);
    }
    Ok(fused
        .into_iter()
        .map(|sum| sum / (scores.len() as f64 / scale))
        .collect())
}

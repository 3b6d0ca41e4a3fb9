//! The cost of guessing one value from a known distribution.

use crate::error::{Result, require_range};
use crate::information::normalise;

/// Probabilities this close are tied, whatever δ is.
const TIE_TOLERANCE: f64 = 1e-9;

/// The Guessing Distance, in bits, of outcome `target` under the population's `weights`.
///
/// `target` indexes `weights`: it is the subject's most likely outcome. Ballard et al., Section 4.1.
///
/// # Formula
///
/// `GD = log2((t⁻ + t⁺) / 2)`, where `t⁻ = 1 + #{p > p_target + δ}` and `t⁺ = #{p ≥ p_target - δ}`.
///
/// # Errors
///
/// If `weights` is not a distribution, `target` is past its end, or `delta` is negative or not finite.
pub fn guessing_distance(weights: &[f64], target: usize, delta: f64) -> Result<f64> {
    require_delta(delta)?;
    let probabilities = normalise(weights)?;
    require_range(
        "the target",
        target as f64,
        "an index into the weights",
        target < weights.len(),
    )?;
    Ok(mean_place(&probabilities, target, delta).log2())
}

/// The expected number of guesses (not bits) when guessing in the best order.
///
/// # Formula
///
/// `G = Σ i·p_i`, with `p` sorted downwards and `i` from 1.
///
/// # Errors
///
/// If a weight is negative or not finite, or none is positive.
pub fn guessing_entropy(weights: &[f64]) -> Result<f64> {
    Ok(expected_guesses(&descending(weights)?))
}

/// Bonneau's β-success rate in bits: the strength against an adversary who stops after `beta` guesses.
///
/// # Formula
///
/// `log2(β / λ_β)`, where `λ_β` is the sum of the `β` largest probabilities. A `β` past the number of
/// possible outcomes counts as that number.
///
/// # Errors
///
/// If `beta` is 0, a weight is negative or not finite, or none is positive.
pub fn success_rate_bits(weights: &[f64], beta: usize) -> Result<f64> {
    require_range("beta", beta as f64, "at least 1", beta > 0)?;
    let mut guessed = descending(weights)?;
    guessed.truncate(beta);
    Ok(bits_per_success(&guessed))
}

/// Bonneau's α-work factor in bits: the strength against an adversary who wants a share `alpha` of keys.
///
/// # Formula
///
/// `log2(μ / λ_μ)`, where `μ` is the least `β` with `λ_β ≥ α`.
///
/// # Errors
///
/// If `alpha` is not above 0 and at most 1, a weight is negative or not finite, or none is
/// positive.
pub fn work_factor_bits(weights: &[f64], alpha: f64) -> Result<f64> {
    Ok(bits_per_success(&head(weights, alpha)?))
}

/// Bonneau's α-guesswork in bits: as [`work_factor_bits`], but the adversary stops early on success.
///
/// # Formula
///
/// `log2(2G/λ - 1) - log2(2 - λ)`, where `λ = λ_μ` and `G = (1 - λ)·μ + Σ_{i ≤ μ} i·p_i`.
///
/// # Errors
///
/// If `alpha` is not above 0 and at most 1, a weight is negative or not finite, or none is
/// positive.
pub fn alpha_guesswork_bits(weights: &[f64], alpha: f64) -> Result<f64> {
    let guessed = head(weights, alpha)?;
    let share: f64 = guessed.iter().sum();
    let work = (1.0 - share) * guessed.len() as f64 + expected_guesses(&guessed);
    Ok((2.0 * work / share - 1.0).log2() - (2.0 - share).log2())
}

/// `(t⁻ + t⁺) / 2`.
pub(crate) fn mean_place(probabilities: &[f64], target: usize, delta: f64) -> f64 {
    let (own, reach) = (probabilities[target], delta + TIE_TOLERANCE);
    let first = 1 + probabilities.iter().filter(|&&p| p > own + reach).count();
    let last = probabilities.iter().filter(|&&p| p >= own - reach).count();
    (first + last) as f64 / 2.0
}

pub(crate) fn require_delta(delta: f64) -> Result<()> {
    require_range("delta", delta, "finite and at least 0", delta >= 0.0)
}

/// The positive probabilities, largest first.
fn descending(weights: &[f64]) -> Result<Vec<f64>> {
    let mut probabilities = normalise(weights)?;
    probabilities.retain(|&p| p > 0.0);
    probabilities.sort_unstable_by(|a, b| b.total_cmp(a));
    Ok(probabilities)
}

/// The fewest largest probabilities that sum to `alpha`.
fn head(weights: &[f64], alpha: f64) -> Result<Vec<f64>> {
    require_range(
        "alpha",
        alpha,
        "above 0 and at most 1",
        alpha > 0.0 && alpha <= 1.0,
    )?;
    let mut share = 0.0;
    let short = |p: &f64| {
        let before = share;
        share += p;
        before < alpha * (1.0 - 1e-12)
    };
    Ok(descending(weights)?.into_iter().take_while(short).collect())
}

fn expected_guesses(descending: &[f64]) -> f64 {
    descending
        .iter()
        .enumerate()
        .map(|(index, p)| (index + 1) as f64 * p)
        .sum()
}

fn bits_per_success(guessed: &[f64]) -> f64 {
    (guessed.len() as f64 / guessed.iter().sum::<f64>()).log2()
}

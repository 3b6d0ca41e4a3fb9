//! Sums of numbers that are held as their base-2 logarithms.

/// `log2(Σ 2^term)`, which is -∞ for no terms.
pub(crate) fn log_sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let (mut peak, mut sum) = (f64::NEG_INFINITY, 0.0_f64);
    for term in terms {
        if term > peak {
            sum = sum * (peak - term).exp2() + 1.0;
            peak = term;
        } else if term > f64::NEG_INFINITY {
            sum += (term - peak).exp2();
        }
    }
    peak + sum.log2()
}

use super::Inference;
use crate::{Auditable, Population};

/// Links two enrolments by the similarity of their bytes: the share of bits that agree in place,
/// plus the share of four-byte runs in common, which survives fields of varying length.
pub(crate) fn byte_similarity<'a, S: Auditable>(_: &'a Population<'a, S>) -> Inference<'a, S> {
    Inference::link(|a, b| agreeing_bits(a.bytes, b.bytes) + shared_runs(a.bytes, b.bytes))
}

fn agreeing_bits(a: &[u8], b: &[u8]) -> f64 {
    let agreeing = |(a, b): (&[u8], &[u8])| {
        let bytes = a.iter().zip(b).map(|(a, b)| (a ^ b).count_zeros() as u8);
        u64::from(bytes.fold(0u16, |sum, own| sum.wrapping_add(own.into())))
    };
    // Narrow sums take more bytes at once, and these cannot wrap.
    a.chunks(4096)
        .zip(b.chunks(4096))
        .map(agreeing)
        .sum::<u64>() as f64
        / (8 * a.len().max(b.len()).max(1)) as f64
}

fn shared_runs(a: &[u8], b: &[u8]) -> f64 {
    let (a, b) = (runs(a), runs(b));
    let shared = a.iter().filter(|run| b.binary_search(run).is_ok()).count();
    shared as f64 / (a.len() + b.len() - shared).max(1) as f64
}

/// The distinct runs in the first and last 4 KiB: sorting megabytes for every pair would be slow.
fn runs(bytes: &[u8]) -> Vec<u32> {
    let (head, tail) = super::ends(bytes, 4096);
    let windows = head.array_windows().chain(tail.array_windows());
    let mut runs: Vec<u32> = windows.map(|&run| u32::from_le_bytes(run)).collect();
    runs.sort_unstable();
    runs.dedup();
    runs
}

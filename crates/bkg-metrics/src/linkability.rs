use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::error::{Result, require_finite};

const MAX_BINS: usize = 100;
const SHUFFLES: usize = 99;

/// How well a score tells whether two templates came from one subject (Gomez-Barrero et al.).
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Linkability {
    /// From 0 for unlinkable to 1 for fully linkable. Small samples bias it upwards.
    pub d_sys: f64,
    /// The mean `d_sys` with the labels shuffled: what the bias alone gives.
    pub shuffled_d_sys: f64,
    /// The most that a score can tell about a link, from 0 to 1 bit (Shahreza et al.). Small samples bias it upwards.
    pub maximal_linkability: f64,
    /// Its mean with the labels shuffled.
    pub shuffled_maximal_linkability: f64,
    /// The share of 100 labellings, the true one and 99 shuffles, that reach `d_sys`.
    pub p_value: f64,
    /// The local measure, by rising score.
    pub bins: Vec<LinkabilityBin>,
}

/// A range of linkage scores.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct LinkabilityBin {
    /// The least score in the bin.
    pub low: f64,
    /// The greatest score in the bin.
    pub high: f64,
    /// The bin's share of the mated scores.
    pub mated: f64,
    /// The bin's share of the non-mated scores.
    pub non_mated: f64,
    /// `D(s)` for scores in the bin.
    pub d: f64,
}

impl Linkability {
    /// Measures linkability from the scores of mated and non-mated pairs. Their direction does not matter.
    ///
    /// # Formula
    ///
    /// `D(s) = max(0, 2·LR / (1 + LR) - 1)`, where `LR = p(s | mated) / p(s | non-mated)`, and `D_sys` is
    /// its mean over the mated scores. Maximal linkability is `log2 Σ_s max(p(s | mated), p(s | non-mated))`.
    ///
    /// The densities are histograms. Bins are cut at `2·√n` quantiles (at most 100) of the even mixture of
    /// the two classes, where `n` is the smaller class's size. Equal scores share a bin.
    ///
    /// # Errors
    ///
    /// If either list is empty or holds a score that is not finite.
    pub fn measure(mated: &[f64], non_mated: &[f64], seed: u64) -> Result<Self> {
        require_finite("mated scores", mated)?;
        require_finite("non-mated scores", non_mated)?;
        let mut pooled: Vec<_> = mated
            .iter()
            .map(|&score| (score, true))
            .chain(non_mated.iter().map(|&score| (score, false)))
            .collect();
        pooled.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (scores, mut labels): (Vec<_>, Vec<_>) = pooled.into_iter().unzip();
        let sizes = [mated.len(), non_mated.len()];
        let mean_d = |bins: &[LinkabilityBin]| {
            bins.iter()
                .map(|bin| bin.mated * bin.d)
                .sum::<f64>()
                .min(1.0)
        };
        let maximal = |bins: &[LinkabilityBin]| {
            let larger = bins.iter().map(|bin| bin.mated.max(bin.non_mated));
            larger.sum::<f64>().clamp(1.0, 2.0).log2()
        };

        let bins = histogram(&scores, &labels, sizes);
        let d_sys = mean_d(&bins);
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let (mut total, mut total_maximal, mut reached) = (0.0, 0.0, 1.0);
        for _ in 0..SHUFFLES {
            labels.shuffle(&mut rng);
            let shuffled = histogram(&scores, &labels, sizes);
            total += mean_d(&shuffled);
            total_maximal += maximal(&shuffled);
            reached += f64::from(mean_d(&shuffled) >= d_sys - 1e-12);
        }
        Ok(Self {
            d_sys,
            shuffled_d_sys: total / SHUFFLES as f64,
            maximal_linkability: maximal(&bins),
            shuffled_maximal_linkability: total_maximal / SHUFFLES as f64,
            p_value: reached / (SHUFFLES + 1) as f64,
            bins,
        })
    }
}

/// `scores` ascend, and `sizes` counts the true labels and then the false.
fn histogram(scores: &[f64], labels: &[bool], sizes: [usize; 2]) -> Vec<LinkabilityBin> {
    let quantiles = (2 * sizes[0].min(sizes[1]).isqrt()).min(MAX_BINS);
    // Masses are in units of 1 / (2·sizes[0]·sizes[1]), so a cut at the median is exact.
    let [mated_size, non_mated_size] = sizes.map(|size| size as u128);
    let (mut bins, mut start) = (Vec::<(usize, usize, usize)>::new(), 0);
    let (mut mass, mut next_cut) = (0, 0);
    for tied in scores.chunk_by(|a, b| a == b) {
        let end = start + tied.len();
        let mated = labels[start..end].iter().filter(|&&label| label).count();
        let own = mated as u128 * non_mated_size + (tied.len() - mated) as u128 * mated_size;
        // Tied scores go to the bin that holds the middle of their mass.
        let middle = (2 * mass + own) * quantiles as u128;
        let bin_width = 4 * mated_size * non_mated_size;
        match bins.last_mut() {
            Some(bin) if middle < next_cut => *bin = (bin.0, end, bin.2 + mated),
            _ => {
                bins.push((start, end, mated));
                next_cut = (middle / bin_width + 1) * bin_width;
            }
        }
        (start, mass) = (end, mass + own);
    }
    let bin = |(start, end, count): (usize, usize, usize)| {
        let mated = count as f64 / sizes[0] as f64;
        let non_mated = (end - start - count) as f64 / sizes[1] as f64;
        let d = ((mated - non_mated) / (mated + non_mated)).max(0.0);
        LinkabilityBin {
            low: scores[start],
            high: scores[end - 1],
            mated,
            non_mated,
            d,
        }
    };
    bins.into_iter().map(bin).collect()
}

/// The shares of two people's gaps at which the bins are cut.
const QUANTILES: [f64; 6] = [0.05, 0.15, 0.3, 0.5, 0.75, 0.95];
const BINS: usize = QUANTILES.len() + 1;
/// Each subject is paired with so many others.
const STRANGERS: usize = 8;

/// Sums over columns the log-likelihood ratio of the gap between two rows: one owner against two.
///
/// Gaps are binned, so a value that wraps around, as an offset to a lattice does, is learned too.
pub(in crate::attack) struct Linker(Vec<Gaps>);

struct Gaps {
    cuts: [f64; QUANTILES.len()],
    log_ratios: [f64; BINS],
}

impl Linker {
    /// Learns from each subject's rows, of which numbers 2i and 2i + 1 are a pair. Every subject has one.
    pub(in crate::attack) fn learn(subjects: &[Vec<Vec<f64>>]) -> Self {
        let mated: Vec<&[Vec<f64>; 2]> =
            subjects.iter().flat_map(|own| own.as_chunks().0).collect();
        let others = |(index, own): (usize, &'_ Vec<Vec<f64>>)| {
            let turns = 1..subjects.len().min(STRANGERS + 1);
            let count = own.len();
            turns.map(move |turn| (index, turn % count, (index + turn) % subjects.len()))
        };
        let non_mated: Vec<_> = subjects.iter().enumerate().flat_map(others).collect();
        if mated.is_empty() || non_mated.is_empty() {
            return Self(Vec::new());
        }
        let gaps = |column: usize| {
            let own = mated.iter().map(|[a, b]| (a[column] - b[column]).abs());
            let apart = non_mated.iter().map(|&(one, row, other)| {
                (subjects[one][row][column] - subjects[other][0][column]).abs()
            });
            Gaps::learn(&own.collect::<Vec<_>>(), apart.collect())
        };
        Self((0..subjects[0][0].len()).map(gaps).collect())
    }

    /// Higher for a likelier link.
    pub(in crate::attack) fn score(&self, a: &[f64], b: &[f64]) -> f64 {
        let columns = self.0.iter().zip(a.iter().zip(b));
        columns
            .map(|(gaps, (a, b))| gaps.log_ratios[bin(&gaps.cuts, (a - b).abs())])
            .sum()
    }
}

impl Gaps {
    fn learn(mated: &[f64], mut non_mated: Vec<f64>) -> Self {
        non_mated.sort_unstable_by(f64::total_cmp);
        let cuts = QUANTILES.map(|share| non_mated[(share * non_mated.len() as f64) as usize]);
        let [own, apart] = [mated, &non_mated].map(|gaps| {
            let mut counts = [0.5; BINS];
            gaps.iter().for_each(|&gap| counts[bin(&cuts, gap)] += 1.0);
            counts.map(|count| count / (gaps.len() as f64 + 0.5 * BINS as f64))
        });
        let log_ratios: [f64; BINS] = std::array::from_fn(|bin| (own[bin] / apart[bin]).ln());
        // By chance alone the G statistic is about the number of cuts, so such a column counts for little.
        let evidence = 2.0
            * mated.len() as f64
            * own
                .iter()
                .zip(log_ratios)
                .map(|(p, ratio)| p * ratio)
                .sum::<f64>();
        let trust = (1.0 - cuts.len() as f64 / evidence.max(f64::MIN_POSITIVE)).max(0.0);
        Self {
            cuts,
            log_ratios: log_ratios.map(|ratio| trust * ratio),
        }
    }
}

fn bin(cuts: &[f64], gap: f64) -> usize {
    cuts.partition_point(|&cut| cut < gap)
}

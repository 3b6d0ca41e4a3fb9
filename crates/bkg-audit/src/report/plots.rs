//! The plots that several reports share.

use bkg_metrics::{DetPoint, ScoreHistogram};
use bkg_report::{Axis, Certainty, Plot, Style};

/// The share of people whose key is found, against log2 guesses (Ballard et al., Figures 1 and
/// 2). Each curve has its look, its name, and every person's cost, or `None` for a miss.
pub(crate) fn guessing<'a>(
    of: &str,
    claimed_bits: Option<f64>,
    curves: impl IntoIterator<Item = (usize, &'a str, Vec<Option<(f64, Certainty)>>)>,
) -> Plot {
    let mut plot = Plot::new(
        format!("guessing-{of}"),
        format!("Keys found: {of}"),
        "A curve to the left of the claim shows people whose keys are weaker than claimed. Costs \
             past the search limit are estimates, and an attack that found no key has no curve.",
        Style::Steps,
        Axis::linear("Guesses (log2, bits)"),
        Axis::percent("People whose key is found (%)"),
    );
    for (look, name, costs) in curves {
        let mut found: Vec<_> = costs.iter().copied().flatten().collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        if !found.is_empty() {
            let shares = (1..).map(|count| f64::from(count) / costs.len() as f64);
            plot.series_with_look(look, name, found.iter().map(|own| own.0).zip(shares));
            plot.qualify(found.iter().map(|own| own.1));
        }
    }
    if let Some(bits) = claimed_bits {
        plot.mark("claimed", bits);
    }
    plot
}

pub(crate) fn entropies(of: &str, entropies: &[f64]) -> Plot {
    let mut plot = Plot::new(
        format!("entropy-{of}"),
        format!("Entropy per feature: {of}"),
        "How much each key element varies between people. Their sum overstates a key's strength.",
        Style::Bars,
        Axis::whole("Feature (number, from 0)"),
        Axis::linear("Entropy (bits)"),
    );
    plot.series(
        "entropy",
        (0..).map(f64::from).zip(entropies.iter().copied()),
    );
    plot
}

pub(crate) fn det<'a>(
    of: &str,
    curves: impl IntoIterator<Item = (&'a str, &'a [DetPoint])>,
) -> Plot {
    let mut plot = Plot::new(
        format!("det-{of}"),
        format!("Detection error trade-off: {of}"),
        "Lower left is better. Both axes are on the normal deviate scale, and a curve ends where the trials show no more errors. If no threshold gives errors of both kinds, there is none.",
        Style::Lines,
        Axis::deviate("False match rate (%)"),
        Axis::deviate("False non-match rate (%)"),
    );
    for (name, points) in curves {
        // No error in some trials is a bound, and no point on this scale.
        let is_shown = |rate: f64| 0.0 < rate && rate < 1.0;
        let useful = points
            .iter()
            .filter(|point| is_shown(point.fmr) && is_shown(point.fnmr));
        plot.series(name, useful.map(|point| (point.fmr, point.fnmr)));
    }
    plot
}

/// The outlines of both histograms, under `names`.
pub(crate) fn histograms(histogram: &ScoreHistogram, names: [&str; 2]) -> Plot {
    let mut plot = Plot::new(
        "histogram-scores".into(),
        "Distribution of scores".into(),
        "The less the two overlap, the better a score tells them apart.",
        Style::Lines,
        Axis::span("Score"),
        Axis::percent("Share of scores (%)"),
    );
    for (name, counts) in names
        .into_iter()
        .zip([&histogram.genuine, &histogram.impostor])
    {
        let total = counts.iter().sum::<u64>() as f64;
        let bins = histogram.edges.array_windows::<2>().zip(counts);
        plot.series(
            name,
            bins.flat_map(|(edges, &count)| edges.map(|edge| (edge, count as f64 / total))),
        );
    }
    plot
}

//! The plots that set schemes side by side.

use bkg_report::phrases::percent;
use bkg_report::{Axis, Plot, Style};
use indexmap::IndexMap;

use super::SchemeReport;
use super::looks::Looks;

type Figure = fn(&SchemeReport) -> Option<f64>;

/// Strength and each false accept rate against the false reject rate, with a curve for each scheme.
/// `of` is empty, or tells these plots from those of other data.
pub(super) fn trade_offs(entries: &[SchemeReport], of: &str, looks: &Looks<'_>) -> Vec<Plot> {
    let kinds: [(&str, &str, Axis, Figure); 3] = [
        (
            "Strength",
            "What the median person's key costs the cheapest attack without forgeries. Upper left is better. \
             A lock's cost includes the work of its owner's own search. The tables say which costs are extrapolated.",
            Axis::linear("Median strength (bits)"),
            |entry| entry.strength.median_bits,
        ),
        (
            "Random FAR",
            "How often other people's samples give the key. Lower left is better. \"None\" means that no trial did, not that none can. \
             A lock's rate is with both people held out of its fitting, where that is higher.",
            Axis::logarithmic("Others accepted (%)"),
            |entry| entry.worst_far_random,
        ),
        (
            "Skilled FAR",
            "How often practised forgeries give the key. Lower left is better.",
            Axis::percent("Forgers accepted (%)"),
            |entry| Some(entry.rates.far_skilled?.value),
        ),
    ];
    let refusing = entries.iter().filter(|entry| entry.failed_to_enroll > 0);
    let most_refusing = refusing.max_by(|a, b| a.refused_share().total_cmp(&b.refused_share()));
    let plot = |(name, caption, axis, figure): (&str, &str, Axis, Figure)| {
        let mut curves = IndexMap::<_, Vec<(f64, f64)>>::new();
        for entry in entries {
            if let Some(point) = entry.rates.frr.map(|frr| frr.value).zip(figure(entry)) {
                curves
                    .entry((looks.scheme(entry), &entry.name))
                    .or_default()
                    .push(point);
            }
        }
        let mut plot = Plot::new(
            format!("trade-off-{name}{of}"),
            format!("{name} against FRR{of}"),
            caption,
            Style::Points,
            Axis::percent("Owners rejected (FRR, %)"),
            axis,
        );
        if let Some(most) = most_refusing {
            let share = percent(most.refused_share());
            plot.note(format!(
                "Up to {share} could not enrol in {}, and are left out",
                most.name
            ));
        }
        for ((look, name), points) in &mut curves {
            points.sort_by(|a, b| a.0.total_cmp(&b.0));
            plot.series_with_look(*look, name.as_str(), points.iter().copied());
        }
        (!curves.is_empty()).then_some(plot)
    };
    kinds.into_iter().filter_map(plot).collect()
}

/// One group of bars for each of `entries`.
pub(super) fn claims(entries: &[&SchemeReport], of: &str) -> Plot {
    let mut plot = Plot::new(
        format!("claimed-and-measured{of}"),
        format!("Claimed and measured strength{of}"),
        "What each scheme claims, beside what the cheapest attack pays without forgeries. With \
         several targets, it is at the one nearest 10%. A bar with no number is a figure that does not apply.",
        Style::Bars,
        Axis::categories("Scheme", entries.iter().map(|s| s.name.clone()).collect()),
        Axis::linear("Strength (bits)"),
    );
    let mut bars = |name, of: Figure| {
        let places = (0..).map(f64::from).zip(entries);
        plot.series(
            name,
            places.filter_map(|(place, scheme)| Some((place, of(scheme)?))),
        );
    };
    bars("claimed", |scheme| scheme.claimed_bits);
    bars("median person", |scheme| scheme.strength.median_bits);
    bars("weakest person", |scheme| scheme.strength.min_bits);
    plot
}

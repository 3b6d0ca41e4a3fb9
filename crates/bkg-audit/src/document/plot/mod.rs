//! Plots as data, and the kinds that several reports share.

mod axis;
mod svg;

use std::io;

use bkg_metrics::DetPoint;

pub(crate) use self::axis::Axis;
use super::CsvWriter;

#[derive(Clone, Debug)]
pub(crate) struct Plot {
    /// Names its files.
    pub(super) name: String,
    pub(super) title: String,
    pub(super) caption: String,
    pub(super) simulated: bool,
    style: Style,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    /// A named place on the x axis.
    mark: Option<(String, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Lines,
    /// Each y holds until the next x, and the last one to the edge.
    Steps,
    /// Side by side, around whole values of x.
    Bars,
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    points: Vec<(f64, f64)>,
}

impl Plot {
    pub(crate) fn new(
        name: String,
        title: String,
        caption: &str,
        style: Style,
        x: Axis,
        y: Axis,
    ) -> Self {
        Self {
            name,
            title,
            caption: caption.into(),
            simulated: false,
            style,
            x,
            y,
            series: Vec::new(),
            mark: None,
        }
    }

    pub(crate) fn series(
        &mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        self.series.push(Series {
            name: name.into(),
            points: points.into_iter().collect(),
        });
    }

    pub(crate) fn mark(&mut self, name: &str, x: f64) {
        self.mark = Some((name.into(), x));
    }

    /// The share of people whose key is found, against log2 guesses (Ballard et al., Figures 1 and
    /// 2). Each curve has every person's cost, or `None` for a miss.
    pub(crate) fn guessing<'a>(
        of: &str,
        claimed_bits: Option<f64>,
        curves: impl IntoIterator<Item = (&'a str, Vec<Option<f64>>)>,
    ) -> Self {
        let mut plot = Self::new(
            format!("guessing-{of}"),
            format!("Keys found: {of}"),
            "A curve to the left of the claim shows people whose keys are weaker than claimed. Costs \
             past the search limit are estimates, and an attack that found no key has no curve.",
            Style::Steps,
            Axis::linear("Guesses (log2, bits)"),
            Axis::percent("People whose key is found (%)"),
        );
        for (name, costs) in curves {
            let mut found: Vec<f64> = costs.iter().copied().flatten().collect();
            found.sort_by(f64::total_cmp);
            if !found.is_empty() {
                let shares = (1..).map(|count| f64::from(count) / costs.len() as f64);
                plot.series(name, found.into_iter().zip(shares));
            }
        }
        if let Some(bits) = claimed_bits {
            plot.mark("claimed", bits);
        }
        plot
    }

    pub(crate) fn entropies(of: &str, entropies: &[f64]) -> Self {
        let mut plot = Self::new(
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
    ) -> Self {
        let mut plot = Self::new(
            format!("det-{of}"),
            format!("Detection error trade-off: {of}"),
            "Lower left is better. Both axes are on the normal deviate scale, and a rate of zero lies on the edge.",
            Style::Lines,
            Axis::deviate("False match rate (%)"),
            Axis::deviate("False non-match rate (%)"),
        );
        for (name, points) in curves {
            // A line to "reject everything" would show trade-offs that no threshold gives.
            let useful = points
                .iter()
                .filter(|point| point.fmr < 1.0 && point.fnmr < 1.0);
            plot.series(name, useful.map(|point| (point.fmr, point.fnmr)));
        }
        plot
    }

    /// The plot's data in the axes' units, a row per point.
    pub(super) fn write_csv(&self, sink: impl io::Write) -> io::Result<()> {
        let mut csv = CsvWriter::new(sink, ["plot", "series", &self.x.label, &self.y.label])?;
        let title = match self.simulated {
            true => format!("{} (simulated data)", self.title),
            false => self.title.clone(),
        };
        for series in &self.series {
            for &(x, y) in &series.points {
                match self.x.category(x) {
                    Some(category) => {
                        csv.row(&[&title, &series.name, category], [Some(self.y.shown(y))])?
                    }
                    None => csv.row(
                        &[&title, &series.name],
                        [Some(self.x.shown(x)), Some(self.y.shown(y))],
                    )?,
                }
            }
        }
        if let Some((name, x)) = &self.mark {
            csv.row(&[&title, name], [Some(self.x.shown(*x)), None])?;
        }
        csv.finish()
    }
}

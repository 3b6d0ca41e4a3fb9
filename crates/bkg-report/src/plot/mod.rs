//! Plots as data.

mod axis;
mod svg;

use std::io;

use serde::{Deserialize, Serialize};

pub use self::axis::Axis;
use crate::CsvWriter;

/// Some series of points between two axes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plot {
    /// Names its files.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) caption: String,
    pub(crate) simulated: bool,
    note: Option<String>,
    style: Style,
    x: Axis,
    y: Axis,
    series: Vec<Series>,
    /// A named place on the x axis.
    mark: Option<(String, f64)>,
}

/// How a series is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Style {
    /// Points joined in order.
    Lines,
    /// Measured points, each with a marker, joined in order.
    Points,
    /// Each y holds until the next x, and the last one to the edge.
    Steps,
    /// Side by side, around whole values of x.
    Bars,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Series {
    name: String,
    /// Numbers its colour, dashes and marker.
    look: usize,
    points: Vec<(f64, f64)>,
    /// One for each point, or none.
    certainties: Vec<Certainty>,
}

/// How sure a plotted figure is, surest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Certainty {
    /// It needs no mark.
    Found,
    /// It comes from a model.
    Extrapolated,
    /// It does too, and the truth may be far lower.
    AtMost,
}

impl Certainty {
    fn sign(self) -> &'static str {
        ["", "*", "≤"][self as usize]
    }

    fn words(self) -> &'static str {
        ["", "extrapolated", "at most (extrapolated)"][self as usize]
    }
}

impl Series {
    fn certainty(&self, point: usize) -> Certainty {
        self.certainties
            .get(point)
            .copied()
            .unwrap_or(Certainty::Found)
    }
}

impl Plot {
    /// An empty plot. Its files are called after `name`.
    pub fn new(name: String, title: String, caption: &str, style: Style, x: Axis, y: Axis) -> Self {
        Self {
            name,
            title,
            caption: caption.into(),
            simulated: false,
            note: None,
            style,
            x,
            y,
            series: Vec::new(),
            mark: None,
        }
    }

    /// Adds a named curve, or a set of bars.
    pub fn series(
        &mut self,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        self.series_with_look(self.series.len(), name, points);
    }

    /// The same in the colour, dashes and marker that are numbered `look`, which are the same in every plot.
    pub fn series_with_look(
        &mut self,
        look: usize,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) {
        self.series.push(Series {
            name: name.into(),
            look,
            points: points.into_iter().collect(),
            certainties: Vec::new(),
        });
    }

    /// Says how sure each point of the latest series is. The drawing marks those, and the data gets a last column.
    pub fn qualify(&mut self, certainties: impl IntoIterator<Item = Certainty>) {
        if let Some(series) = self.series.last_mut() {
            series.certainties = certainties.into_iter().collect();
        }
    }

    /// Writes a line under the title, for what must stay with the plot wherever it is copied.
    pub fn note(&mut self, text: String) {
        self.note = Some(text);
    }

    /// Marks a named place on the x axis.
    pub fn mark(&mut self, name: &str, x: f64) {
        self.mark = Some((name.into(), x));
    }

    /// The plot's data in the axes' units, a row per point.
    pub(crate) fn write_csv(&self, sink: impl io::Write) -> io::Result<()> {
        let is_qualified = self
            .series
            .iter()
            .any(|series| !series.certainties.is_empty());
        let remark = |words| is_qualified.then_some(words);
        let header = ["plot", "series", &self.x.label, &self.y.label];
        let mut csv = CsvWriter::new(
            sink,
            header
                .into_iter()
                .chain(is_qualified.then_some("qualifier")),
        )?;
        let title = match self.simulated {
            true => format!("{} (simulated data)", self.title),
            false => self.title.clone(),
        };
        for series in &self.series {
            for (point, &(x, y)) in series.points.iter().enumerate() {
                let category = self.x.category(x);
                let labels: Vec<&str> = [&*title, &series.name]
                    .into_iter()
                    .chain(category)
                    .collect();
                let figures = category
                    .is_none()
                    .then(|| self.x.shown(x))
                    .into_iter()
                    .chain([self.y.shown(y)]);
                csv.row_with(
                    &labels,
                    figures.map(Some),
                    remark(series.certainty(point).words()),
                )?;
            }
        }
        if let Some((name, x)) = &self.mark {
            csv.row_with(&[&title, name], [Some(self.x.shown(*x)), None], remark(""))?;
        }
        csv.finish()
    }
}

//! What a report says, apart from how it is shown.

mod csv;
mod figures;
mod html;
pub(crate) mod phrases;
pub(crate) mod plot;
mod text;

pub use self::csv::CsvWriter;
use self::plot::Plot;
use crate::CorpusSummary;

/// A report as headings, paragraphs, tables and plots. `Display` gives it as text for a terminal,
/// without the plots.
#[derive(Clone, Debug)]
pub struct Document {
    blocks: Vec<Block>,
    /// Plots that are added say so.
    simulated: bool,
}

#[derive(Clone, Debug)]
enum Block {
    Title(String),
    /// What was read. It follows the title.
    Provenance(Vec<String>),
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Table(Grid),
    /// A page folds this away under its caption.
    LongTable(&'static str, Grid),
    Plot(Box<Plot>),
}

/// A table whose columns hold words up to `first_figure`, and figures from there.
#[derive(Clone, Debug)]
struct Grid {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    first_figure: usize,
}

impl Document {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self {
            blocks: vec![Block::Title(title.into())],
            simulated: false,
        }
    }

    pub(crate) fn on_corpus(kind: &str, corpus: &CorpusSummary) -> Self {
        let title = Block::Title(format!("{kind} of {}", corpus.label()));
        Self {
            blocks: vec![title, Block::Provenance(corpus.sentences())],
            simulated: corpus.simulated,
        }
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        let label = if self.simulated {
            " (simulated data)"
        } else {
            ""
        };
        self.blocks.push(Block::Heading(text.into() + label));
    }

    pub(crate) fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        self.blocks
            .extend((!items.is_empty()).then_some(Block::List(items)));
    }

    /// The first `word_columns` columns are set left, and the figures after them right.
    pub(crate) fn table(
        &mut self,
        header: &[impl AsRef<str>],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.blocks
            .extend(Grid::new(header, word_columns, rows).map(Block::Table));
    }

    pub(crate) fn long_table(
        &mut self,
        caption: &'static str,
        header: &[impl AsRef<str>],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let grid = Grid::new(header, word_columns, rows);
        self.blocks
            .extend(grid.map(|grid| Block::LongTable(caption, grid)));
    }

    pub(crate) fn plot(&mut self, mut plot: Plot) {
        plot.simulated = self.simulated;
        self.blocks.push(Block::Plot(Box::new(plot)));
    }
}

/// One document after another, as for several corpora.
impl FromIterator<Document> for Document {
    fn from_iter<I: IntoIterator<Item = Self>>(documents: I) -> Self {
        Self {
            blocks: documents
                .into_iter()
                .flat_map(|document| document.blocks)
                .collect(),
            simulated: false,
        }
    }
}

impl Grid {
    fn new(
        header: &[impl AsRef<str>],
        first_figure: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Option<Self> {
        let rows: Vec<_> = rows.into_iter().collect();
        (!rows.is_empty()).then(|| Self {
            header: header.iter().map(|name| name.as_ref().into()).collect(),
            rows,
            first_figure,
        })
    }
}

/// A name from a file must not be a control sequence in a terminal, or invalid in XML.
fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}

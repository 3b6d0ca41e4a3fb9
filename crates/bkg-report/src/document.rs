use serde::{Deserialize, Serialize};

use crate::Plot;

/// A report as headings, paragraphs, tables and plots. `Display` gives it as text for a terminal,
/// without the plots.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Document {
    pub(crate) blocks: Vec<Block>,
    /// Plots that are added say so.
    simulated: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Block {
    Title(String),
    /// What was read. It follows the title.
    Provenance(Vec<String>),
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Table(Grid),
    /// A page folds this away under its caption.
    LongTable(String, Grid),
    Plot(Box<Plot>),
    /// What follows is detail.
    EndOfSummary,
}

/// A table whose columns hold words up to `first_figure`, and figures from there.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Grid {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    pub(crate) first_figure: usize,
}

impl Document {
    /// A document with only a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            blocks: vec![Block::Title(title.into())],
            simulated: false,
        }
    }

    /// A document about some data, with sentences on its `provenance`. If the data is `simulated`,
    /// every heading and plot says so.
    pub fn on_data(title: impl Into<String>, provenance: Vec<String>, simulated: bool) -> Self {
        Self {
            blocks: vec![Block::Title(title.into()), Block::Provenance(provenance)],
            simulated,
        }
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) {
        let label = if self.simulated {
            " (simulated data)"
        } else {
            ""
        };
        self.blocks.push(Block::Heading(text.into() + label));
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Adds a list, unless it is empty.
    pub fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        self.blocks
            .extend((!items.is_empty()).then_some(Block::List(items)));
    }

    /// Adds a table, unless it has no rows. The first `word_columns` columns are set left, and the figures after them right.
    pub fn table(
        &mut self,
        header: &[impl AsRef<str>],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        self.blocks
            .extend(Grid::new(header, word_columns, rows).map(Block::Table));
    }

    /// Adds a table that a web page folds away under its caption.
    pub fn long_table(
        &mut self,
        caption: &str,
        header: &[impl AsRef<str>],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let grid = Grid::new(header, word_columns, rows);
        self.blocks
            .extend(grid.map(|grid| Block::LongTable(caption.into(), grid)));
    }

    /// Ends the [`summary`](Self::summary). What is added later is detail.
    pub fn end_summary(&mut self) {
        self.blocks.push(Block::EndOfSummary);
    }

    /// The document up to the [end of its summary](Self::end_summary), or all of it.
    #[must_use]
    pub fn summary(&self) -> Self {
        let blocks = self
            .blocks
            .iter()
            .take_while(|block| !matches!(block, Block::EndOfSummary));
        Self {
            blocks: blocks.cloned().collect(),
            simulated: self.simulated,
        }
    }

    /// Adds a plot.
    pub fn plot(&mut self, mut plot: Plot) {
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

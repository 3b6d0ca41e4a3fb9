//! What a report says, apart from how it is shown.

mod csv;
pub(crate) mod phrases;
mod text;

pub use self::csv::CsvWriter;

/// A report as headings, paragraphs and tables. `Display` gives it as text for a terminal.
#[derive(Clone, Debug)]
pub struct Document {
    blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
enum Block {
    Title(String),
    Heading(String),
    Paragraph(String),
    List(Vec<String>),
    Table(Grid),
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
        }
    }

    pub(crate) fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub(crate) fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = String>) {
        let items: Vec<String> = items.into_iter().collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }

    /// The first `word_columns` columns are set left, and the figures after them right.
    pub(crate) fn table(
        &mut self,
        header: &[impl AsRef<str>],
        word_columns: usize,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.blocks.push(Block::Table(Grid {
                header: header.iter().map(|name| name.as_ref().into()).collect(),
                rows,
                first_figure: word_columns,
            }));
        }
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
        }
    }
}

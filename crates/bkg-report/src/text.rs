use std::fmt;

use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, Table, TableComponent, Width, presets,
};

use crate::document::{Block, Document, Grid};
use crate::phrases::printable;

const WIDTH: usize = 100;

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let blocks = self
            .blocks
            .iter()
            .filter(|block| !matches!(block, Block::Plot(_) | Block::EndOfSummary));
        for (index, block) in blocks.enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            match block {
                Block::Title(text) => underlined(f, text, "=")?,
                Block::Heading(text) => underlined(f, text, "-")?,
                Block::Paragraph(text) => writeln!(f, "{}", wrapped(text, "", ""))?,
                Block::List(items) | Block::Provenance(items) => {
                    items
                        .iter()
                        .try_for_each(|item| writeln!(f, "{}", wrapped(item, "- ", "  ")))?;
                }
                Block::Table(grid) => writeln!(f, "{}", table(grid).trim_fmt())?,
                Block::LongTable(caption, grid) => {
                    writeln!(f, "{caption}:\n\n{}", table(grid).trim_fmt())?
                }
                Block::Plot(_) | Block::EndOfSummary => {}
            }
        }
        Ok(())
    }
}

fn underlined(f: &mut fmt::Formatter<'_>, text: &str, rule: &str) -> fmt::Result {
    let text = printable(text);
    writeln!(
        f,
        "{text}\n{}",
        rule.repeat(text.chars().count().min(WIDTH))
    )
}

fn wrapped(text: &str, first: &str, rest: &str) -> String {
    let options = textwrap::Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(rest);
    textwrap::fill(
        &printable(text),
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}

fn table(grid: &Grid) -> Table {
    let cells = |row: &Vec<String>| row.iter().map(|cell| printable(cell)).collect::<Vec<_>>();
    let mut table = Table::new();
    table
        .load_preset(presets::NOTHING)
        .set_style(TableComponent::HeaderLines, '-')
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_width(WIDTH as u16)
        .set_header(cells(&grid.header))
        .add_rows(grid.rows.iter().map(cells));
    // A cell may wrap, but a word stays whole.
    for (index, column) in table.column_iter_mut().enumerate() {
        let cells = grid
            .rows
            .iter()
            .chain([&grid.header])
            .filter_map(|row| row.get(index));
        let longest = cells
            .flat_map(|cell| cell.split(' '))
            .map(|word| word.chars().count())
            .max();
        let width = longest.unwrap_or(0).min(WIDTH) as u16 + column.padding_width();
        column.set_constraint(ColumnConstraint::LowerBoundary(Width::Fixed(width)));
    }
    // A name in the first column stays whole.
    if let Some(column) = table.column_mut(0) {
        column.set_constraint(ColumnConstraint::ContentWidth);
    }
    for column in table.column_iter_mut().skip(grid.first_figure) {
        column.set_cell_alignment(CellAlignment::Right);
    }
    table
}

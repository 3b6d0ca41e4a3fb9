use std::io;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::{Block, Document, Grid};
use crate::phrases::printable;

impl Document {
    /// One self-contained page, with its plots inline. It needs no network and no script.
    ///
    /// # Errors
    ///
    /// If a plot cannot be drawn.
    pub fn html(&self) -> io::Result<String> {
        let title = self.blocks.iter().find_map(|block| match block {
            Block::Title(title) => Some(printable(title)),
            _ => None,
        });
        let body = markup_of(&self.in_page_order())?;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (title.unwrap_or_default()) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body { main { (body) } }
            }
        };
        Ok(page.into_string())
    }

    /// The same as part of another page, such as a notebook, whose style it takes. Everything from the
    /// first heading on is folded away.
    ///
    /// # Errors
    ///
    /// If a plot cannot be drawn.
    pub fn html_fragment(&self) -> io::Result<String> {
        let blocks = self.in_page_order();
        let is_heading = |block: &&Block| matches!(block, Block::Heading(_));
        let (opening, rest) =
            blocks.split_at(blocks.iter().position(is_heading).unwrap_or(blocks.len()));
        let fragment = html! {
            div {
                (markup_of(opening)?)
                @if !rest.is_empty() { details { summary { "The detail" } (markup_of(rest)?) } }
            }
        };
        Ok(fragment.into_string())
    }

    fn in_page_order(&self) -> Vec<&Block> {
        // A page opens with the finding, so what was read moves down to the next heading.
        let mut blocks: Vec<&Block> = self.blocks.iter().collect();
        for section in
            blocks.chunk_by_mut(|_, next| !matches!(next, Block::Title(_) | Block::Heading(_)))
        {
            if let [_, rest @ ..] = section
                && matches!(rest.first(), Some(Block::Provenance(_)))
            {
                rest.rotate_left(1);
            }
        }
        blocks
    }
}

fn markup_of(blocks: &[&Block]) -> io::Result<Markup> {
    Ok(html! { @for block in blocks { (markup(block)?) } })
}

fn markup(block: &Block) -> io::Result<Markup> {
    Ok(match block {
        Block::Title(text) => html! { h1 { (printable(text)) } },
        Block::Heading(text) => html! { h2 { (printable(text)) } },
        Block::Paragraph(text) => html! { p { (printable(text)) } },
        Block::Provenance(items) => html! { h2 { "What was read" } (list(items)) },
        Block::List(items) => list(items),
        Block::Table(grid) => table(grid),
        Block::LongTable(caption, grid) => {
            html! { details { summary { (caption) } (table(grid)) } }
        }
        Block::EndOfSummary => html! {},
        // plotters escapes the text that it draws.
        Block::Plot(plot) => html! {
            figure {
                div role="img" aria-label=(printable(&plot.title)) { (PreEscaped(plot.svg()?)) }
                figcaption { (plot.caption) }
            }
        },
    })
}

fn list(items: &[String]) -> Markup {
    html! { ul { @for item in items { li { (printable(item)) } } } }
}

fn table(grid: &Grid) -> Markup {
    let class = |column: usize| (column >= grid.first_figure).then_some("figure");
    html! {
        div.scroll tabindex="0" { table {
            thead { tr { @for (column, name) in grid.header.iter().enumerate() {
                th class=[class(column)] { (printable(name)) }
            } } }
            tbody { @for row in &grid.rows { tr { @for (column, cell) in row.iter().enumerate() {
                td class=[class(column)] data-number[cell.contains(|c: char| c.is_ascii_digit())] { (printable(cell)) }
            } } } }
        } }
    }
}

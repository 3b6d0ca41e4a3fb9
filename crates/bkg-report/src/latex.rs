//! A document's tables for LaTeX.

use crate::document::{Block, Document, Grid};

/// A `tabular` cannot break across pages, so a longer table is cut into several.
const MAX_ROWS: usize = 40;
const HEADER_WIDTH: usize = 9;

/// With booktabs loaded the file is being `\input`. Otherwise it becomes a document of its own.
const OPENING: &str = r"% Tables for booktabs. Compile this file alone, or \input it after \usepackage{booktabs}.
\ifdefined\toprule\def\bkgend{}\else
\documentclass{article}\usepackage{booktabs,graphicx}\usepackage[a4paper,margin=15mm]{geometry}
\def\bkgend{\end{document}}\begin{document}
\fi
% With graphicx loaded, a table that is too wide is scaled down.
\def\bkgfit#1{\sbox0{#1}\ifdim\wd0>\linewidth\ifdefined\resizebox\resizebox{\linewidth}{!}{#1}\else\usebox0\fi\else\usebox0\fi}
";

/// The letters past ASCII that pdflatex sets in every font encoding.
const LETTERS: &str =
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿĆćČčĚěĞğİıŁłŃńŐőŒœŘřŚśŞşŠšŰűŹźŻżŽž";

impl Document {
    /// The tables in booktabs style, each under its section's name and over its notes. The text compiles with pdflatex,
    /// alone or as an `\input`. A character that pdflatex lacks is written as its code point.
    pub fn latex(&self) -> String {
        let (mut latex, mut section) = (String::from(OPENING), "");
        let mut follows_table = false;
        for block in &self.blocks {
            match block {
                Block::Paragraph(text) if follows_table => latex += &note(text),
                Block::List(items) if follows_table => {
                    latex.extend(items.iter().map(|item| note(item)))
                }
                Block::Title(text) | Block::Heading(text) => section = text,
                Block::Table(grid) => latex += &tables(section, grid),
                Block::LongTable(caption, grid) => {
                    latex += &tables(&format!("{section}: {caption}"), grid)
                }
                _ => {}
            }
            follows_table = match block {
                Block::Paragraph(_) | Block::List(_) => follows_table,
                other => matches!(other, Block::Table(_)),
            };
        }
        latex + "\n\\bkgend\n"
    }
}

fn note(text: &str) -> String {
    format!("{{\\footnotesize\\noindent {}\\par}}\n", escaped(text))
}

fn tables(caption: &str, grid: &Grid) -> String {
    let side = |column: usize| if column < grid.first_figure { 'l' } else { 'r' };
    let sides: String = (0..grid.header.len()).map(side).collect();
    let header = line(grid.header.iter().enumerate().map(|(column, name)| {
        let options = textwrap::Options::new(HEADER_WIDTH).break_words(false);
        let lines = textwrap::wrap(
            name,
            options.word_splitter(textwrap::WordSplitter::NoHyphenation),
        );
        match &lines.iter().map(|line| escaped(line)).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            lines => format!(
                r"\begin{{tabular}}[b]{{@{{}}{}@{{}}}}{}\end{{tabular}}",
                side(column),
                lines.join(r"\\")
            ),
        }
    }));
    let table = |rows: &[Vec<String>]| {
        let rows: String = rows
            .iter()
            .map(|row| line(row.iter().map(|cell| escaped(cell))))
            .collect();
        format!(
            "\n\\begin{{center}}\\small\n\\textbf{{{}}}\\par\\nopagebreak\\smallskip\n\\bkgfit{{%\n\\begin{{tabular}}{{{sides}}}\n\\toprule\n{header}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}}}\n\\end{{center}}\n",
            escaped(caption)
        )
    };
    grid.rows.chunks(MAX_ROWS).map(table).collect()
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

/// `text` as LaTeX that sets just those characters.
fn escaped(text: &str) -> String {
    let (mut latex, mut previous) = (String::new(), ' ');
    for character in text.chars() {
        latex += &match character {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => format!(r"\{character}"),
            '\\' => r"\textbackslash{}".into(),
            '^' => r"\textasciicircum{}".into(),
            '~' => r"\textasciitilde{}".into(),
            '<' => r"\textless{}".into(),
            '>' => r"\textgreater{}".into(),
            '|' => r"\textbar{}".into(),
            '"' => r"\texttt{\char34}".into(),
            '`' => r"\textasciigrave{}".into(),
            '′' => "$'$".into(),
            // After a line break or a rule, these would be read as its options.
            '[' | '*' => format!("{{{character}}}"),
            // A pair would be a ligature.
            '-' | '\'' | ',' if previous == character => format!("{{}}{character}"),
            ' '..='~' => character.into(),
            _ if LETTERS.contains(character) => character.into(),
            _ => format!("{{[}}U+{:04X}]", u32::from(character)),
        };
        previous = character;
    }
    latex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_comments_and_separators_stay_text() {
        assert_eq!(
            escaped(r"\input{a_b} & 5%"),
            r"\textbackslash{}input\{a\_b\} \& 5\%"
        );
        assert_eq!(escaped("[é--中\n"), "{[}é-{}-{[}U+4E2D]{[}U+000A]");
    }
}

//! Corpora from folders and tables.

mod bit_table;
mod feature_table;
mod folder;
mod labels;
mod pen_table;

use std::path::Path;

use bkg_features::Table;

use crate::error::fault;
use crate::{Corpus, CorpusError, Samples};

impl Corpus {
    /// Reads an SVC2004 folder, a folder tree, or a table, leaving out the columns in `ignore`.
    ///
    /// It counts as simulated if its own name, its folder's or every subject's has "simulated"
    /// in it.
    ///
    /// # Errors
    ///
    /// If a file is malformed or there are under two subjects. The error names the file and line.
    pub fn read(path: impl AsRef<Path>, ignore: &[String]) -> Result<Self, CorpusError> {
        let path = path.as_ref();
        let mut corpus = if path.is_dir() {
            if !ignore.is_empty() {
                return Err(fault(path, "only a table has columns to ignore").into());
            }
            folder::read(path)?
        } else {
            let table = Table::open(path, &["subject"])?;
            if let Some(unknown) = ignore.iter().find(|name| table.column(name).is_none()) {
                let cause = format!("there is no column {unknown:?} to ignore");
                return Err(table.header_error(cause).into());
            }
            let ignored: Vec<usize> = ignore
                .iter()
                .filter_map(|name| table.column(name))
                .collect();
            let has = |name| table.column(name).is_some_and(|c| !ignored.contains(&c));
            if has("template") && has("kind") {
                return Err(CorpusError::KeyTable(
                    table.header_error("this is a table of key elements"),
                ));
            } else if has("stroke") && (has("x") || has("y")) {
                pen_table::read(table, &ignored)?
            } else if has("code") {
                bit_table::read(table, &ignored)?
            } else {
                feature_table::read(table, &ignored)?
            }
        };
        let ids = corpus.semantics.values().flat_map(Samples::counts);
        if is_called_simulated(path, ids.map(|(id, ..)| id)) {
            corpus.mark_simulated();
        }
        Ok(corpus)
    }
}

/// Whether the name of `path`, of its folder or of every subject has "simulated" in it.
pub fn is_called_simulated<'a>(path: &Path, mut ids: impl Iterator<Item = &'a str>) -> bool {
    let says_so = |name: &str| name.to_lowercase().contains("simulated");
    let absolute = std::path::absolute(path).unwrap_or_default();
    absolute
        .iter()
        .rev()
        .take(2)
        .any(|name| says_so(&name.to_string_lossy()))
        || ids.all(says_so)
}

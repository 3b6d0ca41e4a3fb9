//! A table from a file of text or of JSON.

use std::path::Path;

use crate::text::{Limit, decoded};
use crate::{Layout, ReadError, Table, is_json_file, json};

impl Layout {
    /// Like [`Table::open`]. A name in `required_any` that is a [`Role`](crate::Role)'s stands for its other
    /// names too.
    ///
    /// # Errors
    ///
    /// Those of [`Table::open`], and if this layout names a column that the table lacks.
    pub fn open_table(
        &self,
        path: impl AsRef<Path>,
        required_any: &[&str],
    ) -> Result<Table, ReadError> {
        let (file, size) = Limit::TABLE.open(path.as_ref())?;
        if is_json_file(path.as_ref()) {
            return json::store_table(path.as_ref(), decoded(file, Limit::TABLE), size, self);
        }
        Table::find_in(
            path.as_ref(),
            decoded(file, Limit::TABLE),
            required_any,
            self,
        )
    }
}

impl Table {
    /// Opens a table whose header has at least one of the names in `required_any`.
    ///
    /// With no names, the header is the row above the first row of numbers.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or is over a limit, no header is found, or two columns
    /// have one name.
    pub fn open(path: impl AsRef<Path>, required_any: &[&str]) -> Result<Self, ReadError> {
        Layout::default().open_table(path, required_any)
    }
}

//! One person's readings, from the files given for enrolment or key generation.

use std::path::Path;

use bkg_core::FeatureVector;
use bkg_features::{BitCount, Numbers, Sample, Takes};

use crate::{
    Arrays, BitColumns, BitSpelling, FeatureColumns, Layout, ReadError, Role, Row, Table,
    is_array_file, is_identifier,
};

const SECOND_SUBJECT: &str = "a sample file holds one person's readings";

impl Layout {
    /// One person's samples, as a profile `takes` them: handwriting, or the rows of a table or an array.
    /// A pen file is read by the rules that the profile was made with.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, holds several people, or does not suit the profile.
    pub fn read_for(
        &self,
        takes: &Takes,
        path: impl AsRef<Path>,
    ) -> Result<Vec<Sample>, ReadError> {
        let path = path.as_ref();
        match takes {
            Takes::Pen(features) => {
                let sample = self.read_sample_under(path, features.rules)?;
                let is_missing = |name: &&str| sample.channels().names().all(|own| own != *name);
                match features.channels.names().find(is_missing) {
                    Some(name) => Err(ReadError::new(
                        path,
                        None,
                        format!("the profile needs {name}, which this sample lacks"),
                    )),
                    None => Ok(vec![sample.into()]),
                }
            }
            Takes::Features(numbers) => self.feature_vectors(path, numbers),
            Takes::Bits(BitCount(len)) => self.bit_strings(path, *len),
            other => Err(ReadError::new(path, None, format!("no file gives {other}"))),
        }
    }

    fn feature_vectors(
        &self,
        path: &Path,
        Numbers { set: tag, len }: &Numbers,
    ) -> Result<Vec<Sample>, ReadError> {
        let error = |cause: &dyn std::fmt::Display| ReadError::new(path, None, cause);
        if is_array_file(path) {
            // An array names no columns, so its own are taken in the profile's order.
            let retagged = |sample| match sample {
                Sample::Features(row) => FeatureVector::new(tag, row.values().iter().copied())
                    .map(Sample::from)
                    .map_err(|cause| error(&cause)),
                _ => Err(error(&"the profile takes numbers, and these are bits")),
            };
            return self
                .own_arrays(path, BitSpelling::None, *len)?
                .into_iter()
                .map(retagged)
                .collect();
        }
        let names = FeatureColumns::names_in(tag).ok_or_else(|| {
            error(&format!(
                "the profile takes readings of {tag:?}, which only an .npy file can give"
            ))
        })?;
        let table = self.open_table(path, &names)?;
        let columns = names.iter().map(|name| table.require(name));
        let columns = FeatureColumns::new(&table, columns.collect::<Result<_, _>>()?)?;
        rows(table, columns.columns(), |row| columns.reading(row))
    }

    fn bit_strings(&self, path: &Path, len: usize) -> Result<Vec<Sample>, ReadError> {
        if is_array_file(path) {
            return self.own_arrays(path, BitSpelling::Binary, len);
        }
        // Columns of single bits have no known name.
        let table = self
            .open_table(path, &["code", "subject"])
            .or_else(|error| self.open_table(path, &[]).map_err(|_| error))?;
        let is_data = |&column: &usize| {
            let name = &table.headers()[column];
            let is_stated = self
                .stated_headers()
                .iter()
                .any(|(_, own)| table.column(own) == Some(column));
            !table.is_ignored(column)
                && !is_stated
                && !is_identifier(name)
                && !Role::Forged.is_surely(name)
        };
        let data: Vec<usize> = (0..table.headers().len()).filter(is_data).collect();
        let Some(columns) = BitColumns::find(&table, &data, Some(len))? else {
            return Err(table.header_error("found no bits: expected a column `code`, or a column of 0 and 1 for each bit; `Layout::columns = code=NAME` names another"));
        };
        rows(table, &[], |row| columns.reading(row, Some(len)))
    }

    /// One person's rows of `len` values each.
    fn own_arrays(
        &self,
        path: &Path,
        kind: BitSpelling,
        len: usize,
    ) -> Result<Vec<Sample>, ReadError> {
        let mut arrays = Arrays::open(
            path,
            &Self {
                bits: Some(kind),
                ..self.clone()
            },
        )?;
        let subjects = arrays.labels(Role::Subject)?.unwrap_or_default();
        if subjects.iter().any(|subject| *subject != subjects[0]) {
            return Err(ReadError::new(
                path,
                None,
                format!("there are several subjects; {SECOND_SUBJECT}"),
            ));
        }
        arrays.readings(Some(len))
    }
}

/// The rows of a table, in which the `features` are no labels whatever they are called.
fn rows<T: Into<Sample>>(
    mut table: Table,
    features: &[usize],
    read: impl Fn(&Row<'_>) -> Result<T, ReadError>,
) -> Result<Vec<Sample>, ReadError> {
    // `id` may number the rows.
    let names_subject =
        |column: &usize| !features.contains(column) && table.column("id") != Some(*column);
    let subject = table
        .all_playing(Role::Subject)
        .into_iter()
        .find(names_subject);
    let (mut owner, mut readings) = (None, Vec::new());
    while let Some(row) = table.next_row()? {
        if let Some(column) = subject
            && *owner.get_or_insert_with(|| row.text(column).to_owned()) != row.text(column)
        {
            return Err(row.error(
                column,
                format!("a second subject starts here; {SECOND_SUBJECT}"),
            ));
        }
        readings.push(read(&row)?.into());
    }
    match readings.is_empty() {
        true => Err(ReadError::new(table.path(), None, "the table has no rows")),
        false => Ok(readings),
    }
}

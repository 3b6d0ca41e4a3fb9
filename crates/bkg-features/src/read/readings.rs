//! One person's readings, from the files given for enrolment or key generation.

use std::path::Path;

use bkg_core::{BitString, FeatureVector, GridProfile, SampleProfile};

use super::{BitColumns, FeatureColumns, ReadError, Row, Table, read_sample};
use crate::FeatureSet;

/// The readings in one file, as `profile` takes them: a pen sample, or for a profile fitted on a
/// feature table, the rows of a table with the same columns.
///
/// # Errors
///
/// If the file cannot be read, holds several people, or does not suit the profile.
pub fn read_feature_vectors(
    path: &Path,
    profile: &GridProfile,
) -> Result<Vec<FeatureVector>, ReadError> {
    let tag = &profile.parameters().set;
    if let Some(names) = FeatureColumns::names_in(tag) {
        let table = Table::open(path, &names)?;
        let columns = names
            .iter()
            .map(|name| table.require(name))
            .collect::<Result<_, _>>()?;
        let columns = FeatureColumns::new(&table, columns)?;
        return rows(table, |row| columns.reading(row));
    }
    let unknown = || {
        ReadError::new(
            path,
            None,
            format!("the profile takes readings of {tag:?}, which no file gives"),
        )
    };
    let (set, channels) = FeatureSet::of_tag(tag).ok_or_else(unknown)?;
    // A device may have more channels than the population had.
    let sample = read_sample(path)?.with_channels(channels);
    let reading = set
        .reading(&sample)
        .map_err(|cause| ReadError::new(path, None, cause))?;
    reading
        .values_of(tag, profile.parameters().standards.len())
        .map_err(|cause| ReadError::new(path, None, cause))?;
    Ok(vec![reading])
}

/// The rows of a table with `code` and perhaps `mask`, of the length that `profile` takes.
///
/// # Errors
///
/// If the file cannot be read, holds several people, or does not suit the profile.
pub fn read_bit_strings(path: &Path, profile: &SampleProfile) -> Result<Vec<BitString>, ReadError> {
    let table = Table::open(path, &["code"])?;
    let (columns, code) = (BitColumns::find(&table)?, table.require("code")?);
    rows(table, |row| {
        let reading = columns.reading(row)?;
        reading
            .bytes_of(profile.parameters().bits as usize)
            .map_err(|cause| row.error(code, cause))?;
        Ok(reading)
    })
}

fn rows<T>(
    mut table: Table,
    read: impl Fn(&Row<'_>) -> Result<T, ReadError>,
) -> Result<Vec<T>, ReadError> {
    let (subject, mut owner, mut readings) = (table.column("subject"), None, Vec::new());
    while let Some(row) = table.next_row()? {
        if let Some(column) = subject
            && *owner.get_or_insert_with(|| row.text(column).to_owned()) != row.text(column)
        {
            return Err(row.error(
                column,
                "a second subject starts here; a sample file holds one person's readings",
            ));
        }
        readings.push(read(&row)?);
    }
    match readings.is_empty() {
        true => Err(ReadError::new(table.path(), None, "the table has no rows")),
        false => Ok(readings),
    }
}

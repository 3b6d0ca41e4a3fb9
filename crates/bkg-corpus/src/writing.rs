use std::fs::{self, File};
use std::io;
use std::path::Path;

use bkg_core::{BitString, Subject};
use bkg_features::PenSample;
use bkg_io::write_csv;

use crate::{Corpus, Samples};

impl Corpus {
    /// Checks that [`write`](Self::write) would find nothing at `path`.
    ///
    /// # Errors
    ///
    /// If there is a file, or a folder that is not empty.
    pub fn check_free(path: &Path) -> io::Result<()> {
        let is_empty_folder = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.exists() && !is_empty_folder {
            let cause = "it exists already; name a new path or an empty folder";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        Ok(())
    }

    /// Writes a simulated corpus so that [`read`](Self::read) gives it back: pen samples as a
    /// folder of `SUBJECT/SEMANTIC/SAMPLE.csv`, and bits as one table, with tabs unless it is named
    /// `.csv`. Nothing is overwritten.
    ///
    /// # Errors
    ///
    /// If the path is taken or cannot be written, or a name would not be safe as a folder or a cell.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        Self::check_free(path)?;
        for (semantic, samples) in &self.semantics {
            match samples {
                Samples::Pen(subjects) => subjects.iter().try_for_each(|subject| {
                    let folder = path
                        .join(plain_name(&subject.id)?)
                        .join(plain_name(semantic)?);
                    write_samples(&folder, &subject.genuine)?;
                    write_samples(&folder.join("forgeries"), &subject.forgeries)
                })?,
                Samples::Bits(subjects) => write_bits(subjects, path)?,
                _ => return Err(io::Error::other("only handwriting and bits can be written")),
            }
        }
        Ok(())
    }
}

fn write_samples(folder: &Path, samples: &[PenSample]) -> io::Result<()> {
    samples.iter().zip(1..).try_for_each(|(sample, number)| {
        fs::create_dir_all(folder)?;
        write_csv(
            sample,
            File::create_new(folder.join(format!("{number}.csv")))?,
        )
    })
}

/// A name from a table could be `..`, or hold a slash, and so lead out of the folder.
fn plain_name(name: &str) -> io::Result<&str> {
    match Path::new(name).file_name().is_some_and(|last| last == name) {
        true => Ok(name),
        false => Err(io::Error::other(format!("{name:?} cannot name a folder"))),
    }
}

fn write_bits(subjects: &[Subject<BitString>], path: &Path) -> io::Result<()> {
    // A spreadsheet would run such a name as a formula.
    if let Some(subject) = subjects
        .iter()
        .find(|s| s.id.trim_start().starts_with(['=', '+', '-', '@']))
    {
        return Err(io::Error::other(format!(
            "{:?} cannot name a subject in a table",
            subject.id
        )));
    }
    let is_csv = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
    let mut table = csv::WriterBuilder::new()
        .delimiter(if is_csv { b',' } else { b'\t' })
        .from_writer(File::create_new(path)?);
    table.write_record(["subject", "sample", "code", "mask"])?;
    for subject in subjects {
        for (reading, number) in subject.genuine.iter().zip(1..) {
            let hex = |bytes| hex::encode(bytes)[..reading.bit_len().div_ceil(4)].to_owned();
            let mask = reading.mask().map(hex).unwrap_or_default();
            table.write_record([
                &subject.id,
                &format!("{number}"),
                &hex(reading.bytes()),
                &mask,
            ])?;
        }
    }
    table.flush()
}

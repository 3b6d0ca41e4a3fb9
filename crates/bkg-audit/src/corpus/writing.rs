use std::fs::{self, File};
use std::io;
use std::path::Path;

use bkg_features::{PenSample, write_csv};

use super::{Corpus, Samples, bit_table};

impl Corpus {
    /// Writes a simulated corpus so that [`read`](Self::read) gives it back: pen samples as a
    /// folder of `SUBJECT/SEMANTIC/SAMPLE.csv`, and bits as one table, with tabs unless it is named
    /// `.csv`. Nothing is overwritten.
    pub fn write(&self, path: &Path) -> io::Result<()> {
        let is_empty_folder = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
        if path.exists() && !is_empty_folder {
            let cause = "it exists already; name a new path or an empty folder";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        for (semantic, samples) in &self.semantics {
            match samples {
                Samples::Pen(subjects) => subjects.iter().try_for_each(|subject| {
                    let folder = path
                        .join(plain_name(&subject.id)?)
                        .join(plain_name(semantic)?);
                    write_samples(&folder, &subject.genuine)?;
                    write_samples(&folder.join("forgeries"), &subject.forgeries)
                })?,
                Samples::Bits(subjects) => bit_table::write(subjects, path)?,
                Samples::Features(_) => {
                    return Err(io::Error::other("a feature table cannot be written"));
                }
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

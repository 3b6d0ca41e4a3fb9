use std::io;
use std::path::PathBuf;

use bkg_features::{FeatureSet, read_sample};
use bkg_report::CsvWriter;

/// Print the features of pen samples as CSV, a row per file
///
/// A feature of a channel that the file lacks is an empty cell.
#[derive(clap::Args)]
pub(crate) struct Features {
    /// Pen samples: column files (SVC2004, .svc), CSV, InkML or signature_pad JSON
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The feature set
    #[arg(long, value_name = "NAME", default_value = "vielhauer69", value_parser = super::feature_set())]
    set: FeatureSet,
}

impl Features {
    pub(super) fn run(self) -> anyhow::Result<()> {
        // Every file is read first, so that a bad one leaves no partial table behind.
        let (mut rows, mut untimed) = (Vec::new(), 0);
        for file in &self.files {
            let sample = read_sample(file)?;
            untimed += usize::from(sample.has_nominal_time());
            rows.push(self.set.values(&sample));
        }
        if untimed > 0 {
            crate::tell(format_args!(
                "No time in {untimed} of the files: points there are taken as 10 ms apart."
            ));
        }
        let names = self.set.features().iter().map(|feature| feature.name);
        let mut csv = CsvWriter::new(io::stdout().lock(), ["file"].into_iter().chain(names))?;
        for (file, values) in self.files.iter().zip(rows) {
            csv.row(&[&file.to_string_lossy()], values)?;
        }
        Ok(csv.finish()?)
    }
}

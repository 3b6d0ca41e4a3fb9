//! What the fuzz targets share.

use std::io::Write;

use bkg_features::{FeatureSet, parse_sample};
use tempfile::NamedTempFile;

/// A file called `name` is refused, or gives a sample with finite features in every set.
pub fn pen_file(name: &str, bytes: &[u8]) {
    if let Ok(sample) = parse_sample(name, bytes) {
        for set in FeatureSet::ALL {
            assert!(
                set.values(&sample)
                    .into_iter()
                    .flatten()
                    .all(f64::is_finite)
            );
        }
    }
}

/// `bytes` in a file, for the readers that take a path.
pub fn file(bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for the input");
    file
}

/// `bytes` with a right checksum at the end, so that mutations reach the decoders.
pub fn mended(bytes: &[u8]) -> Vec<u8> {
    let body = &bytes[..bytes.len().saturating_sub(16)];
    [body, &blake3::hash(body).as_bytes()[..16]].concat()
}

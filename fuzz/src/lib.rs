//! What the fuzz targets share.

use std::io::Write;

use bkg_features::{FeatureSet, PenFeatures};
use bkg_io::Layout;
use tempfile::NamedTempFile;

/// A file called `name` is refused, or gives a sample with finite features in every set.
pub fn pen_file(name: &str, bytes: &[u8]) {
    let mut layouts = layouts(["x,y,pressure,_", "t=a,down=b"]);
    layouts[1].rate = Some(200.0);
    layouts[2].pointer = Some("first".into());
    for sample in layouts
        .iter()
        .flat_map(|layout| layout.parse_sample(name, bytes))
    {
        for tag in ["motion.v1", "motion.v2"] {
            PenFeatures::of_tag(tag).expect("a tag").as_read(&sample);
        }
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

/// The layout that states nothing, and two that state these `columns`.
pub fn layouts(columns: [&str; 2]) -> [Layout; 3] {
    let [first, second] = columns.map(|text| Layout {
        columns: text.parse().expect("valid columns"),
        ..Layout::default()
    });
    [Layout::default(), first, second]
}

/// `bytes` in a file, for the readers that take a path.
pub fn file(bytes: &[u8]) -> NamedTempFile {
    file_ending("", bytes)
}

/// The same, under a name that ends with `suffix`.
pub fn file_ending(suffix: &str, bytes: &[u8]) -> NamedTempFile {
    let mut file = NamedTempFile::with_suffix(suffix).expect("a temporary file");
    file.write_all(bytes).expect("room for the input");
    file
}

/// `bytes` with a right checksum at the end, so that mutations reach the decoders.
pub fn mended(bytes: &[u8]) -> Vec<u8> {
    let body = &bytes[..bytes.len().saturating_sub(16)];
    [body, &blake3::hash(body).as_bytes()[..16]].concat()
}

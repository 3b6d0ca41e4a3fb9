//! Pen files and tables.
#![cfg(test)]

mod arrays;
mod inkml;
mod layouts;
mod limits;
mod pen_files;
mod scores;
mod tables;

use std::path::Path;

use bkg_features::PenSample;
use bkg_io::{Layout, ReadError, parse_sample};

fn sample(name: &str, text: &str) -> PenSample {
    parse_sample(name, text.as_bytes()).unwrap()
}

fn refusal(name: &str, text: &str) -> String {
    parse_sample(name, text.as_bytes()).unwrap_err().to_string()
}

fn columns(text: &str) -> Layout {
    Layout {
        columns: text.parse().unwrap(),
        ..Layout::default()
    }
}

/// What `read` makes of a file called `name`, or its message.
fn from_file<T>(
    name: &str,
    bytes: impl AsRef<[u8]>,
    read: impl FnOnce(&Path) -> Result<T, ReadError>,
) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name)).map_err(|error| error.to_string())
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(to_bytes)
        .collect()
}

#[track_caller]
fn assert_has(message: &str, part: &str) {
    assert!(message.contains(part), "`{message}` lacks `{part}`");
}

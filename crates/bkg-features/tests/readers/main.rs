//! Pen files and tables.
#![cfg(test)]
#![cfg(feature = "readers")]

mod inkml;
mod limits;
mod pen_files;
mod tables;

use bkg_features::{PenSample, parse_sample};

fn sample(name: &str, text: &str) -> PenSample {
    parse_sample(name, text.as_bytes()).unwrap()
}

fn refusal(name: &str, text: &str) -> String {
    parse_sample(name, text.as_bytes()).unwrap_err().to_string()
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

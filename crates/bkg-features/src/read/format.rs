//! Telling the pen formats apart.

use std::ffi::OsStr;
use std::io::Read;
use std::path::Path;

use zeroize::Zeroizing;

use super::text::{Limit, NOT_UNICODE, Text, first_lines};
use super::{ReadError, column_file, inkml, pen_table, signature_pad};
use crate::PenSample;

const EXTENSIONS: [&str; 8] = ["csv", "tsv", "txt", "svc", "inkml", "ink", "xml", "json"];
/// Names of files that accompany a corpus.
const NOTES: [&str; 11] = [
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "notes",
    "changelog",
    "citation",
    "authors",
    "manifest",
    "metadata",
];

/// Reads a pen file, whose format is told from its contents and, failing that, its extension.
///
/// # Errors
///
/// If the file cannot be read, is over a limit or is not a valid sample.
pub fn read_sample(path: impl AsRef<Path>) -> Result<PenSample, ReadError> {
    let path = path.as_ref();
    let (file, size) = Limit::SAMPLE.open(path)?;
    parse(path, file, size)
}

/// Like [`read_sample`], for a file in memory.
///
/// # Errors
///
/// If the bytes are over a limit or are not a valid sample.
pub fn parse_sample(name: &str, bytes: &[u8]) -> Result<PenSample, ReadError> {
    let size = bytes.len() as u64;
    Limit::SAMPLE
        .check(size)
        .map_err(|cause| ReadError::new(name, None, cause))?;
    parse(Path::new(name), bytes, size)
}

/// Whether a file's name is that of a sample, and not of a README, a licence or a hidden file.
pub fn is_sample_file(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    let stem = lower_case(path.file_stem());
    let first_word = stem
        .split(|c: char| !c.is_alphanumeric())
        .next()
        .unwrap_or_default();
    EXTENSIONS.contains(&lower_case(path.extension()).as_str())
        && !stem.starts_with(['.', '~'])
        && !NOTES.contains(&first_word)
}

fn parse(path: &Path, source: impl Read, size: u64) -> Result<PenSample, ReadError> {
    let error = |cause: &dyn std::fmt::Display| ReadError::new(path, None, cause);
    // Room for the final line end, so that the buffer is not outgrown and left unwiped.
    let mut text = Zeroizing::new(Vec::with_capacity(size as usize + 64));
    Text::new(source, Limit::SAMPLE)
        .read_to_end(&mut text)
        .map_err(|cause| error(&cause))?;
    let extension = lower_case(path.extension());
    match (text.trim_ascii_start(), extension.as_str()) {
        ([], _) => Err(error(&"the file is empty")),
        ([0, ..] | [_, 0, ..], _) => Err(error(&NOT_UNICODE)),
        // A title may start with a bracket too.
        (_, "csv" | "tsv") if is_table(&text).unwrap_or(true) => pen_table::parse(path, &text),
        ([b'<', ..], _) => inkml::parse(path, &text),
        ([b'[' | b'{', ..], _) | (_, "json") => signature_pad::parse(path, &text),
        (_, "inkml" | "xml") => inkml::parse(path, &text),
        _ if is_table(&text).unwrap_or(false) => pen_table::parse(path, &text),
        _ => column_file::parse(path, &mut text),
    }
}

/// What the header says, if there is one: a table numbers its strokes, and a column file has a pen status.
fn is_table(text: &[u8]) -> Option<bool> {
    let verdict = |line: &[u8]| {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
        let has = |name: &str| words.clone().any(|word| word == name);
        let has_status = || {
            words
                .clone()
                .any(|word| column_file::column_named(word) == Some(3))
        };
        (has("x") && has("y")).then(|| has("stroke") || !has_status())
    };
    first_lines(text).filter_map(verdict).last()
}

fn lower_case(part: Option<&OsStr>) -> String {
    part.unwrap_or_default().to_string_lossy().to_lowercase()
}

//! What the name of a file or a row says: whose sample each is, and whether it is a forgery.

use std::path::{Path, PathBuf};

use bkg_core::Subject;
use bkg_io::{Layout, ReadError};
use glob::Pattern;

use crate::error::fault;

/// In SVC2004, later samples than this are forgeries.
pub(super) const SVC_GENUINE_SAMPLES: u32 = 20;

/// A layout's patterns. One with a `/` is matched against the path within the corpus, and any other
/// against the file's name.
pub(super) struct Patterns<'a> {
    root: &'a Path,
    /// `None` inside for `Layout::forgeries = none`.
    forgeries: Option<Option<Pattern>>,
    /// What comes before the subject, the subject, and what comes after.
    subjects: Option<[Pattern; 3]>,
}

impl<'a> Patterns<'a> {
    pub(super) fn new(root: &'a Path, layout: &Layout) -> Result<Self, ReadError> {
        let pattern = |option: &str, text: &str| {
            Pattern::new(text).map_err(|cause| fault(root, format!("{option}: {}", cause.msg)))
        };
        let subjects = layout.subjects.as_deref().map(|text| {
            let parts = text
                .split_once('(')
                .and_then(|(before, rest)| Some((before, rest.split_once(')')?)));
            let (before, (subject, after)) = parts.ok_or_else(|| {
                fault(
                    root,
                    "`Layout::subjects` needs brackets round the subject, as in '(*)_*'",
                )
            })?;
            let part = |text| pattern("`Layout::subjects`", text);
            Ok([part(before)?, part(subject)?, part(after)?])
        });
        let forgeries = layout.forgeries.as_deref().map(|text| {
            (text != "none")
                .then(|| pattern("`Layout::forgeries`", text))
                .transpose()
        });
        Ok(Self {
            root,
            forgeries: forgeries.transpose()?,
            subjects: subjects.transpose()?,
        })
    }

    pub(super) fn name_subjects(&self) -> bool {
        self.subjects.is_some()
    }

    /// The earliest and then the shortest part of the name that fits.
    pub(super) fn subject(&self, file: &Path) -> Option<String> {
        self.subject_of(&self.relative(file))
    }

    /// The same for a row's `label`, which may be a path of any system, or a line with one among other cells.
    pub(super) fn subject_in(&self, label: &str) -> Option<String> {
        let label = label.replace('\\', "/");
        let cells = label
            .split([',', ';', '\t', ' '])
            .map(|cell| cell.trim_matches('"'));
        // A path may start anywhere, so a pattern of folders is tried on its last ones first.
        let depth = self
            .subjects
            .iter()
            .flatten()
            .map(|part| part.as_str().matches('/').count())
            .sum();
        let has_folder = self
            .subjects
            .as_ref()
            .is_some_and(|parts| parts[0].as_str().contains('/'));
        let end = label
            .rmatch_indices('/')
            .nth(depth)
            .filter(|_| has_folder)
            .map(|(place, _)| &label[place + 1..]);
        end.into_iter()
            .chain([&*label])
            .chain(cells)
            .find_map(|path| self.subject_of(path))
    }

    fn subject_of(&self, path: &str) -> Option<String> {
        let parts @ [before, subject, after] = self.subjects.as_ref()?;
        let text = text_for(parts, path);
        // The search is cubic, and no file's name is longer.
        if text.len() > 1024 {
            return None;
        }
        let cuts = || text.char_indices().map(|(cut, _)| cut).chain([text.len()]);
        let mut starts = cuts().filter(|&start| before.matches(&text[..start]));
        starts.find_map(|start| {
            let fits = |&end: &usize| {
                end > start && subject.matches(&text[start..end]) && after.matches(&text[end..])
            };
            cuts().find(fits).map(|end| text[start..end].to_owned())
        })
    }

    /// What the pattern says of a file, if one was stated.
    pub(super) fn is_forgery(&self, file: &Path) -> Option<bool> {
        let matches = |pattern: &Pattern| {
            pattern.matches(text_for(
                std::slice::from_ref(pattern),
                &self.relative(file),
            ))
        };
        Some(self.forgeries.as_ref()?.as_ref().is_some_and(matches))
    }

    /// Refuses a pattern that took nothing, and a name that looks like a forgery's where none was stated.
    pub(super) fn check<'f>(
        &self,
        subjects: impl Iterator<Item = &'f Subject<PathBuf>> + Clone,
    ) -> Result<(), ReadError> {
        if let Some(stated) = &self.forgeries {
            let mut forgeries = subjects.flat_map(|subject| &subject.forgeries);
            return match stated.is_none()
                || forgeries.any(|file| self.is_forgery(file) == Some(true))
            {
                true => Ok(()),
                false => Err(fault(
                    self.root,
                    "`Layout::forgeries` matches no sample's name; it must fit the whole name, as '*_FOR_*' does",
                )),
            };
        }
        let doubtful = subjects
            .filter_map(|subject| self.doubtful(&subject.genuine))
            .next();
        doubtful.map_or(Ok(()), |file| Err(fault(file,
            "this may be a forgery among genuine samples; say which files are with `Layout::forgeries = GLOB`, as in \
             `Layout::forgeries = *_FOR_*`, or pass `Layout::forgeries = none`. If a file's name holds its subject, add `Layout::subjects = (*)_*`",
        )))
    }

    /// A file of one subject's that has a forger's word in its path, or a shorter mark that their
    /// other files lack, or that SVC2004's numbering would make a forgery.
    fn doubtful<'f>(&self, files: &'f [PathBuf]) -> Option<&'f Path> {
        let with = |is_mark: &dyn Fn(&str) -> bool| {
            let has = |file: &&PathBuf| {
                let text = self.relative(&file.with_extension("")).to_lowercase();
                text.split(|c: char| !c.is_alphabetic()).any(is_mark)
            };
            files.iter().filter(has).collect::<Vec<_>>()
        };
        let some_with = |mark: &str, least: usize| {
            Some(with(&|word| word == mark)).filter(|own| (least..files.len()).contains(&own.len()))
        };
        let marked = some_with("for", 1)
            .or_else(|| some_with("f", 2))
            .or_else(|| some_with("g", 2).and(some_with("s", 1)));
        let within = |word: &str| {
            is_forgers_word(word) || ["forged", "forger"].iter().any(|part| word.contains(part))
        };
        let late = files
            .iter()
            .find(|file| svc_numbers(file).is_some_and(|(_, sample)| sample > SVC_GENUINE_SAMPLES));
        marked
            .unwrap_or_else(|| with(&within))
            .first()
            .copied()
            .or(late)
            .map(PathBuf::as_path)
    }

    pub(super) fn relative(&self, path: &Path) -> String {
        let parts = path.strip_prefix(self.root).unwrap_or(path).iter();
        parts
            .map(|part| name(Path::new(part)))
            .collect::<Vec<_>>()
            .join("/")
    }
}

fn text_for<'t>(patterns: &[Pattern], path: &'t str) -> &'t str {
    match patterns
        .iter()
        .any(|pattern| pattern.as_str().contains('/'))
    {
        true => path,
        false => path.rsplit('/').next().unwrap_or(path),
    }
}

/// A pattern that takes the subject from a `label` like this one: its folder, or its first part.
pub(super) fn likely_pattern(label: &str) -> String {
    match label.matches(['/', '\\']).count() {
        0 => format!(
            "(*){}*",
            label.chars().find(|c| "-_ .".contains(*c)).unwrap_or('_')
        ),
        1 => "(*)/*".into(),
        _ => "*/(*)/*".into(),
    }
}

/// Whether a word, in lower case, can only mean forgeries.
pub(super) fn is_forgers_word(word: &str) -> bool {
    "forg forged forgery forgeries fake fakes skilled impostor impostors imposter"
        .split(' ')
        .any(|own| own == word)
}

/// A path's last part. Bytes that are not UTF-8 stay apart, as they do in tables.
pub(super) fn name(path: &Path) -> String {
    bkg_io::label(path.file_name().unwrap_or_default().as_encoded_bytes())
}

/// The writer and the sample in a name like `U1S1.TXT` or `USER1_1.txt`.
pub(super) fn svc_numbers(file: &Path) -> Option<(u32, u32)> {
    let stem = file.file_stem()?.to_str()?.to_ascii_lowercase();
    let (writer, sample) = match stem.strip_prefix("user") {
        Some(numbers) => numbers.split_once('_')?,
        None => stem.strip_prefix('u')?.split_once('s')?,
    };
    Some((writer.parse().ok()?, sample.parse().ok()?))
}

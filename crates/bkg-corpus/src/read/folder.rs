//! SVC2004 folders, and trees of `SUBJECT/[SEMANTIC/]SAMPLE`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bkg_core::Subject;
use bkg_features::{Channels, ReadError, is_sample_file, natural, read_sample};
use rayon::prelude::*;

use crate::CorpusError;
use crate::corpus::{Semantics, UNNAMED};
use crate::error::fault;
use crate::error::in_order;
use crate::{Corpus, LeftOut};

/// In SVC2004, later samples than this are forgeries.
const SVC_GENUINE_SAMPLES: u32 = 20;

pub(super) fn read(root: &Path) -> Result<Corpus, CorpusError> {
    let mut walk = Walk {
        root,
        files: Semantics::new(),
        left_out: Vec::new(),
    };
    let top = walk.list(root)?;
    if top.files.iter().any(|file| svc_numbers(file).is_some()) {
        walk.svc(top)?;
    } else {
        for subject in &top.folders {
            walk.subject(subject)?;
        }
        if walk.files.is_empty() {
            return Err(no_samples(root, &top).into());
        }
        walk.leave_out(top.files, "not in a subject's folder");
    }
    let mut semantics = Semantics::new();
    for (name, subjects) in walk.files {
        let subjects = subjects.par_iter();
        let subjects = subjects.map(|files| Ok(files.try_map(|file| read_sample(file))?));
        semantics.insert(name, in_order(subjects)?);
    }
    Ok(Corpus::of_pen_samples(
        root,
        semantics,
        Channels::ALL,
        walk.left_out,
    )?)
}

struct Walk<'a> {
    root: &'a Path,
    files: Semantics<PathBuf>,
    left_out: Vec<LeftOut>,
}

/// A folder's sample files and subfolders, in natural order.
#[derive(Default)]
struct Listing {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Walk<'_> {
    fn svc(&mut self, top: Listing) -> Result<(), ReadError> {
        self.leave_out(top.folders, "a folder among SVC2004 files");
        let mut writers: BTreeMap<u32, BTreeMap<u32, PathBuf>> = BTreeMap::new();
        for file in top.files {
            let Some((writer, sample)) = svc_numbers(&file) else {
                self.leave_out([file], "not named like U1S1.TXT or USER1_1.txt");
                continue;
            };
            if let Some(twin) = writers
                .entry(writer)
                .or_default()
                .insert(sample, file.clone())
            {
                let cause = format!("{} is sample {sample} of writer {writer} too", name(&twin));
                return Err(fault(file, cause));
            }
        }
        let subjects = writers.into_iter().map(|(writer, mut genuine)| {
            let forgeries = genuine.split_off(&(SVC_GENUINE_SAMPLES + 1));
            Subject {
                id: format!("U{writer}"),
                genuine: genuine.into_values().collect(),
                forgeries: forgeries.into_values().collect(),
            }
        });
        self.files.insert(UNNAMED.into(), subjects.collect());
        Ok(())
    }

    fn subject(&mut self, folder: &Path) -> Result<(), ReadError> {
        let id = name(folder);
        let semantics = self.samples(&id, UNNAMED, folder)?;
        for semantic in &semantics {
            let deeper = self.samples(&id, &name(semantic), semantic)?;
            self.leave_out(deeper, "deeper than SUBJECT/SEMANTIC/SAMPLE");
        }
        let has_samples = |all: &Vec<Subject<_>>| all.last().is_some_and(|last| last.id == id);
        if !self.files.values().any(has_samples) {
            self.leave_out([folder.into()], "a folder with no samples");
        }
        Ok(())
    }

    /// Takes the samples and forgeries in `folder`, and returns its other subfolders.
    fn samples(
        &mut self,
        id: &str,
        semantic: &str,
        folder: &Path,
    ) -> Result<Vec<PathBuf>, ReadError> {
        let Listing { files, mut folders } = self.list(folder)?;
        let mut subject = Subject::new(id, files);
        for forgeries in folders.extract_if(.., |f| name(f).eq_ignore_ascii_case("forgeries")) {
            let listing = self.list(&forgeries)?;
            subject.forgeries.extend(listing.files);
            self.leave_out(listing.folders, "a folder among forgeries");
        }
        if !subject.genuine.is_empty() || !subject.forgeries.is_empty() {
            self.files.entry(semantic.into()).or_default().push(subject);
        }
        Ok(folders)
    }

    fn list(&mut self, folder: &Path) -> Result<Listing, ReadError> {
        let paths = std::fs::read_dir(folder).and_then(|entries| {
            entries
                .map(|entry| Ok(entry?.path()))
                .collect::<Result<Vec<_>, _>>()
        });
        let mut paths = paths.map_err(|cause| fault(folder, cause))?;
        paths.sort_by(|a, b| natural(&name(a), &name(b)));
        let mut listing = Listing::default();
        for path in paths {
            if name(&path).starts_with('.') || name(&path) == "__MACOSX" {
                self.leave_out([path], "hidden");
            } else if path.is_dir() {
                listing.folders.push(path);
            } else if is_sample_file(&path) {
                listing.files.push(path);
            } else {
                self.leave_out([path], "not a pen sample");
            }
        }
        Ok(listing)
    }

    fn leave_out(&mut self, paths: impl IntoIterator<Item = PathBuf>, reason: &str) {
        for path in paths {
            let relative = path.strip_prefix(self.root).unwrap_or(&path);
            self.left_out
                .push(LeftOut::new(relative.display().to_string(), reason));
        }
    }
}

/// The writer and the sample in a name like `U1S1.TXT` or `USER1_1.txt`.
fn svc_numbers(file: &Path) -> Option<(u32, u32)> {
    let stem = file.file_stem()?.to_str()?.to_ascii_lowercase();
    let (writer, sample) = match stem.strip_prefix("user") {
        Some(numbers) => numbers.split_once('_')?,
        None => stem.strip_prefix('u')?.split_once('s')?,
    };
    Some((writer.parse().ok()?, sample.parse().ok()?))
}

fn no_samples(root: &Path, top: &Listing) -> ReadError {
    let table = top
        .files
        .first()
        .map(|file| format!("; if {} is a table, name it", name(file)));
    let layouts = "expected files like U1S1.TXT, or folders of SUBJECT/[SEMANTIC/]SAMPLE";
    fault(
        root,
        format!(
            "the folder holds no samples: {layouts}{}",
            table.unwrap_or_default()
        ),
    )
}

fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

//! Templates and profiles on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use bkg::Profile;
use bkg_core::MAX_TEMPLATE_BYTES;

/// Where a template or profile goes.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,

    /// Replace that file if it exists. A replaced template's key is lost, unless it is bound again
    #[arg(long)]
    force: bool,
}

impl Destination {
    /// Fails early, before any work or any question.
    pub(crate) fn check(&self) -> anyhow::Result<()> {
        let path = self.output.display();
        ensure!(
            self.force || fs::symlink_metadata(&self.output).is_err(),
            "{path}: it exists already; pass --force to replace it"
        );
        let absolute = std::path::absolute(&self.output)?;
        ensure!(
            absolute.parent().is_some_and(Path::is_dir),
            "{path}: its folder does not exist"
        );
        ensure!(!absolute.is_dir(), "{path}: it is a folder");
        Ok(())
    }

    /// The file is whole or untouched, whenever the process dies.
    pub(crate) fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        let write = || -> io::Result<()> {
            let path = std::path::absolute(&self.output)?;
            let folder = path.parent().unwrap_or(&path);
            let mut draft = tempfile::Builder::new()
                .prefix(".bkg-")
                .tempfile_in(folder)?;
            draft.write_all(bytes)?;
            draft.as_file().sync_all()?;
            match self.force {
                true => draft.persist(&path)?,
                false => draft.persist_noclobber(&path)?,
            };
            // The key is printed next, so the new name must survive a power cut too.
            if cfg!(unix) {
                File::open(folder)?.sync_all()?;
            }
            Ok(())
        };
        write().with_context(|| self.output.display().to_string())
    }
}

/// The profile in a file, or the pen profile for none or for the name `built-in`.
pub(crate) fn read_profile(path: Option<&Path>) -> anyhow::Result<Profile> {
    match path.filter(|path| path.as_os_str() != "built-in") {
        Some(path) => Profile::from_bytes(&read(path)?).with_context(|| path.display().to_string()),
        None => Ok(bkg::pen_profile()?),
    }
}

/// A file of at most 64 MiB.
pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let read = || -> anyhow::Result<Vec<u8>> {
        let (file, limit) = (File::open(path)?, MAX_TEMPLATE_BYTES as u64);
        let len = file.metadata()?.len();
        let mut bytes = Vec::new();
        if len <= limit {
            bytes.reserve(len as usize + 1);
            file.take(limit + 1).read_to_end(&mut bytes)?;
        }
        ensure!(
            len.max(bytes.len() as u64) <= limit,
            "the file is over the limit of 64 MiB"
        );
        Ok(bytes)
    };
    read().with_context(|| path.display().to_string())
}

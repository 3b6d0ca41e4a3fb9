//! Templates and profiles on disk.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use bkg::Profile;
use bkg_core::MAX_TEMPLATE_BYTES;
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::inputs::Inputs;

/// Where a template or profile goes.
#[derive(clap::Args)]
pub(crate) struct Destination {
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    pub(crate) output: PathBuf,

    /// Replace that file if it exists. A replaced template's key is lost, unless it is bound again
    #[arg(long)]
    force: bool,

    /// The new file is the old one's successor, so the same people may read it.
    #[arg(skip)]
    keeps_access: bool,
}

/// A file that is whole on disk, and not yet under its name.
pub(crate) struct Draft<'a> {
    file: NamedTempFile,
    target: PathBuf,
    destination: &'a Destination,
}

impl Destination {
    pub(crate) fn replacing(output: PathBuf) -> Self {
        Self {
            output,
            force: true,
            keeps_access: true,
        }
    }

    /// Fails early, before any work or any question.
    pub(crate) fn check(&self, inputs: &Inputs) -> anyhow::Result<()> {
        let path = self.output.display();
        inputs.check(&self.output)?;
        ensure!(
            self.force || fs::symlink_metadata(&self.output).is_err(),
            "{path}: it exists already; pass --force to replace it"
        );
        let names_folder = self
            .output
            .to_string_lossy()
            .ends_with(std::path::is_separator);
        ensure!(
            !self.output.is_dir() && !names_folder,
            "{path}: it is a folder"
        );
        ensure!(
            self.output.is_file() || !self.output.exists(),
            "{path}: it is not a plain file"
        );
        let is_stdout = Handle::stdout()
            .is_ok_and(|stdout| Handle::from_path(&self.output).is_ok_and(|own| own == stdout));
        ensure!(
            !is_stdout,
            "{path}: standard output goes to that file too; name another"
        );
        self.draft(&[]).map(drop)
    }

    /// Writes `bytes` beside the file, or beside the one that it names if it is a symbolic link, so
    /// that the old contents do not live on there.
    pub(crate) fn draft(&self, bytes: &[u8]) -> anyhow::Result<Draft<'_>> {
        let draft = || {
            let target = followed(&self.output)?;
            let mut file = draft_beside(&target)?;
            if self.keeps_access
                && let Ok(old) = fs::metadata(&target)
            {
                keep_access(file.as_file(), &old)?;
            }
            file.write_all(bytes)?;
            file.as_file().sync_all()?;
            anyhow::Ok(Draft {
                file,
                target,
                destination: self,
            })
        };
        draft().with_context(|| self.output.display().to_string())
    }
}

impl Draft<'_> {
    /// The file is whole or untouched, whenever the process dies. An error means untouched.
    pub(crate) fn keep(self) -> anyhow::Result<()> {
        let Destination { output, force, .. } = self.destination;
        let kept = match force {
            true => self.file.persist(&self.target),
            false => self.file.persist_noclobber(&self.target),
        };
        kept.map_err(|failure| failure.error)
            .with_context(|| output.display().to_string())?;
        // The new name must survive a power cut too.
        let folder = self.target.parent().filter(|_| cfg!(unix));
        if let Some(Err(cause)) = folder.map(|folder| File::open(folder)?.sync_all()) {
            crate::tell(format_args!(
                "{}: it was written, but may not be on the disk yet: {cause}",
                output.display()
            ));
        }
        Ok(())
    }
}

/// Whoever could read the file that is replaced can read the new one. Only a privileged user can give
/// a file away, so for others that fails and is let pass.
fn keep_access(file: &File, old: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    file.set_permissions(old.permissions())
}

/// An empty file in the folder of `path`, which shows that one can be made there.
pub(crate) fn draft_beside(path: &Path) -> anyhow::Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path
        .parent()
        .filter(|folder| folder.is_dir())
        .context("its folder does not exist")?;
    let draft = tempfile::Builder::new().prefix(".bkg-").tempfile_in(folder);
    draft.map_err(|cause| anyhow!("its folder cannot be written: {}", cause.kind()))
}

/// The file that `path` names, whether or not that exists.
fn followed(path: &Path) -> anyhow::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name(target),
            // A name that is too long fails here, before any work.
            Err(cause) if cause.kind() == io::ErrorKind::InvalidFilename => {
                return Err(cause.into());
            }
            Err(_) => return Ok(path),
        }
    }
    bail!("its symbolic links form a loop")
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

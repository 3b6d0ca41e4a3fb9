//! Writes a file whole or not at all.
//!
//! A writer locks the folder, looks at the file, writes a draft beside it, and renames that. Any draft
//! that it finds there is a killed writer's, and may open with an old password, so it is removed.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::vec::Vec;

const DRAFT: &str = ".bkg-draft-";

/// What a file held when its writer read it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Replacing<'a> {
    /// There was no file. Only its owner may read the new one.
    Nothing,
    /// The template that was refreshed. Whoever could read that can read the new one.
    Predecessor(&'a [u8]),
    /// Anything else, which is given up. Only its owner may read the new file.
    Unrelated(&'a [u8]),
}

/// Writes a template or profile to `path`, if that still holds what it is `replacing`. The file is whole
/// or untouched whenever the process dies, and of two writers who read the same file, only one succeeds.
/// A symbolic link stays, and the file that it names is replaced.
///
/// Where a folder cannot be locked, as on Windows, two writers within the same few milliseconds can both succeed.
///
/// # Errors
///
/// [`ErrorKind::AlreadyExists`] if the file has changed, [`ErrorKind::InvalidInput`] if `bytes` are no
/// whole template or profile, and any other error of the system's. The file is then untouched.
pub fn store(path: impl AsRef<Path>, bytes: &[u8], replacing: Replacing<'_>) -> io::Result<()> {
    crate::templates::scheme_of(bytes).map_err(|cause| {
        io::Error::new(
            ErrorKind::InvalidInput,
            std::format!("nothing was written: {cause}"),
        )
    })?;
    write(&followed(path.as_ref())?, bytes, Some(replacing))
}

/// Writes a report to `path` in the same way, whatever is there. It keeps the old file's access, and a
/// new one has the system's default. A pipe or a device is simply written to.
///
/// # Errors
///
/// Any of the system's. A plain file is then untouched.
pub fn overwrite(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
    match fs::metadata(&path) {
        Ok(there) if !there.is_file() => fs::write(path, bytes),
        _ => write(&followed(path.as_ref())?, bytes, None),
    }
}

impl Replacing<'_> {
    /// Whether `path` still holds this. [`store`] asks too; ask sooner to spare work.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::AlreadyExists`] if it does not, and any other error of the system's.
    pub fn check(self, path: impl AsRef<Path>) -> io::Result<()> {
        let is_same = match (self, fs::metadata(&path)) {
            (_, Err(cause)) if cause.kind() != ErrorKind::NotFound => return Err(cause),
            (Self::Nothing, there) => there.is_err(),
            (Self::Predecessor(old) | Self::Unrelated(old), Ok(there)) if there.is_file() => {
                let mut now = Vec::new();
                File::open(path)?
                    .take(old.len() as u64 + 1)
                    .read_to_end(&mut now)?;
                now == old
            }
            _ => false,
        };
        let cause = match self {
            Self::Nothing => "a file of that name exists now, so it was left alone",
            _ => "it has changed since it was read, so it was left alone",
        };
        is_same
            .then_some(())
            .ok_or_else(|| io::Error::new(ErrorKind::AlreadyExists, cause))
    }
}

/// `target` is absolute, and no link.
fn write(target: &Path, bytes: &[u8], replacing: Option<Replacing<'_>>) -> io::Result<()> {
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
    let locked = locked(folder)?;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(DRAFT.as_bytes())
        {
            let _ = fs::remove_file(entry.path());
        }
    }
    replacing.map_or(Ok(()), |old| old.check(target))?;

    let old = fs::metadata(target).ok();
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if replacing.is_none() && old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut draft = builder.prefix(DRAFT).tempfile_in(folder)?;
    if let (None | Some(Replacing::Predecessor(_)), Some(old)) = (replacing, old) {
        keep_access(draft.as_file(), &old)?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    match replacing {
        Some(Replacing::Nothing) => draft.persist_noclobber(target)?,
        _ => draft.persist(target)?,
    };
    // The new name should survive a power cut too. It is written by now, so a failure here is no error.
    let _ = locked.map(|folder| folder.sync_all());
    Ok(())
}

/// The folder, locked until it is dropped, where the system can do that.
fn locked(folder: &Path) -> io::Result<Option<File>> {
    const PAUSE: Duration = Duration::from_millis(10);
    const TRIES: u32 = 2000;
    let Ok(folder) = File::open(folder) else {
        return Ok(None);
    };
    for _ in 0..TRIES {
        match folder.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
            _ => return Ok(Some(folder)),
        }
    }
    Err(io::Error::new(
        ErrorKind::TimedOut,
        "another program keeps its folder locked",
    ))
}

/// Only a privileged user can give a file away, or to a group that they are not in. The old group's
/// rights must not pass to another.
#[cfg(unix)]
fn keep_access(file: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    let _ = fchown(file, Some(old.uid()), Some(old.gid()))
        .or_else(|_| fchown(file, None, Some(old.gid())));
    let mode = match file.metadata()?.gid() == old.gid() {
        true => old.mode() & 0o777,
        false => old.mode() & 0o707,
    };
    file.set_permissions(PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn keep_access(file: &File, old: &Metadata) -> io::Result<()> {
    file.set_permissions(old.permissions())
}

/// The file that `path` names, whether or not that exists.
fn followed(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.with_file_name(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

//! Keys and passwords as text, in files and on standard output.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use bkg::{CodeError, Error, KEY_LEN, Key, Replacing};
use zeroize::Zeroizing;

use crate::storage;

/// How a key is printed.
#[derive(clap::Args)]
pub(crate) struct KeyForm {
    /// Print the key as a recovery code, which has a checksum and is for writing down, and not in hex
    #[arg(long)]
    recovery_code: bool,
}

impl KeyForm {
    /// The key alone, on one line.
    pub(crate) fn print(&self, key: &Key) -> anyhow::Result<()> {
        let text = match self.recovery_code {
            true => bkg::recovery_code(key)?,
            false => Zeroizing::new(hex::encode(key.expose_secret())),
        };
        Ok(writeln!(io::stdout(), "{}", *text)?)
    }

    /// The key goes out first: if nobody receives it, no template is written. If the write then fails,
    /// `unwritten` says what that key is worth.
    pub(crate) fn print_and_store(
        &self,
        key: &Key,
        template: &[u8],
        path: &Path,
        replacing: Replacing<'_>,
        unwritten: &'static str,
    ) -> anyhow::Result<()> {
        let place = || path.display().to_string();
        replacing
            .check(path)
            .with_context(place)
            .context("nothing was written; run the command again")?;
        self.print(key)
            .map_err(|cause| anyhow!("cannot print the key, so nothing was written: {cause}"))?;
        bkg::store(path, template, replacing)
            .with_context(place)
            .context(unwritten)
    }

    /// What to write down after an enrolment.
    pub(crate) fn reminder(&self) -> &'static str {
        match self.recovery_code {
            true => "write down the recovery code above",
            false => {
                "write down the key's recovery code, which `bkg keygen --recovery-code` prints"
            }
        }
    }
}

/// A file with a recovery code, or with 64 hex digits.
pub(crate) fn read_key(file: &Path) -> anyhow::Result<Key> {
    let text = read_text(file, "--key-file")?;
    let key = match bkg::key_from(&text) {
        Err(Error::Code(CodeError::Prefix)) => {
            let key = from_hex(&text, file).context(
                "expected a recovery code, which starts with bkg1, or a key of 64 hex digits",
            );
            key.map(|key| Key::new(key.as_slice()))
        }
        decoded => decoded.map_err(Into::into),
    };
    key.with_context(|| file.display().to_string())
}

pub(crate) fn read_device_key(file: &Path) -> anyhow::Result<Zeroizing<[u8; KEY_LEN]>> {
    let key = from_hex(&read_text(file, "--device-key-file")?, file);
    key.with_context(|| format!("{}: expected a key of 64 hex digits", file.display()))
}

/// Spaces and dashes between the digits are ignored. hex's own error would quote part of the key.
fn from_hex(text: &str, file: &Path) -> Option<Zeroizing<[u8; KEY_LEN]>> {
    let mut digits = Zeroizing::new(text.to_owned());
    let mut key = Zeroizing::new([0; KEY_LEN]);
    digits.retain(|own| !own.is_whitespace() && own != '-');
    hex::decode_to_slice(&*digits, &mut *key).ok()?;
    if key.iter().collect::<HashSet<_>>().len() < KEY_LEN / 2 {
        crate::messages::tell(format_args!(
            "{}: this key does not look random, and is worth nothing unless it is.",
            file.display()
        ));
    }
    Some(key)
}

/// Refuses an argument that is no file and is not named like one, without showing it: it may be a password
/// or a code, put after an option that takes none.
pub(crate) fn check_are_files<'a>(
    arguments: impl IntoIterator<Item = &'a PathBuf>,
) -> anyhow::Result<()> {
    for (path, number) in arguments.into_iter().zip(1..) {
        let is_named = path.extension().is_some_and(|own| {
            own.len() <= 5 && own.as_encoded_bytes().iter().all(u8::is_ascii_alphabetic)
        });
        ensure!(
            is_named || path.exists(),
            "file argument {number} names no file; a password or a recovery code is passed in a file, as in `enroll --key-file F`, and never on the command line"
        );
    }
    Ok(())
}

/// The file of this `option`. The secret itself may have been passed in its place, so a name that is no
/// file's is never shown.
pub(crate) fn read_text(file: &Path, option: &str) -> anyhow::Result<Zeroizing<String>> {
    ensure!(
        file.exists(),
        "{option}: no such file; a password or key is passed in a file, never on the command line"
    );
    let bytes = Zeroizing::new(storage::read(file)?);
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !malformed,
        "{}: not Unicode text; save it as UTF-8",
        file.display()
    );
    Ok(Zeroizing::new(text.into_owned()))
}

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use bkg::{KEY_LEN, Secret, SecretKind};
use zeroize::Zeroizing;

use crate::storage;

/// Where the second secret comes from. With none of these, it is a password typed on the terminal.
#[derive(clap::Args)]
#[group(multiple = false)]
#[command(next_help_heading = "Second secret [default: ask for a password]")]
pub(crate) struct SecretSource {
    /// Read the password from a file; one line end is stripped
    #[arg(long, value_name = "F")]
    password_file: Option<PathBuf>,

    /// Use a device key: a file of 64 random hex digits
    #[arg(long, value_name = "F")]
    device_key_file: Option<PathBuf>,

    /// Use none. Anyone who steals the template can then search for the key
    #[arg(long)]
    no_secret: bool,
}

const BLANK: &str = "the password is empty: the file has only blank lines";

impl SecretSource {
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.password_file.iter().chain(&self.device_key_file)
    }

    /// After a mismatch, refuses a blank password file. It is tried first, as a stored template may
    /// have been made with one.
    pub(crate) fn check_not_blank(&self) -> anyhow::Result<()> {
        // A pipe has been read already.
        if let Some(file) = self.password_file.as_ref().filter(|file| file.is_file()) {
            ensure!(
                !read_text(file)?.trim().is_empty(),
                "{}: {BLANK}",
                file.display()
            );
        }
        Ok(())
    }

    /// A typed password `is_new` at enrolment, where a slip would lose the key, so it is asked twice.
    pub(crate) fn secret(&self, is_new: bool) -> anyhow::Result<Secret> {
        Ok(match (&self.password_file, &self.device_key_file) {
            _ if self.no_secret => Secret::none_open_to_offline_guessing(),
            (_, Some(file)) => Secret::device_key(&*read_key(file)?),
            (Some(file), _) => read_password(file, is_new)?,
            (None, None) => {
                ask_password("Password: ", is_new, "--password-file or --device-key-file")?
            }
        })
    }

    /// What to pass instead, if a template of `kind` takes another kind of secret than this.
    pub(crate) fn mend_for(&self, kind: SecretKind) -> Option<&'static str> {
        match (kind, self.no_secret, self.device_key_file.is_some()) {
            (SecretKind::None, false, _) => {
                Some("the template has no second secret; if you expect that, pass --no-secret")
            }
            (SecretKind::DeviceKey, _, false) => {
                Some("the template needs its device key: pass --device-key-file")
            }
            (SecretKind::Password(_), true, _) | (SecretKind::Password(_), _, true) => {
                Some("the template needs its password")
            }
            _ => None,
        }
    }
}

/// Where a changed password comes from.
#[derive(clap::Args)]
#[group(multiple = false)]
pub(crate) struct NewPassword {
    /// Ask for a new password, and replace the template with one behind that. Old copies still
    /// open with the old secret
    #[arg(long)]
    new_password: bool,

    /// The same, with the new password in a file
    #[arg(long, value_name = "F")]
    pub(crate) new_password_file: Option<PathBuf>,
}

impl NewPassword {
    pub(crate) fn is_wanted(&self) -> bool {
        self.new_password || self.new_password_file.is_some()
    }

    pub(crate) fn secret(&self) -> anyhow::Result<Option<Secret>> {
        let secret = || match &self.new_password_file {
            Some(file) => read_password(file, true),
            None => ask_password("New password: ", true, "--new-password-file"),
        };
        self.is_wanted().then(secret).transpose()
    }
}

fn read_password(file: &Path, is_new: bool) -> anyhow::Result<Secret> {
    let text = read_text(file)?;
    ensure!(
        !is_new || !text.trim().is_empty(),
        "{}: {BLANK}",
        file.display()
    );
    let password = text
        .strip_suffix("\r\n")
        .or(text.strip_suffix('\n'))
        .unwrap_or(&text);
    Secret::password(password).with_context(|| file.display().to_string())
}

/// With no terminal, the error names the option to pass `instead`.
fn ask_password(prompt: &str, is_new: bool, instead: &str) -> anyhow::Result<Secret> {
    let mend = || format!("cannot ask for a password on a terminal; pass {instead}");
    let ask = |prompt| {
        rpassword::prompt_password(prompt)
            .map(Zeroizing::new)
            .with_context(mend)
    };
    let password = ask(prompt)?;
    ensure!(
        !is_new || password.is_empty() || password == ask("Again: ")?,
        "the two passwords differ"
    );
    Ok(Secret::password(&password)?)
}

/// A file of 64 hex digits.
pub(crate) fn read_key(file: &Path) -> anyhow::Result<Zeroizing<[u8; KEY_LEN]>> {
    let mut key = Zeroizing::new([0; KEY_LEN]);
    // hex's own error would quote part of the key.
    if hex::decode_to_slice(read_text(file)?.trim(), &mut *key).is_err() {
        bail!("{}: expected a key of 64 hex digits", file.display());
    }
    if key.iter().collect::<HashSet<_>>().len() < KEY_LEN / 2 {
        crate::tell(format_args!(
            "{}: this key does not look random, and is worth nothing unless it is.",
            file.display()
        ));
    }
    Ok(key)
}

fn read_text(file: &Path) -> anyhow::Result<Zeroizing<String>> {
    // The secret itself may have been passed in place of its file.
    ensure!(
        file.exists(),
        "`{}…`: no such file; a password or key is passed in a file, never on the command line",
        file.to_string_lossy().chars().take(4).collect::<String>()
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

use bkg_core::Key;
use zeroize::Zeroizing;

use crate::{Error, KEY_LEN};

/// A key of 32 bytes for one `purpose`, such as `"files"`. The same key and purpose give the same subkey in
/// every release, and a subkey tells nothing of the key or of other subkeys.
///
/// # Formula
///
/// BLAKE3's `derive_key`, with the context `bkg v1 subkey`, of the key and then the purpose in UTF-8.
///
/// # Errors
///
/// [`Error::KeyLength`].
pub fn derive(key: &Key, purpose: &str) -> Result<Key, Error> {
    let mut hasher = Zeroizing::new(blake3::Hasher::new_derive_key("bkg v1 subkey"));
    hasher.update(lock_key(key)?).update(purpose.as_bytes());
    Ok(Key::new(
        Zeroizing::new(hasher.finalize()).as_bytes().as_slice(),
    ))
}

/// The bytes of `key`, if it is as long as a lock's.
pub(crate) fn lock_key(key: &Key) -> Result<&[u8], Error> {
    match key.expose_secret() {
        bytes if bytes.len() == KEY_LEN => Ok(bytes),
        bytes => Err(Error::KeyLength(bytes.len())),
    }
}

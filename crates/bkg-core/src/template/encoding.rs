use alloc::string::ToString;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::TemplateError;

/// The largest encoded template or profile.
pub const MAX_TEMPLATE_BYTES: usize = 64 << 20;

pub(super) const MAGIC: [u8; 4] = *b"\x89BKG";
const CHECKSUM_LEN: usize = 16;

/// The scheme that an encoded template or profile names, once its checksum has been checked.
pub fn scheme_of(bytes: &[u8]) -> Result<&str, TemplateError> {
    Ok(Envelope::open(bytes)?.scheme)
}

pub(super) fn encode<T: Serialize>(
    scheme: &str,
    version: u16,
    value: &T,
) -> Result<Vec<u8>, TemplateError> {
    let name_len = u8::try_from(scheme.len()).map_err(|_| invalid("scheme name over 255 bytes"))?;
    let version = version.to_le_bytes();
    let header = [&MAGIC[..], &version, &[name_len], scheme.as_bytes()].concat();
    let mut bytes = postcard::to_extend(value, header).map_err(invalid)?;
    bytes.extend(checksum(&bytes));
    if bytes.len() > MAX_TEMPLATE_BYTES {
        return Err(TemplateError::TooLarge);
    }
    Ok(bytes)
}

pub(super) fn decode<T: Serialize + DeserializeOwned>(
    scheme: &'static str,
    version: u16,
    bytes: &[u8],
) -> Result<T, TemplateError> {
    let envelope = Envelope::of(scheme, bytes)?;
    match envelope.version == version {
        true => envelope.body(),
        false => Err(TemplateError::UnknownVersion(envelope.version)),
    }
}

pub(super) fn invalid(cause: impl ToString) -> TemplateError {
    TemplateError::Invalid(cause.to_string())
}

/// Bytes whose magic and checksum are right. The envelope is the same in every version.
pub(super) struct Envelope<'a> {
    pub(super) version: u16,
    scheme: &'a str,
    body: &'a [u8],
}

impl<'a> Envelope<'a> {
    /// The envelope of `bytes`, if they belong to `scheme`.
    pub(super) fn of(scheme: &'static str, bytes: &'a [u8]) -> Result<Self, TemplateError> {
        let envelope = Self::open(bytes)?;
        match envelope.scheme == scheme {
            true => Ok(envelope),
            false => Err(TemplateError::WrongScheme {
                expected: scheme,
                found: envelope.scheme.into(),
            }),
        }
    }

    pub(super) fn body<T: Serialize + DeserializeOwned>(&self) -> Result<T, TemplateError> {
        let value = postcard::from_bytes(self.body).map_err(|error| match error {
            postcard::Error::SerdeDeCustom => invalid("a value is outside its limits"),
            other => invalid(other),
        })?;
        // postcard accepts trailing bytes and overlong integers; a template has one encoding.
        if postcard::to_allocvec(&value).map_err(invalid)? != self.body {
            return Err(invalid("trailing bytes or a non-canonical number"));
        }
        Ok(value)
    }

    fn open(bytes: &'a [u8]) -> Result<Self, TemplateError> {
        if bytes.len() > MAX_TEMPLATE_BYTES {
            return Err(TemplateError::TooLarge);
        }
        let rest = bytes.strip_prefix(&MAGIC);
        let rest = rest.ok_or(TemplateError::NotATemplate)?;
        let (version, rest) = rest.split_first_chunk().ok_or(TemplateError::Damaged)?;
        let (rest, stored) = rest.split_last_chunk().ok_or(TemplateError::Damaged)?;
        if *stored != checksum(&bytes[..bytes.len() - CHECKSUM_LEN]) {
            return Err(TemplateError::Damaged);
        }
        let (name, body) = rest
            .split_first()
            .and_then(|(&len, rest)| rest.split_at_checked(len.into()))
            .ok_or_else(|| invalid("the scheme's name is cut short"))?;
        Ok(Self {
            version: u16::from_le_bytes(*version),
            scheme: core::str::from_utf8(name).map_err(invalid)?,
            body,
        })
    }
}

fn checksum(bytes: &[u8]) -> [u8; CHECKSUM_LEN] {
    let hash = blake3::hash(bytes);
    core::array::from_fn(|index| hash.as_bytes()[index])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An envelope with a correct checksum around any `body`.
    fn sealed(version: u8, body: &[u8]) -> Vec<u8> {
        let mut bytes = [&MAGIC[..], &[version, 0, 1, b'x'], body].concat();
        bytes.extend(checksum(&bytes));
        bytes
    }

    #[test]
    fn layout_is_magic_version_name_body_checksum() {
        assert_eq!(encode("x", 1, &300u32).unwrap(), sealed(1, &[0xac, 0x02]));
        assert_eq!(decode("x", 1, &sealed(1, &[0xac, 0x02])), Ok(300u32));
        assert_eq!(scheme_of(&sealed(1, &[])), Ok("x"));
    }

    #[test]
    fn a_mended_checksum_hides_no_trailing_byte_or_overlong_integer() {
        for body in [&[5, 0][..], &[0x85, 0x00]] {
            let decoded = decode::<u32>("x", 1, &sealed(1, body));
            assert!(matches!(decoded, Err(TemplateError::Invalid(_))));
        }
    }

    #[test]
    fn other_versions_schemes_and_files_are_told_apart() {
        let newer = decode::<u8>("x", 1, &sealed(2, &[5]));
        assert_eq!(newer, Err(TemplateError::UnknownVersion(2)));
        let other = decode::<u8>("y", 1, &sealed(1, &[5]));
        assert!(matches!(other, Err(TemplateError::WrongScheme { .. })));
        assert_eq!(
            decode::<u8>("x", 1, b"x,y"),
            Err(TemplateError::NotATemplate)
        );
    }
}

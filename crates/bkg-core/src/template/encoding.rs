use alloc::vec::Vec;

use serde::Serialize;

use super::wire::{Body, invalid};
use crate::TemplateError;

/// The largest encoded template or profile.
pub const MAX_TEMPLATE_BYTES: usize = 64 << 20;

pub(crate) const MAGIC: [u8; 4] = *b"\x89BKG";
const CHECKSUM_LEN: usize = 16;

/// The scheme that an encoded template or profile names, once its checksum has been checked.
///
/// # Errors
///
/// If the bytes are no template, or are damaged.
pub fn scheme_of(bytes: &[u8]) -> Result<&str, TemplateError> {
    Ok(Envelope::open(bytes)?.scheme)
}

pub(crate) fn encode<T: Serialize>(
    scheme: &str,
    version: u16,
    value: &T,
) -> Result<Vec<u8>, TemplateError> {
    encode_before(scheme, version, value, &[])
}

/// The same with `tail` after the value. Copying megabytes is far quicker than serialising them.
pub(crate) fn encode_before<T: Serialize>(
    scheme: &str,
    version: u16,
    value: &T,
    tail: &[u8],
) -> Result<Vec<u8>, TemplateError> {
    let name_len = u8::try_from(scheme.len())
        .map_err(|_| invalid("the scheme's name", "it is over 255 bytes"))?;
    let version = version.to_le_bytes();
    let header = [&MAGIC[..], &version, &[name_len], scheme.as_bytes()].concat();
    let mut bytes =
        postcard::to_extend(value, header).map_err(|cause| invalid("the template", cause))?;
    bytes.reserve_exact(tail.len() + 32);
    bytes.extend_from_slice(tail);
    bytes.extend(checksum(&bytes));
    if bytes.len() > MAX_TEMPLATE_BYTES {
        return Err(TemplateError::TooLarge);
    }
    Ok(bytes)
}

/// What `read` makes of the whole body, if the bytes are of this scheme and version.
pub(crate) fn decode<T>(
    scheme: &'static str,
    version: u16,
    bytes: &[u8],
    read: fn(&mut Body<'_>) -> Result<T, TemplateError>,
) -> Result<T, TemplateError> {
    let mut body = Envelope::of(scheme, &[version], bytes)?.body;
    let value = read(&mut body)?;
    body.end().map(|()| value)
}

/// Bytes whose magic and checksum are right. The envelope is the same in every version.
pub(crate) struct Envelope<'a> {
    pub(crate) version: u16,
    scheme: &'a str,
    pub(crate) body: Body<'a>,
}

impl<'a> Envelope<'a> {
    /// The envelope of `bytes`, if they belong to `scheme` and are in one of its `versions`.
    pub(crate) fn of(
        scheme: &'static str,
        versions: &[u16],
        bytes: &'a [u8],
    ) -> Result<Self, TemplateError> {
        let envelope = Self::open(bytes)?;
        if envelope.scheme != scheme {
            return Err(TemplateError::WrongScheme {
                expected: scheme,
                found: envelope.scheme.into(),
            });
        }
        match versions.contains(&envelope.version) {
            true => Ok(envelope),
            false => Err(TemplateError::UnknownVersion(envelope.version)),
        }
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
            .ok_or_else(|| invalid("the scheme's name", "it is cut short"))?;
        Ok(Self {
            version: u16::from_le_bytes(*version),
            scheme: core::str::from_utf8(name)
                .map_err(|cause| invalid("the scheme's name", cause))?,
            body: Body(body),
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

    fn decode(scheme: &'static str, version: u16, bytes: &[u8]) -> Result<u32, TemplateError> {
        super::decode(scheme, version, bytes, |body| body.field("number"))
    }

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
            let decoded = decode("x", 1, &sealed(1, body));
            assert!(matches!(decoded, Err(TemplateError::Invalid(_))));
        }
    }

    #[test]
    fn other_versions_schemes_and_files_are_told_apart() {
        let newer = decode("x", 1, &sealed(2, &[5]));
        assert_eq!(newer, Err(TemplateError::UnknownVersion(2)));
        let other = decode("y", 1, &sealed(1, &[5]));
        assert!(matches!(other, Err(TemplateError::WrongScheme { .. })));
        assert_eq!(decode("x", 1, b"x,y"), Err(TemplateError::NotATemplate));
    }
}

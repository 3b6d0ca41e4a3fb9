//! Stored fields, read one at a time so that an error can name its field.

use alloc::format;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::TemplateError;

/// Declares a frozen struct: its bytes are its fields in order, each in canonical postcard. A field
/// has only primitive or frozen types, tuples and lists, so that no change elsewhere can reach it.
macro_rules! wire {
    ($(#[$meta:meta])* $name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(serde::Serialize)]
        #[allow(unreachable_pub, reason = "some appear in a sealed trait")]
        pub struct $name {
            $($field: $type),+
        }

        impl $crate::template::wire::Wire for $name {
            fn read(body: &mut $crate::template::wire::Body<'_>) -> Result<Self, $crate::TemplateError> {
                Ok(Self { $($field: body.field(stringify!($field))?),+ })
            }
        }
    };
}
pub(crate) use wire;

#[allow(unreachable_pub, reason = "it appears in a sealed trait")]
pub trait Wire: Serialize + Sized {
    fn read(body: &mut Body<'_>) -> Result<Self, TemplateError>;
}

/// What is left of a template's body.
#[allow(unreachable_pub, reason = "it appears in a sealed trait")]
pub struct Body<'a>(pub(crate) &'a [u8]);

impl Body<'_> {
    pub(crate) fn field<T: Serialize + DeserializeOwned>(
        &mut self,
        name: &str,
    ) -> Result<T, TemplateError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(|error| match error {
            postcard::Error::DeserializeUnexpectedEnd => invalid(name, "the bytes end within it"),
            _ => invalid(name, "its bytes are malformed, or break its rules"),
        })?;
        // postcard accepts overlong integers, and a template has one encoding.
        let canonical = postcard::to_allocvec(&value)
            .is_ok_and(|bytes| bytes == self.0[..self.0.len() - rest.len()]);
        require(canonical, name, "a number is not in its shortest form")?;
        self.0 = rest;
        Ok(value)
    }

    pub(crate) fn end(self) -> Result<(), TemplateError> {
        require(self.0.is_empty(), "the end", "bytes follow the last field")
    }
}

/// Fails unless `field` keeps `rule`.
pub(crate) fn require(holds: bool, field: &str, rule: &str) -> Result<(), TemplateError> {
    holds.then_some(()).ok_or_else(|| invalid(field, rule))
}

pub(crate) fn invalid(field: &str, cause: impl core::fmt::Display) -> TemplateError {
    TemplateError::Invalid(format!("{field}: {cause}"))
}

//! Types that are stored as their fields, in order, and decoded through their `new`.

use alloc::string::String;
use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::wire::Body;
use crate::TemplateError;

/// A value that is stored as `Raw`, which may break its rules.
pub(crate) trait Checked: Sized {
    type Raw: Serialize + DeserializeOwned;

    fn check(raw: Self::Raw) -> Result<Self, TemplateError>;

    fn read(body: &mut Body<'_>, field: &str) -> Result<Self, TemplateError> {
        Self::check(body.field(field)?)
    }
}

impl<T: Checked> Checked for Vec<T> {
    type Raw = Vec<T::Raw>;

    fn check(raw: Self::Raw) -> Result<Self, TemplateError> {
        raw.into_iter().map(T::check).collect()
    }
}

/// Names types of which every value is valid.
macro_rules! plain {
    ($($type:ty),+) => {$(
        impl $crate::template::checked::Checked for $type {
            type Raw = Self;

            fn check(raw: Self) -> Result<Self, $crate::TemplateError> {
                Ok(raw)
            }
        }
    )+};
}
pub(crate) use plain;

plain!(bool, u8, u16, u32, i64, f32, f64, String);
plain!([u8; 32], [f32; 2], [f64; 3], (f64, f64));

/// Declares a struct whose `new` takes its fields in order. The fields are its bytes, so none may
/// change. With `as "name"`, it is the [`Template`](crate::Template) of that scheme. A field with
/// `=> &T, "docs"` gets a method that lends it.
macro_rules! checked {
    ($(#[$meta:meta])* pub struct $name:ident $(as $scheme:literal)? { $($field:ident: $type:ty $(=> $lent:ty, $doc:literal)?;)+ }) => {
        $(#[$meta])*
        pub struct $name {
            $($field: $type),+
        }

        impl $name {$($(
            #[doc = $doc]
            pub fn $field(&self) -> $lent {
                &self.$field
            }
        )?)+}

        const _: () = {
            use $crate::TemplateError;
            use $crate::template::{checked::Checked, wire::Body};

            impl Checked for $name {
                type Raw = ($(<$type as Checked>::Raw,)+);

                fn check(($($field,)+): Self::Raw) -> Result<Self, TemplateError> {
                    Self::new($(Checked::check($field)?),+)
                }

                fn read(body: &mut Body<'_>, _: &str) -> Result<Self, TemplateError> {
                    Self::new($(Checked::read(body, stringify!($field))?),+)
                }
            }

            impl serde::Serialize for $name {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    ($(&self.$field,)+).serialize(serializer)
                }
            }

            impl<'de> serde::Deserialize<'de> for $name {
                fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                    Checked::check(serde::Deserialize::deserialize(from)?).map_err(serde::de::Error::custom)
                }
            }

            $(impl $crate::Template for $name {
                const SCHEME: &'static str = $scheme;

                fn from_bytes(bytes: &[u8]) -> Result<Self, TemplateError> {
                    $crate::template::encoding::decode($scheme, 1, bytes, |body| Checked::read(body, ""))
                }
            })?
        };
    };
}
pub(crate) use checked;

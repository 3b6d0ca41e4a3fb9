//! Profiles through serde, for callers who store a lock's template inside a type of their own.
//!
//! Postcard and bincode store no field names or counts, so a field cannot just be added. A profile in
//! format 1 is a tuple of its parameters. Any later one is a tuple of empty parameters, which no
//! profile has, and then its own bytes.

use alloc::vec::Vec;
use core::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};

use super::{GridParameters, GridProfile, SampleParameters, SampleProfile, Template};

/// Stops a field of format 2 from being dropped in silence.
pub(super) fn refuse<T, S: Serializer>(_: &T, _: S) -> Result<S::Ok, S::Error> {
    Err(ser::Error::custom(
        "in format 2, serialise the profile and not its parts",
    ))
}

macro_rules! through_serde {
    ($profile:ident, $parameters:ident) => {
        impl Serialize for $profile {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                if self.parameters().search.is_none() {
                    return (self.parameters(),).serialize(serializer);
                }
                let bytes = self.to_bytes().map_err(ser::Error::custom)?;
                ($parameters::default(), bytes).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $profile {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                struct Parts;

                impl<'de> Visitor<'de> for Parts {
                    type Value = $profile;

                    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                        f.write_str("a lock's profile")
                    }

                    fn visit_seq<A: SeqAccess<'de>>(
                        self,
                        mut parts: A,
                    ) -> Result<$profile, A::Error> {
                        let short = || de::Error::custom("the profile ends early");
                        let parameters: $parameters = parts.next_element()?.ok_or_else(short)?;
                        let profile = match parameters == $parameters::default() {
                            true => $profile::from_bytes(
                                &parts.next_element::<Vec<u8>>()?.ok_or_else(short)?,
                            ),
                            false => $profile::new(parameters),
                        };
                        profile.map_err(de::Error::custom)
                    }
                }

                deserializer.deserialize_tuple(2, Parts)
            }
        }
    };
}

through_serde!(GridProfile, GridParameters);
through_serde!(SampleProfile, SampleParameters);

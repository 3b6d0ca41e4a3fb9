//! [`Provenance`] through serde, for callers who store a lock's template inside a type of their own.
//!
//! Postcard and bincode store no field names or counts, so a field cannot just be added. Format 1
//! has five. A sixth, `checked`, follows only where `strength` holds [`CHECKED_FOLLOWS`].

use alloc::string::String;
use core::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{CheckedStrength, Provenance, UncheckedStrength};

/// No calibration gives a negative rate.
const CHECKED_FOLLOWS: Option<UncheckedStrength> = Some(UncheckedStrength {
    far_random: -1.0,
    far_skilled: None,
    min_bits: 0.0,
    median_bits: 0.0,
});

const FIELDS: &[&str] = &[
    "source",
    "subjects",
    "enrolment_samples",
    "frr",
    "strength",
    "checked",
];

#[derive(Serialize, Deserialize)]
#[serde(rename = "Provenance")]
struct Fields {
    source: String,
    subjects: u32,
    enrolment_samples: u32,
    frr: f32,
    strength: Option<UncheckedStrength>,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<CheckedStrength>,
}

impl Serialize for Provenance {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = Fields {
            source: self.source.clone(),
            subjects: self.subjects,
            enrolment_samples: self.enrolment_samples,
            frr: self.frr,
            strength: self.checked.map_or(self.unchecked, |_| CHECKED_FOLLOWS),
            checked: self.checked,
        };
        fields.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Provenance {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = deserializer.deserialize_struct("Provenance", FIELDS, FieldsVisitor)?;
        Ok(Self {
            source: fields.source,
            subjects: fields.subjects,
            enrolment_samples: fields.enrolment_samples,
            frr: fields.frr,
            unchecked: fields.strength.filter(|_| fields.checked.is_none()),
            checked: fields.checked,
        })
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a profile's provenance")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Fields, A::Error> {
        Fields::deserialize(MapAccessDeserializer::new(map))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Fields, A::Error> {
        let short = || A::Error::custom("the provenance ends early");
        let mut fields = Fields {
            source: seq.next_element()?.ok_or_else(short)?,
            subjects: seq.next_element()?.ok_or_else(short)?,
            enrolment_samples: seq.next_element()?.ok_or_else(short)?,
            frr: seq.next_element()?.ok_or_else(short)?,
            strength: seq.next_element()?.ok_or_else(short)?,
            checked: None,
        };
        if fields.strength == CHECKED_FOLLOWS {
            fields.checked = seq.next_element()?.ok_or_else(short)?;
        }
        Ok(fields)
    }
}

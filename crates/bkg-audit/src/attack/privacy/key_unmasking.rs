use super::{Inference, Privacy, PrivacyAttack};
use crate::{AuditError, Auditable, Population};
use bkg_core::ExposeSecret;

/// XORs the repeated key into the template's bytes at every alignment, and looks for the reading:
/// the plainest way for a key to give a reading back.
pub(crate) struct KeyUnmasking;

/// Only this many bytes at each end of a long template are tried, at this many alignments.
const MAX_BYTES: usize = 2048;
const MAX_ALIGNMENTS: usize = 64;

impl<S: Auditable> PrivacyAttack<S> for KeyUnmasking {
    fn name(&self) -> &'static str {
        "key-unmasking"
    }

    fn requirement(&self) -> Privacy {
        Privacy::Strong
    }

    fn prepare<'a>(&self, _: &'a Population<'a, S>) -> Result<Inference<'a, S>, AuditError> {
        Ok(Inference::Bytes(Box::new(|exposed| {
            let key = exposed.key.map_or(&[][..], ExposeSecret::expose_secret);
            let (head, tail) = super::ends(exposed.bytes, MAX_BYTES);
            let unmasked = |alignment| {
                let stream = key.iter().cycle().skip(alignment);
                head.iter()
                    .chain(tail)
                    .zip(stream)
                    .map(|(byte, key)| byte ^ key)
            };
            (0..key.len().min(MAX_ALIGNMENTS))
                .flat_map(unmasked)
                .collect()
        })))
    }
}

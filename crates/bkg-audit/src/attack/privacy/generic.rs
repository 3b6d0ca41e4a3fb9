use super::Privacy::{Strong, Weak};
use super::{Named, PrivacyAttack, byte_similarity, key_unmasking, learned, reading_in_template};
use crate::Auditable;

/// The attacks on privacy that every audit starts with.
pub(crate) fn generic_attacks<S: Auditable>() -> Vec<Box<dyn PrivacyAttack<S>>> {
    let all: [Named<S>; 7] = [
        Named(
            "reading-in-template",
            Weak,
            reading_in_template::reading_in_template,
        ),
        Named("byte-similarity", Weak, byte_similarity::byte_similarity),
        Named("key-unmasking", Strong, key_unmasking::key_unmasking),
        Named("learned-inversion", Weak, |known| {
            learned::inversion(known, Weak)
        }),
        Named("learned-inversion-with-key", Strong, |known| {
            learned::inversion(known, Strong)
        }),
        Named("learned-linking", Weak, learned::linking),
        Named("record-multiplicity", Weak, learned::record_multiplicity),
    ];
    all.map(|own| Box::new(own) as _).into()
}

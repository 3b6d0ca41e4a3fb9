//! The bare hashes, as an attacker would run them.

use std::hint::black_box;

use argon2::{Algorithm, Argon2, Block, Params, Version};
use bkg_core::{Cause, PasswordCost};
use blake3::IncrementCounter;
use blake3::platform::{Platform, words_from_le_bytes_32};
use rand::RngExt;

use crate::{Suite, checked, seeded};

const HASHES: usize = 1 << 22;
const CHUNK_START: u8 = 1;
const CHUNK_END_AND_ROOT: u8 = 2 | 8;
const KEYED_HASH: u8 = 16;

pub(crate) fn add_to(suite: &mut Suite) -> Result<(), Cause> {
    for batch in [16, 64, 256] {
        add_keyed_blake3(suite, batch);
    }
    add_argon2(suite)
}

/// No candidate is built and no digest is looked at in the loop, so this bounds any search.
fn add_keyed_blake3(suite: &mut Suite, batch: usize) {
    let mut rng = seeded();
    let key: [u8; 32] = rng.random();
    let blocks: Vec<[u8; 64]> = (0..batch).map(|_| rng.random()).collect();
    let (words, platform) = (words_from_le_bytes_32(&key), Platform::detect());
    suite.add(&format!("blake3/batch-{batch}"), HASHES, move || {
        let (inputs, mut digests) = (Vec::from_iter(&blocks), vec![[0; 32]; batch]);
        for _ in 0..HASHES / batch {
            platform.hash_many(
                black_box(&inputs),
                &words,
                0,
                IncrementCounter::No,
                KEYED_HASH,
                CHUNK_START,
                CHUNK_END_AND_ROOT,
                black_box(digests.as_flattened_mut()),
            );
        }
        let plain = blocks
            .iter()
            .map(|block| *blake3::keyed_hash(&key, block).as_bytes());
        checked(
            plain.eq(digests),
            "a batch differs from the plain keyed hash",
        )
    });
}

/// An item is one KiB in one pass. The memory is reused, and never wiped.
fn add_argon2(suite: &mut Suite) -> Result<(), Cause> {
    let kib = PasswordCost::DEFAULT.memory_kib();
    let passes = PasswordCost::DEFAULT.passes();
    let params = Params::new(kib, passes, 1, None).map_err(|e| e.to_string())?;
    let mut memory = vec![Block::new(); params.block_count()];
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, params);
    suite.add("argon2id/default", (kib * passes) as usize, move || {
        let mut stretched = [0; 32];
        argon2
            .hash_password_into_with_memory(b"correct horse", &[7; 32], &mut stretched, &mut memory)
            .map_err(|e| e.to_string())?;
        Ok(stretched.map(f64::from).to_vec())
    });
    Ok(())
}

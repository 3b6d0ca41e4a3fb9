//! Reed-Solomon (32, 20) with 6 errors. The peer's field is GF(2^8) and ours GF(2^7), so the
//! messages and errors are the same, and the parity symbols differ.

use bkg_core::Cause;
use bkg_schemes::codes::{ReedSolomon, SYMBOLS, Word};
use rand::RngExt;
use rand::seq::index::sample;

use crate::{Suite, checked, seeded};

/// Too many for a branch predictor to learn.
const WORDS: usize = 20_000;
const ERRORS: u8 = 6;

pub(crate) fn add_to(suite: &mut Suite) -> Result<(), Cause> {
    let code = ReedSolomon::correcting(ERRORS).ok_or("no such code")?;
    let encoder = reed_solomon::Encoder::new(code.parity_len());
    let (mut ours, mut theirs, mut rng) = (Vec::new(), Vec::new(), seeded());
    for _ in 0..WORDS {
        let message: Vec<u8> = (0..code.message_len())
            .map(|_| rng.random_range(0..128))
            .collect();
        let mut noise = [0; SYMBOLS];
        for place in sample(&mut rng, SYMBOLS, ERRORS.into()) {
            noise[place] = rng.random_range(1..128);
        }
        let damaged = |sent: Word| {
            (
                sent,
                std::array::from_fn(|place| sent[place] ^ noise[place]),
            )
        };
        ours.push(damaged(code.encode(&message).ok_or("not a message")?));
        theirs.push(damaged(encoder.encode(&message)[..].try_into()?));
    }

    suite.add("reed-solomon/bkg", WORDS, move || {
        let mends = |(sent, received): &(Word, Word)| code.decode(received, 0) == Some(*sent);
        checked(ours.iter().all(mends), "a word was decoded wrongly")
    });
    let decoder = reed_solomon::Decoder::new(code.parity_len());
    suite.add("reed-solomon/peer", WORDS, move || {
        let mends = |(sent, received): &(Word, Word)| {
            decoder
                .correct(received, None)
                .is_ok_and(|word| word[..] == sent[..])
        };
        checked(theirs.iter().all(mends), "a word was decoded wrongly")
    });
    Ok(())
}

//! A word within the code's reach decodes to what was sent, and nothing decodes to a non-codeword.
#![no_main]

use bkg_schemes::codes::{ReedSolomon, Word};

libfuzzer_sys::fuzz_target!(|input: (u8, Word, Word, u32, u32)| {
    let (correcting, message, noise, wrong, erased) = input;
    let Some(code) = ReedSolomon::correcting(correcting % 16) else {
        return;
    };
    let sent = code
        .encode(&message.map(|symbol| symbol & 127)[..code.message_len()])
        .unwrap();
    let received: Word =
        std::array::from_fn(|i| sent[i] ^ ((noise[i] & 127) * (wrong >> i & 1) as u8));
    let errors = (0..32)
        .filter(|&i| erased >> i & 1 == 0 && received[i] != sent[i])
        .count();
    let decoded = code.decode(&received, erased);
    if 2 * errors + erased.count_ones() as usize <= code.parity_len() {
        assert_eq!(decoded, Some(sent));
    } else if let Some(word) = decoded {
        assert_eq!(code.encode(&word[..code.message_len()]), Some(word));
    }
});

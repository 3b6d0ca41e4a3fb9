//! Recovery codes and subkeys, which people store.
#![cfg(test)]

use bkg::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CODE: &str = "bkg1qqqsyqcyq5rqwzqfpg9scrgwpugpzysnzs23v9ccrydpk8qarc0ssru6au";

fn key() -> Key {
    Key::new((0..32).collect::<Vec<u8>>())
}

fn fault(code: &str) -> CodeError {
    match key_from(code) {
        Err(Error::Code(fault)) => fault,
        other => panic!("{code}: {other:?}"),
    }
}

/// From the Python packages `bech32m` and `blake3`.
#[test]
fn golden_code_and_subkeys() {
    assert_eq!(*recovery_code(&key()).unwrap(), CODE);
    assert_eq!(key_from(CODE).unwrap(), key());
    for (purpose, subkey) in [
        (
            "files",
            "a0b05d74e2bd343895994376376bbd7d1b42b4690a65ad8c80103b6c87332c23",
        ),
        (
            "",
            "8ab7dbb9a1781813ec70a6411da818bf825f62f950c4a7b03f53a33cbd81ec33",
        ),
        (
            "n\u{e9}",
            "423135fdad75a8fa4655639974249debd1fe036861b92f525225666947c38b02",
        ),
    ] {
        assert_eq!(
            hex::encode(derive(&key(), purpose).unwrap().expose_secret()),
            subkey
        );
    }
    let short = Key::new([0; 16]);
    assert!(matches!(derive(&short, "files"), Err(Error::KeyLength(16))));
    assert!(matches!(recovery_code(&short), Err(Error::KeyLength(16))));
}

#[test]
fn a_code_is_read_as_people_type_it() {
    let grouped: String = CODE
        .chars()
        .zip(
            [" ", "", "-", "", "\r\n", "", "\u{2013}"]
                .into_iter()
                .cycle(),
        )
        .map(|(own, gap)| format!("{gap}{own}"))
        .collect();
    for typed in [
        grouped,
        CODE.to_uppercase().replace('8', "B"),
        CODE.replace('0', "O")
            .replace('1', "l")
            .replace('6', "b")
            .replace("bkg", "Bkg"),
    ] {
        assert_eq!(key_from(&typed).unwrap(), key(), "{typed}");
    }
    let ones = Key::new([0xff; 32]);
    assert_eq!(
        key_from(
            &recovery_code(&ones)
                .unwrap()
                .replacen('l', "1", 3)
                .replace('l', "I")
        )
        .unwrap(),
        ones
    );
}

#[test]
fn each_fault_of_a_code_is_named() {
    assert_eq!(
        fault(&hex::encode(key().expose_secret())),
        CodeError::Prefix
    );
    assert_eq!(fault(""), CodeError::Prefix);
    assert_eq!(fault(&CODE[..61]), CodeError::Length(61));
    assert_eq!(fault(&format!("{CODE}q")), CodeError::Length(63));
    assert_eq!(
        fault(&CODE.replacen('s', " \u{e9}", 1)),
        CodeError::Character(8)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_code_is_bech32m_and_up_to_four_slips_are_caught(bytes: [u8; 32], slips in prop::collection::vec((4..62usize, "[qpzry9x8gf2tvdw0s3jn54khce6mua7l]"), 1..=4)) {
        let code = recovery_code(&Key::new(bytes)).unwrap().to_string();
        prop_assert_eq!(&code, &bech32::encode::<bech32::Bech32m>(bech32::Hrp::parse("bkg").unwrap(), &bytes).unwrap());
        prop_assert_eq!(key_from(&code).unwrap(), Key::new(bytes));
        let mut typed = code.clone();
        for (place, slip) in slips {
            typed.replace_range(place..=place, &slip);
        }
        prop_assert!(typed == code || fault(&typed) == CodeError::Mistyped);
    }
}

//! The construction that both locks share.

use bkg_core::templates::*;
use bkg_core::testing::seeded_rng;
use bkg_core::*;
use bkg_schemes::{GridLock, Guarded, Lock, Secret, SecretError};

use crate::calls::{enrol, fault, secret};
use crate::grid_lock::{LOCK, guarded};
use crate::made_up::{all_viewed, viewed};

fn password(text: &str) -> Guarded<GridLock> {
    LOCK.clone()
        .with_secret(Secret::password_with_cost(text, PasswordCost::new(8, 1).unwrap()).unwrap())
}

fn enrolled(lock: &Guarded<GridLock>) -> Enrollment<GridTemplate, Key> {
    enrol(lock, &all_viewed(1, 4).genuine)
}

/// `bytes` with bit `bit` flipped and the checksum mended.
pub(crate) fn tampered(bytes: &[u8], bit: usize) -> Vec<u8> {
    let mut body = bytes[..bytes.len() - 16].to_vec();
    body[bit / 8] ^= 1 << (bit % 8);
    [&body[..], &blake3::hash(&body).as_bytes()[..16]].concat()
}

#[test]
fn each_template_opens_under_its_own_secret_and_no_other() {
    let other_device = LOCK.clone().with_secret(Secret::device_key(&[8; 32]));
    let unguarded = LOCK.clone().without_secret_open_to_offline_guessing();
    let locks = [
        password("one"),
        password("two"),
        guarded(&LOCK),
        other_device,
        unguarded,
    ];
    for (owner, Enrollment { template, key }) in locks.iter().map(enrolled).enumerate() {
        for (index, lock) in locks.iter().enumerate() {
            match lock.key_gen(&viewed(1, 5), &template) {
                Ok(found) => assert!(index == owner && found == key),
                // Locks 0 and 1 have one kind of secret, and so have 2 and 3.
                Err(KeyGenError::Mismatch) => assert!(index != owner && index / 2 == owner / 2),
                Err(KeyGenError::Secret(SecretError::WrongKind { needed })) => {
                    assert!(index / 2 != owner / 2 && needed == template.seal().secret);
                }
                Err(other) => panic!("{other}"),
            }
        }
    }
}

#[test]
fn a_password_is_not_empty_and_is_the_same_composed_or_not() {
    assert_eq!(
        Secret::password("").unwrap_err(),
        SecretError::EmptyPassword
    );
    let Enrollment { template, key } = enrolled(&password("caf\u{e9}"));
    assert_eq!(
        password("cafe\u{301}")
            .key_gen(&viewed(1, 5), &template)
            .unwrap(),
        key
    );
    assert!(!format!("{:?}", Secret::password("hunter2")).contains("hunter2"));
}

#[test]
fn a_password_that_did_not_decode_or_has_a_control_character_locks_nothing() {
    for (text, expected) in [
        ("gr\u{fffd}n", SecretError::NotText),
        ("a\u{1b}[Db", SecretError::ControlCharacter),
        ("\u{feff}ab", SecretError::ControlCharacter),
        (" ", SecretError::EmptyPassword),
    ] {
        let outcome = fault(&password(text), &all_viewed(1, 4).genuine);
        assert!(matches!(outcome, EnrollError::Secret(found) if found == expected));
    }
}

#[test]
fn the_higher_of_two_costs_is_below_neither_unless_the_limit_forbids() {
    let cost = |mib: u32, passes| PasswordCost::new(1024 * mib, passes).unwrap();
    assert_eq!(cost(128, 1).at_least(cost(64, 3)), cost(128, 3));
    assert_eq!(cost(64, 16).at_least(cost(1024, 2)), cost(1024, 4));
}

#[test]
fn binding_moves_a_key_to_other_readings_and_another_secret() {
    let key = enrolled(&password("old")).key;
    let bound = password("new")
        .bind(&key, &all_viewed(2, 4).genuine, &mut seeded_rng(1))
        .unwrap();
    assert_eq!(
        password("new")
            .key_gen(&viewed(2, 5), &bound.template)
            .unwrap(),
        key
    );
    assert!(
        password("new")
            .bind(
                &Key::new([0; 16]),
                &all_viewed(2, 4).genuine,
                &mut seeded_rng(1)
            )
            .is_err()
    );
}

#[test]
fn only_its_description_can_change_in_a_template_that_opens_and_the_key_stays() {
    // A small budget keeps a thousand rejections quick.
    let parameters = GridParameters {
        budget: 4096,
        ..LOCK.profile().parameters().clone()
    };
    let lock = guarded(&GridLock::new(GridProfile::new(parameters).unwrap()));
    let Enrollment { template, key } = enrol(&lock, &vec![viewed(1, 0); 3]);
    assert!(lock.key_gen(&viewed(1, 0), &template).is_ok());
    let bytes = template.to_bytes().unwrap();
    let bits = 8 * (bytes.len() - 16);
    let seal_end = bits - 8 * template.blocks().as_flattened().len();
    // Every bit of the seal and of the memo's end, and a sample of the rest.
    let changed = (0..bits)
        .step_by(61)
        .chain(seal_end - 820..seal_end)
        .chain(bits - 160..bits);
    let decoded: Vec<_> = changed
        .flat_map(|bit| GridTemplate::from_bytes(&tampered(&bytes, bit)))
        .collect();
    assert!(decoded.len() > 1000);
    for changed in decoded {
        let parameters = GridParameters {
            provenance: template.profile().provenance.clone(),
            ..changed.profile().parameters().clone()
        };
        let is_same = parameters == *template.profile().parameters()
            && (changed.seal(), changed.blocks()) == (template.seal(), template.blocks());
        assert_eq!(
            lock.key_gen(&viewed(1, 0), &changed).ok(),
            is_same.then(|| key.clone())
        );
    }
}

#[test]
fn huge_costs_are_refused_when_a_template_is_decoded() {
    let template = enrolled(&password("one")).template;
    let bytes = template.to_bytes().unwrap();
    // The passes come just before the salt.
    let passes = bytes
        .windows(32)
        .position(|field| field == template.seal().salt)
        .unwrap()
        - 1;
    assert!(GridTemplate::from_bytes(&tampered(&bytes, 8 * passes + 1)).is_ok());
    let error = GridTemplate::from_bytes(&tampered(&bytes, 8 * passes + 6)).unwrap_err();
    assert!(error.to_string().contains("16 passes"), "{error}");

    assert!(PasswordCost::new(1 << 21, 1).is_err() && PasswordCost::new(1 << 20, 5).is_err());
    let parameters = GridParameters {
        budget: MAX_BUDGET + 1,
        ..LOCK.profile().parameters().clone()
    };
    assert!(GridProfile::new(parameters).is_err());
}

#[test]
fn a_search_can_be_cancelled() {
    let secret = secret();
    let template = enrolled(&guarded(&LOCK)).template;
    let outcome = Guarded::<GridLock>::open(&secret, &[viewed(2, 0)], &template, 1, |_| true);
    assert!(matches!(outcome, Err(KeyGenError::Cancelled)));
}

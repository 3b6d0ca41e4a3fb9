//! A key as text for paper: bech32m (BIP 350) with the prefix `bkg`. People store it, so it is frozen.

use bkg_core::Key;
use bkg_schemes::KEY_LEN;
use zeroize::Zeroizing;

use crate::subkey::lock_key;
use crate::{CodeError, Error};

const PREFIX: &str = "bkg";
/// Each stands for five bits.
const ALPHABET: &[u8; 32] = b"qpzry9x8gf2tvdw0s3jn54khce6mua7l";
const KEY_SYMBOLS: usize = (8 * KEY_LEN).div_ceil(5);
const CHECK_SYMBOLS: usize = 6;
const CODE_LEN: usize = PREFIX.len() + 1 + KEY_SYMBOLS + CHECK_SYMBOLS;

/// `key` as 62 letters and digits to write down. It starts with `bkg1`, and ends in a checksum that
/// catches any four slips. Whoever reads it has the key.
///
/// # Errors
///
/// [`Error::KeyLength`].
pub fn recovery_code(key: &Key) -> Result<Zeroizing<String>, Error> {
    let mut symbols = Zeroizing::new([0; KEY_SYMBOLS + CHECK_SYMBOLS]);
    regroup(lock_key(key)?, 8, &mut symbols[..KEY_SYMBOLS], 5);
    let check = remainder(&*symbols);
    for (place, symbol) in symbols[KEY_SYMBOLS..].iter_mut().rev().enumerate() {
        *symbol = (check >> (5 * place)) as u8 & 31;
    }
    let mut code = Zeroizing::new(String::with_capacity(CODE_LEN));
    code.extend([PREFIX, "1"]);
    code.extend(
        symbols
            .iter()
            .map(|&symbol| char::from(ALPHABET[usize::from(symbol)])),
    );
    Ok(code)
}

/// The key in a [`recovery_code`], as people type one from paper. Case, spaces, line breaks, dots and dashes
/// do not matter, and a character that codes never use is read as the one that it looks like.
///
/// # Errors
///
/// [`Error::Code`]. A key in hex is no code, since it has no checksum.
pub fn key_from(code: &str) -> Result<Key, Error> {
    let is_spacing = |own: &char| {
        own.is_whitespace() || matches!(own, '-' | '.' | ',' | '\u{2010}'..='\u{2015}' | '\u{feff}')
    };
    let mut typed = code.chars().filter(|own| !is_spacing(own));
    let mut starts_with = |expected| {
        typed
            .next()
            .is_some_and(|own| as_meant(own) == as_meant(expected))
    };
    if !PREFIX.chars().chain(['1']).all(&mut starts_with) {
        return Err(CodeError::Prefix.into());
    }
    let mut symbols = Zeroizing::new([0; KEY_SYMBOLS + CHECK_SYMBOLS]);
    let mut len = PREFIX.len() + 1;
    for (index, own) in typed.enumerate() {
        len += 1;
        let meant = if own == 'B' { '8' } else { as_meant(own) };
        let symbol = ALPHABET
            .iter()
            .position(|&known| char::from(known) == meant);
        symbols[index % (KEY_SYMBOLS + CHECK_SYMBOLS)] =
            symbol.ok_or(CodeError::Character(len))? as u8;
    }
    if len != CODE_LEN {
        return Err(CodeError::Length(len).into());
    }
    // The last symbol of the key has one bit of it, and four of zeros.
    if remainder(&*symbols) != 0 || symbols[KEY_SYMBOLS - 1] & 15 != 0 {
        return Err(CodeError::Mistyped.into());
    }
    let mut key = vec![0; KEY_LEN];
    regroup(&symbols[..KEY_SYMBOLS], 5, &mut key, 8);
    Ok(Key::new(key))
}

/// The alphabet leaves out 1, b, i and o.
fn as_meant(typed: char) -> char {
    match typed.to_ascii_lowercase() {
        '1' | 'i' => 'l',
        'b' => '6',
        'o' => '0',
        other => other,
    }
}

/// Copies bits, most significant first, between groups of two widths. Past the end of `from` they are zero.
fn regroup(from: &[u8], from_width: usize, to: &mut [u8], to_width: usize) {
    let bit = |at: usize| {
        from.get(at / from_width)
            .map_or(0, |group| group >> (from_width - 1 - at % from_width) & 1)
    };
    for (index, group) in to.iter_mut().enumerate() {
        *group = (0..to_width).fold(0, |bits, place| bits << 1 | bit(index * to_width + place));
    }
}

/// The remainder of the prefix and `symbols` under bech32m's code, which is 0 for a valid one.
fn remainder(symbols: &[u8]) -> u32 {
    const GENERATORS: [u32; 5] = [
        0x3b6a_57b2,
        0x2650_8e6d,
        0x1ea1_19fa,
        0x3d42_33dd,
        0x2a14_62b3,
    ];
    const BECH32M: u32 = 0x2bc8_30a3;
    let high = PREFIX.bytes().map(|byte| byte >> 5);
    let low = PREFIX.bytes().map(|byte| byte & 31);
    let step = |sum: u32, symbol: u8| {
        let carried = GENERATORS
            .iter()
            .zip(25..)
            .map(|(generator, bit)| (sum >> bit & 1) * generator);
        carried.fold((sum & 0x1ff_ffff) << 5 | u32::from(symbol), |sum, term| {
            sum ^ term
        })
    };
    high.chain([0])
        .chain(low)
        .chain(symbols.iter().copied())
        .fold(1, step)
        ^ BECH32M
}

use std::fmt;

use bkg_core::subtle::Choice;
use bkg_core::templates::HaoWahTemplate;
use bkg_core::{ConstantTimeEq, ExposeSecret, Key, KeyGenError, TemplateError};
use crypto_bigint::modular::{FixedMontyForm, FixedMontyParams};
use crypto_bigint::{NonZero, Odd, U192, U1024};
use dsa::signature::SignatureEncoding;
use dsa::{BoxedUint, Components, SigningKey, VerifyingKey};
use pkcs8::{EncodePublicKey, LineEnding};
use sha1::{Digest, Sha1};
use zeroize::{ZeroizeOnDrop, Zeroizing};

// A 1024/160 DSA group, generated for this project with `openssl genpkey -genparam`.
const P: Odd<U1024> = Odd::<U1024>::from_be_hex(concat!(
    "89f8fb44483ac878687cef8f49ed4f0f9c92d7b2f155224fbf3f0a9751289737",
    "ef96efd6f8ff7dc040af4c817acd5df72d9a81c0927e3324e1cd9185c34829b1",
    "7b025cef7448c516141001a6b0dca4a0d292d1af3dda1bb4246a9ff1af1d3e3d",
    "38576915d4b2c71c7510841bc8ed6a8bba18b2624619f164f42f7933909bd37f",
));
const Q: U192 = U192::from_be_hex("00000000f280605f6558677686051dbb6e45237e4d7d2f5d");
const G: U1024 = U1024::from_be_hex(concat!(
    "3fb4368acc63dcc21073484979b0441f12f14daaa465f846d0edef59885f3424",
    "a982c0b2150aeabc3884dbf3172d130c30749c507e28b3d6a8ad6183115ba48c",
    "2d2fef07c81485a256c5882562be0bee7f00c33b8e1d00701f3f46a50de67d61",
    "9d44728250edc75b701c1791b19230726611b855cde484156d955ea4cfa37db1",
));
const MODULUS: FixedMontyParams<{ U1024::LIMBS }> = FixedMontyParams::new_vartime(P);
const Q_LESS_ONE: NonZero<U192> = NonZero::<U192>::new_unwrap(Q.wrapping_sub(&U192::ONE));

const PRIVATE_LEN: usize = 20;

/// The key of [Hao-Wah](super::HaoWah): a DSA private key. As bytes it is x, big-endian.
#[derive(Clone, PartialEq, Eq)]
pub struct HaoWahKey {
    x: Key,
    y: Vec<u8>,
}

impl HaoWahKey {
    /// The key for `segments`, if it matches the template's public key.
    ///
    /// # Errors
    ///
    /// [`KeyGenError::Mismatch`] if it does not, or [`KeyGenError::Template`] if the public key is
    /// not in the DSA group.
    pub fn from_segments(segments: &[u32], template: &HaoWahTemplate) -> Result<Self, KeyGenError> {
        let key = Self::derive(segments);
        match key.y == template.public_key() {
            true => Ok(key),
            // The group check costs as much as the derivation, and a match makes it needless.
            false => Err(verifying_key(template.public_key())
                .map_or_else(Into::into, |_| KeyGenError::Mismatch)),
        }
    }

    /// The DER signature of `message`, with SHA-1 and a deterministic nonce (RFC 6979).
    ///
    /// `openssl dgst -sha1 -verify` accepts it with the [public key](public_key_pem).
    ///
    /// # Errors
    ///
    /// If DSA rejects the key or the nonce, which has a negligible chance.
    pub fn sign(&self, message: &[u8]) -> Result<Vec<u8>, KeyGenError> {
        let failed = |cause: &dyn fmt::Display| KeyGenError::Other(cause.to_string().into());
        let x =
            BoxedUint::from_be_slice(self.x.expose_secret(), U192::BITS).map_err(|e| failed(&e))?;
        let key =
            SigningKey::from_components(verifying_key(&self.y)?, x).map_err(|e| failed(&e))?;
        let signature = key.sign_prehashed_rfc6979::<Sha1>(&Sha1::digest(message));
        Ok(signature.map_err(|e| failed(&e))?.to_vec())
    }

    /// x = 1 + SHA-1(segments as big-endian u32) mod (q − 1), and y = g^x mod p.
    pub(super) fn derive(segments: &[u32]) -> Self {
        let mut hash = Sha1::new();
        segments
            .iter()
            .for_each(|segment| hash.update(segment.to_be_bytes()));
        let mut wide = Zeroizing::new([0; U192::BYTES]);
        wide[U192::BYTES - PRIVATE_LEN..].copy_from_slice(&hash.finalize());
        let x = Zeroizing::new(
            U192::from_be_slice(&*wide)
                .rem(&Q_LESS_ONE)
                .wrapping_add(&U192::ONE),
        );
        let y = FixedMontyForm::new(&G, &MODULUS).pow(&*x).retrieve();
        Self {
            x: Key::new(&x.to_be_bytes()[U192::BYTES - PRIVATE_LEN..]),
            y: y.to_be_bytes().to_vec(),
        }
    }

    pub(super) fn public_key(&self) -> &[u8] {
        &self.y
    }
}

/// The template's public key as PEM, in the SubjectPublicKeyInfo form that OpenSSL reads.
///
/// # Errors
///
/// If the public key is not in the DSA group.
pub fn public_key_pem(template: &HaoWahTemplate) -> Result<String, TemplateError> {
    let pem = verifying_key(template.public_key())?.to_public_key_pem(LineEnding::LF);
    pem.map_err(|cause| TemplateError::Invalid(cause.to_string()))
}

fn verifying_key(y: &[u8]) -> Result<VerifyingKey, TemplateError> {
    let invalid = || TemplateError::Invalid("the public key is not in the DSA group".into());
    let p = BoxedUint::from(P.get());
    // dsa panics on a y with fewer limbs than p, so the width is fixed here.
    let y = BoxedUint::from_be_slice(y, U1024::BITS)
        .ok()
        .filter(|y| *y < p);
    let group = Components::from_components_unchecked(p, Q.into(), G.into());
    VerifyingKey::from_components(group.map_err(|_| invalid())?, y.ok_or_else(invalid)?)
        .map_err(|_| invalid())
}

impl ExposeSecret for HaoWahKey {
    fn expose_secret(&self) -> &[u8] {
        self.x.expose_secret()
    }
}

impl ConstantTimeEq for HaoWahKey {
    fn ct_eq(&self, other: &Self) -> Choice {
        self.x.ct_eq(&other.x)
    }
}

impl ZeroizeOnDrop for HaoWahKey {}

impl fmt::Debug for HaoWahKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("HaoWahKey(..)")
    }
}

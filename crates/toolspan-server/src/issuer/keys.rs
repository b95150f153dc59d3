//! The public keys with which an issuer signs.

use jsonwebtoken::jwk::{Jwk, KeyAlgorithm, KeyOperations, PublicKeyUse};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde_json::Value;

pub(super) struct Keys(Vec<Key>);

struct Key {
    id: Option<String>,
    /// The only one that it is for, if the issuer says.
    algorithm: Option<KeyAlgorithm>,
    public: DecodingKey,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

impl Keys {
    /// None unless it is a JWK set. A key that we cannot use does not spoil the others.
    pub fn read(json: &[u8]) -> Option<Self> {
        let set: KeySet = serde_json::from_slice(json).ok()?;
        Some(Self(set.keys.into_iter().filter_map(Key::read).collect()))
    }

    /// Those that may have signed a token with this header.
    pub fn fitting(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        self.0.iter().filter(|key| key.fits(header)).map(|key| &key.public)
    }
}

impl Key {
    fn read(json: Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(json).ok()?;
        let public = DecodingKey::from_jwk(&jwk).ok()?;
        let about = jwk.common;
        let verifies = about.public_key_use.is_none_or(|purpose| purpose == PublicKeyUse::Signature)
            && about.key_operations.is_none_or(|operations| operations.contains(&KeyOperations::Verify));
        verifies.then_some(Self { id: about.key_id, algorithm: about.key_algorithm, public })
    }

    fn fits(&self, header: &Header) -> bool {
        self.public.family() == header.alg.family()
            && self.algorithm.is_none_or(|algorithm| algorithm == header.alg.into())
            && (header.kid.is_none() || header.kid == self.id)
    }
}

/// Whoever can check an HMAC can also make one, so it proves nothing under a published key.
pub(super) fn is_asymmetric(header: &Header) -> bool {
    header.alg.family() != AlgorithmFamily::Hmac
}

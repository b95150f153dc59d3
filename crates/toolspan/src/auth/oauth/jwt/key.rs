//! A private key in any of the usual envelopes, as the PKCS#8 that every host can sign with.

use super::der::{self, FIRST_OPTIONAL, INTEGER, OBJECT_ID, OCTET_STRING, SEQUENCE};
use super::pem;
use crate::options::{Credential, JwtAlgorithm};

const RSA: &[u8] = &[0x2a, 0x86, 0x48, 0x86, 0xf7, 0x0d, 0x01, 0x01, 0x01];
const ELLIPTIC_CURVE: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 0x02, 0x01];
const P256: &[u8] = &[0x2a, 0x86, 0x48, 0xce, 0x3d, 0x03, 0x01, 0x07];
const P384: &[u8] = &[0x2b, 0x81, 0x04, 0x00, 0x22];
const P521: &[u8] = &[0x2b, 0x81, 0x04, 0x00, 0x23];
const ED25519: &[u8] = &[0x2b, 0x65, 0x70];
const NULL: [u8; 2] = [0x05, 0x00];
const VERSION_0: [u8; 3] = [INTEGER, 1, 0];
/// RFC 7518 asks for 2048 bits.
const SHORTEST_MODULUS_BYTES: usize = 256;

const DAMAGED: &str = "is damaged or cut short";
const ENCRYPTED: &str = "is encrypted; `openssl pkey` writes it without its password";

pub(super) struct PrivateKey {
    pub pkcs8: Vec<u8>,
    pub algorithm: JwtAlgorithm,
    /// The first one that stands beside the key, in DER.
    pub certificate: Option<Vec<u8>>,
}

impl PrivateKey {
    /// The error completes "The key …", and quotes nothing of it.
    pub fn of(credential: &Credential) -> Result<Self, String> {
        let text = credential.private_key.as_deref().unwrap_or_default();
        let pkcs8 = pkcs8_in(text)?;
        let suitable = algorithms_for(&pkcs8)?;
        let algorithm = credential.algorithm.unwrap_or(suitable[0]);
        if !suitable.contains(&algorithm) {
            return Err(format!("cannot sign with {algorithm:?}; it suits {:?}", suitable[0]));
        }
        let certificate = pem::blocks(text).find(|block| block.label == "CERTIFICATE");
        Ok(Self { pkcs8, algorithm, certificate: certificate.and_then(|block| block.decode()) })
    }
}

fn pkcs8_in(text: &str) -> Result<Vec<u8>, &'static str> {
    let Some(block) = pem::blocks(text).find(|block| block.label.ends_with("PRIVATE KEY")) else {
        return Err(match pem::blocks(text).next() {
            Some(_) => "holds only a certificate or a public key",
            None => "is not the text of a key in PEM, or of a service account's file",
        });
    };
    let pkcs8 = match block.label {
        "ENCRYPTED PRIVATE KEY" => return Err(ENCRYPTED),
        _ if block.body.contains("4,ENCRYPTED") => return Err(ENCRYPTED),
        "PRIVATE KEY" => block.decode(),
        "RSA PRIVATE KEY" => block.decode().and_then(|pkcs1| enveloped(&pkcs1, RSA, &NULL)),
        "EC PRIVATE KEY" => {
            block.decode().and_then(|sec1| enveloped(&sec1, ELLIPTIC_CURVE, curve_of(&sec1)?))
        }
        _ => return Err("is not in PKCS#8, PKCS#1 or SEC1"),
    };
    pkcs8.ok_or(DAMAGED)
}

fn curve_of(mut sec1: &[u8]) -> Option<&[u8]> {
    let key = &mut der::take(&mut sec1, SEQUENCE)?;
    der::take(key, INTEGER)?;
    der::take(key, OCTET_STRING)?;
    der::take(key, FIRST_OPTIONAL)
}

fn enveloped(key: &[u8], kind: &[u8], parameters: &[u8]) -> Option<Vec<u8>> {
    let algorithm = der::element(SEQUENCE, &[&der::element(OBJECT_ID, kind)?, parameters].concat())?;
    der::element(SEQUENCE, &[&VERSION_0[..], &algorithm, &der::element(OCTET_STRING, key)?].concat())
}

/// The default comes first.
fn algorithms_for(pkcs8: &[u8]) -> Result<&'static [JwtAlgorithm], &'static str> {
    use JwtAlgorithm::*;

    let (mut algorithm, key) = unwrapped(pkcs8).ok_or(DAMAGED)?;
    match (der::take(&mut algorithm, OBJECT_ID), der::take(&mut algorithm, OBJECT_ID)) {
        (Some(RSA), _) if modulus_of(key).ok_or(DAMAGED)?.len() < SHORTEST_MODULUS_BYTES => {
            Err("has fewer than 2048 bits")
        }
        (Some(RSA), _) => Ok(&[RS256, RS384, RS512, PS256, PS384, PS512]),
        (Some(ELLIPTIC_CURVE), Some(P256)) => Ok(&[ES256]),
        (Some(ELLIPTIC_CURVE), Some(P384)) => Ok(&[ES384]),
        (Some(ELLIPTIC_CURVE), Some(P521)) => Ok(&[ES512]),
        (Some(ED25519), _) => Ok(&[EdDSA]),
        _ => Err("is not for RSA, P-256, P-384, P-521 or Ed25519"),
    }
}

/// What the envelope says of its key, and the key.
fn unwrapped(mut pkcs8: &[u8]) -> Option<(&[u8], &[u8])> {
    let envelope = &mut der::take(&mut pkcs8, SEQUENCE)?;
    der::take(envelope, INTEGER)?;
    Some((der::take(envelope, SEQUENCE)?, der::take(envelope, OCTET_STRING)?))
}

fn modulus_of(mut pkcs1: &[u8]) -> Option<&[u8]> {
    let key = &mut der::take(&mut pkcs1, SEQUENCE)?;
    der::take(key, INTEGER)?;
    der::take(key, INTEGER)
}

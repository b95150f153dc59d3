//! Signs with aws-lc, which TLS uses too.

use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{
    self as aws_lc, EcdsaKeyPair, EcdsaSigningAlgorithm, Ed25519KeyPair, RsaEncoding, RsaKeyPair,
};
use base64::prelude::{BASE64_STANDARD, Engine};
use toolspan::{JwtAlgorithm, SignStep};

type Signed = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// The signature that `step` asks for, or the reason that its key cannot give one.
pub fn sign(step: &SignStep) -> Result<Vec<u8>, String> {
    try_sign(step).map_err(|error| format!("it was rejected ({error})"))
}

fn try_sign(step: &SignStep) -> Signed {
    let (key, message) = (&BASE64_STANDARD.decode(&step.key)?, step.message.as_bytes());
    match step.algorithm {
        JwtAlgorithm::RS256 => rsa(&aws_lc::RSA_PKCS1_SHA256, key, message),
        JwtAlgorithm::RS384 => rsa(&aws_lc::RSA_PKCS1_SHA384, key, message),
        JwtAlgorithm::RS512 => rsa(&aws_lc::RSA_PKCS1_SHA512, key, message),
        JwtAlgorithm::PS256 => rsa(&aws_lc::RSA_PSS_SHA256, key, message),
        JwtAlgorithm::PS384 => rsa(&aws_lc::RSA_PSS_SHA384, key, message),
        JwtAlgorithm::PS512 => rsa(&aws_lc::RSA_PSS_SHA512, key, message),
        JwtAlgorithm::ES256 => ecdsa(&aws_lc::ECDSA_P256_SHA256_FIXED_SIGNING, key, message),
        JwtAlgorithm::ES384 => ecdsa(&aws_lc::ECDSA_P384_SHA384_FIXED_SIGNING, key, message),
        JwtAlgorithm::ES512 => ecdsa(&aws_lc::ECDSA_P521_SHA512_FIXED_SIGNING, key, message),
        JwtAlgorithm::EdDSA => Ok(Ed25519KeyPair::from_pkcs8(key)?.try_sign(message)?.as_ref().to_vec()),
    }
}

fn rsa(padding: &'static dyn RsaEncoding, key: &[u8], message: &[u8]) -> Signed {
    let key = RsaKeyPair::from_pkcs8(key)?;
    let mut signature = vec![0; key.public_modulus_len()];
    key.sign(padding, &SystemRandom::new(), message, &mut signature)?;
    Ok(signature)
}

fn ecdsa(curve: &'static EcdsaSigningAlgorithm, key: &[u8], message: &[u8]) -> Signed {
    Ok(EcdsaKeyPair::from_pkcs8(curve, key)?.sign(&SystemRandom::new(), message)?.as_ref().to_vec())
}

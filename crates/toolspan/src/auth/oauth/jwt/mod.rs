//! The JWTs by which a private key stands in for a grant or for a client's secret (RFC 7523).
//!
//! The core reads the key and writes the JWT. The host only signs.

mod der;
mod key;
mod pem;
mod service_account;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use key::PrivateKey;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::OAuth;
use crate::machine::{Host, Reply, SignStep, Step};
use crate::options::{Credential, Grant, Language};
use crate::secret_store::is_secret_reference;

/// Short, since whoever sees a JWT can use it, yet longer than clocks commonly differ by.
const LIFETIME_SECONDS: u64 = 300;

/// What a JWT is sent as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Assertion {
    Grant,
    Client,
}

/// Checks a credential's `private_key`, and takes in what else a service account's file says.
pub(super) fn prepare(credential: &mut Credential, language: Language) -> Result<(), String> {
    if credential.private_key.as_deref().is_none_or(is_secret_reference) {
        return Ok(());
    }
    let complain = |fault| format!("has a `{}` that {fault}", language.option("private_key"));
    service_account::unpack(credential).map_err(complain)?;
    PrivateKey::of(credential).map(drop).map_err(complain)
}

/// A new JWT for the endpoint at `audience`. The error is the reason that there is none.
pub(super) async fn issue(
    host: &Host,
    oauth: &OAuth,
    assertion: Assertion,
    audience: &Url,
) -> Result<String, String> {
    let credential = &oauth.credential;
    let key = PrivateKey::of(credential).map_err(|fault| format!("the private key {fault}"))?;
    let id = BASE64_URL_SAFE_NO_PAD.encode(host.random().await);
    let claims = claims(oauth, assertion, audience, &id, host.now() as u64);
    let [header, claims] =
        [header(credential, &key), claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string()));
    let message = format!("{header}.{claims}");
    let step = SignStep {
        algorithm: key.algorithm,
        key: BASE64_STANDARD.encode(key.pkcs8),
        message: message.clone(),
    };
    match host.ask(Step::Sign(step)).await {
        Reply::Signature(signature) => Ok(format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature))),
        Reply::Failed(reason) => Err(format!("the private key cannot sign: {reason}")),
        _ => Err("this host cannot sign with a private key".to_owned()),
    }
}

fn header(credential: &Credential, key: &PrivateKey) -> Value {
    let mut header = json!({ "alg": key.algorithm, "typ": "JWT" });
    if let Some(id) = &credential.key_id {
        header["kid"] = id.trim().into();
    }
    // Microsoft knows a key by its certificate.
    if let Some(certificate) = &key.certificate {
        header["x5t#S256"] = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(certificate)).into();
    }
    header
}

fn claims(oauth: &OAuth, assertion: Assertion, audience: &Url, id: &str, now: u64) -> Value {
    let Credential { client_id, subject, claims: stated, .. } = &oauth.credential;
    // Where both are sent, the credential's claims are about the grant.
    let is_stated = assertion == Assertion::Grant || oauth.grant != Grant::JwtBearer;
    let issuer = stated.get("iss").filter(|_| is_stated).or(client_id.as_ref());
    let subject = subject.as_ref().filter(|_| assertion == Assertion::Grant).or(issuer);
    let mut claims = Map::from_iter([
        ("iss".to_owned(), json!(issuer)),
        ("sub".to_owned(), json!(subject)),
        ("aud".to_owned(), json!(audience.as_str())),
        ("jti".to_owned(), json!(id)),
    ]);
    claims.extend(stated.iter().filter(|_| is_stated).map(|(name, value)| (name.clone(), json!(value))));
    claims.retain(|_, value| *value != "");
    claims.extend([
        ("iat".to_owned(), json!(now)),
        ("exp".to_owned(), json!(now.saturating_add(LIFETIME_SECONDS))),
    ]);
    claims.into()
}

//! AWS Signature Version 4, in the `Authorization` header.

mod canonical;
mod scope;

use std::time::{Duration, UNIX_EPOCH};

use canonical::CanonicalRequest;
use hmac::{Hmac, KeyInit, Mac};
use scope::{Hints, Scope};
use sha2::{Digest, Sha256};
use url::Url;

use super::keys::sendable;
use super::scheme::{Attempt, AuthScheme, Endpoint, is_wanted};
use crate::machine::{Failure, Host, Request, Response};
use crate::model::ArgumentLocation as In;
use crate::options::{Credential, Language};
use crate::secret_store::is_secret_reference;
use crate::transport::{Attachment, Draft, Signing, Unsigned, headers};

const ALGORITHM: &str = "AWS4-HMAC-SHA256";
const PAYLOAD_HEADER: &str = "x-amz-content-sha256";
const UNSIGNED_PAYLOAD: &str = "UNSIGNED-PAYLOAD";
/// The end of the year 9999, past which a date cannot be written.
const LAST_SECOND: f64 = 253_402_300_799.0;

pub(super) struct AwsSignature {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
    stated: Hints,
    is_typed: bool,
    /// The only security scheme that it is for.
    only_for: Option<String>,
}

impl AwsSignature {
    /// The error completes "The option `auth` …".
    pub fn new(credential: &Credential, only_for: Option<&str>, language: Language) -> Result<Self, String> {
        let Credential { access_key_id, secret_access_key, session_token, region, service, .. } = credential;
        let needed =
            |field: &Option<String>, name| sendable(field.as_deref(), name, language).map(str::to_owned);
        // An unset variable, such as AWS_SESSION_TOKEN, often arrives as empty text.
        let optional = |field: &Option<String>, name| match field.as_deref().map(str::trim) {
            None | Some("") => Ok(None),
            Some(_) => needed(field, name).map(Some),
        };
        let stated = Hints { region: optional(region, "region")?, service: optional(service, "service")? };
        for (name, value, example) in
            [("region", &stated.region, "eu-west-1"), ("service", &stated.service, "s3")]
        {
            if value.as_ref().is_some_and(|value| !scope::is_name(value) && !is_secret_reference(value)) {
                return Err(format!("needs a name such as `{example}` in `{}`", language.option(name)));
            }
        }
        Ok(Self {
            access_key_id: needed(access_key_id, "access_key_id")?,
            secret_access_key: needed(secret_access_key, "secret_access_key")?,
            session_token: optional(session_token, "session_token")?,
            stated,
            is_typed: credential.kind.is_some(),
            only_for: only_for.map(str::to_owned),
        })
    }

    /// None too for a reference that has not been resolved.
    pub fn region(&self) -> Option<&str> {
        self.stated.region.as_deref().filter(|region| scope::is_name(region))
    }

    /// What follows the algorithm's name in `Authorization`. `time` is as in `X-Amz-Date`.
    fn authorization(&self, request: &CanonicalRequest, scope: &Scope, time: &str) -> String {
        let parts = [&time[..8], &scope.region, &scope.service, "aws4_request"];
        let mut key = format!("AWS4{}", self.secret_access_key).into_bytes();
        for part in parts {
            key = hmac(&key, part);
        }
        let (scope, digest) = (parts.join("/"), hex(&Sha256::digest(&request.text)));
        let signature = hex(&hmac(&key, &format!("{ALGORITHM}\n{time}\n{scope}\n{digest}")));
        format!(
            "Credential={}/{scope}, SignedHeaders={}, Signature={signature}",
            self.access_key_id, request.signed_headers
        )
    }
}

impl AuthScheme for AwsSignature {
    fn plan(&self, endpoint: &Endpoint<'_>) -> Vec<Attachment> {
        if !is_wanted(endpoint.security, self.only_for.as_deref(), self.is_typed) {
            return Vec::new();
        }
        let token = self.session_token.iter().map(|token| header("x-amz-security-token", token));
        token.chain([Attachment::authorization(ALGORITHM, "")]).collect()
    }

    fn respell(&self, url: &mut Url, endpoint: &Endpoint<'_>) {
        if let Ok(scope) = Scope::find(&self.stated, endpoint) {
            canonical::respell(url, &scope);
        }
    }

    fn sign<'a>(&'a self, attempt: Attempt<'a>, attachments: &'a mut Vec<Attachment>) -> Signing<'a, ()> {
        Box::pin(async move {
            let Attempt { request: draft, attached, endpoint, host, .. } = attempt;
            let scope = Scope::find(&self.stated, &endpoint).map_err(unsigned)?;
            let Request { headers: mut sent, url, .. } = draft.reveal(attached);
            let is_waived = |(name, value): &(String, String)| {
                name.eq_ignore_ascii_case(PAYLOAD_HEADER) && value == UNSIGNED_PAYLOAD
            };
            let payload = if sent.iter().any(is_waived) {
                UNSIGNED_PAYLOAD.to_owned()
            } else {
                payload_digest(host, draft).await.map_err(unsigned)?
            };

            // The time is read only now, since a long file takes a while to hash.
            let time = timestamp(host.now());
            attachments.retain(|attachment| !attachment.is_pending());
            attachments.push(header("x-amz-date", &time));
            if scope.wants_payload_header()
                || sent.iter().any(|(name, _)| name.eq_ignore_ascii_case(PAYLOAD_HEADER))
            {
                attachments.push(header(PAYLOAD_HEADER, &payload));
            }
            for Attachment { name, secret, .. } in attachments.iter() {
                headers::set(&mut sent, name, secret.clone());
            }
            if let Some(body) = &draft.files {
                headers::set(&mut sent, "content-type", body.media_type.clone());
            }

            let query = url.split_once('?').map_or("", |(_, query)| query);
            let request = CanonicalRequest::new(draft, query, &sent, &payload, &scope);
            attachments
                .push(Attachment::authorization(ALGORITHM, &self.authorization(&request, &scope, &time)));
            Ok(())
        })
    }
}

/// Of the bytes that will be sent. Files are read in parts, and a request is broken off if one changes afterwards.
async fn payload_digest(host: &Host, draft: &Draft) -> Result<String, String> {
    let mut digest = Sha256::new();
    match &draft.files {
        Some(body) => body.read_each(host, |chunk| digest.update(chunk)).await?,
        None => digest.update(draft.body.as_deref().unwrap_or_default()),
    }
    Ok(hex(&digest.finalize()))
}

/// Such as `20270105T073000Z`.
fn timestamp(now: f64) -> String {
    let time = UNIX_EPOCH + Duration::from_secs(now.min(LAST_SECOND) as u64);
    humantime::format_rfc3339_seconds(time).to_string().replace(['-', ':'], "")
}

fn hmac(key: &[u8], message: &str) -> Vec<u8> {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
    mac.chain_update(message).finalize().into_bytes().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn header(name: &str, value: &str) -> Attachment {
    Attachment::new(In::Header, name, value)
}

fn unsigned(reason: String) -> Unsigned {
    Unsigned { lacking: "AWS signature", response: Response::failed(Failure::Refused, reason).into() }
}

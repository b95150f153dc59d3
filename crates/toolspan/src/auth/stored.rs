//! Secrets that a catalog only refers to. They are asked for just before each request is sent, so a rotated one
//! is used at once, and listing tools or asking for approval needs none.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::Credentials;
use crate::machine::{Host, Reply, Step};
use crate::model::ArgumentLocation;
use crate::options::Language;
use crate::transport::{Attachment, headers};
use crate::{Error, ErrorKind, Result};

/// The start of a reference to the vault, which is the only place that toolspan writes a secret to.
pub(crate) const VAULT: &str = "keyring:";
/// `secret:` is for the program's own resolver. The list is closed, since a literal secret may hold a colon too.
const SCHEMES: [&str; 4] = ["env:", "file:", VAULT, "secret:"];

/// Whether `text` says where a secret is, and is not itself one.
pub fn is_secret_reference(text: &str) -> bool {
    SCHEMES.iter().any(|scheme| text.strip_prefix(scheme).is_some_and(|name| !name.is_empty()))
}

/// Each reference with its secret, or the reason that there is none.
#[derive(Default)]
pub struct Resolved(pub BTreeMap<String, Result<String, String>>);

/// From the plain values that a binding has: a reference, and either its secret or the reason.
impl FromIterator<(String, Option<String>, Option<String>)> for Resolved {
    fn from_iter<I: IntoIterator<Item = (String, Option<String>, Option<String>)>>(found: I) -> Self {
        Self(
            found
                .into_iter()
                .map(|(reference, secret, why)| (reference, secret.ok_or(why.unwrap_or_default())))
                .collect(),
        )
    }
}

#[derive(Default)]
pub(crate) struct Stored {
    /// In Rust's spelling. Null where there is none.
    pub auth: Value,
    pub headers: BTreeMap<String, String>,
}

impl Stored {
    pub fn references(&self) -> Vec<String> {
        let mut found: Vec<String> = self.headers.values().cloned().collect();
        each_reference(&mut self.auth.clone(), &mut |reference| found.push(reference.clone()));
        found.sort();
        found.dedup();
        found
    }

    pub async fn resolve(&self, host: &Host) -> Resolved {
        let mut resolved = Resolved::default();
        for reference in self.references() {
            let secret = match host.ask(Step::Secret(reference.clone())).await {
                Reply::Response(found) => match found.failure {
                    None => String::from_utf8(found.body).map_err(|_| "it is not UTF-8 text".to_owned()),
                    Some((_, reason)) => Err(reason),
                },
                _ => Err("the host resolves no secrets".to_owned()),
            };
            resolved.0.insert(reference, secret);
        }
        resolved
    }

    pub fn auth(&self, resolved: &Resolved) -> Result<Value> {
        let (mut auth, mut outcome) = (self.auth.clone(), Ok(()));
        each_reference(&mut auth, &mut |reference| match secret(resolved, reference) {
            Ok(secret) => *reference = secret.to_owned(),
            Err(error) => outcome = Err(error),
        });
        outcome.map(|()| auth)
    }

    pub fn credentials(&self, resolved: &Resolved) -> Result<Credentials> {
        let mut credentials = Credentials::read(&self.auth(resolved)?, Language::Rust)?;
        if let Some(oauth) = credentials.oauth.as_mut().and_then(Arc::get_mut) {
            let holds_it = |reference: &&String| {
                reference.starts_with(VAULT)
                    && secret(resolved, reference)
                        .is_ok_and(|token| Some(token) == oauth.credential.refresh_token.as_deref())
            };
            oauth.kept_at = resolved.0.keys().find(holds_it).cloned();
        }
        Ok(credentials)
    }

    pub fn headers(&self, resolved: &Resolved) -> Result<Vec<Attachment>> {
        let attachment = |(name, reference): (&String, &String)| {
            let value = secret(resolved, reference)?.trim();
            headers::check_configured_value(name, value)?;
            Ok(Attachment::new(ArgumentLocation::Header, name, value))
        };
        self.headers.iter().map(attachment).collect()
    }
}

/// The secret itself, without what an editor adds to a file.
pub fn trim_secret(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n'])
}

fn secret<'a>(resolved: &'a Resolved, reference: &str) -> Result<&'a str> {
    let reason = match resolved.0.get(reference) {
        Some(Ok(secret)) if !trim_secret(secret).is_empty() => return Ok(trim_secret(secret)),
        Some(Ok(_)) => "it is empty",
        Some(Err(reason)) => reason,
        None => "it was not given",
    };
    Err(Error::new(ErrorKind::MissingSecret, format!("The secret `{reference}` cannot be read: {reason}")))
}

fn each_reference(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) if is_secret_reference(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_reference(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|member| each_reference(member, visit)),
        _ => {}
    }
}

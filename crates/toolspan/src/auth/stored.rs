//! Secrets that a catalog only refers to. They are asked for just before each request is sent, so a rotated one
//! is used at once, and listing tools or asking for approval needs none.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::fields::{add_all_secrets, map_credentials};
use super::masking::add_with_parts;
use super::{SecretMemory, TokenCache};
use crate::Result;
use crate::machine::Host;
use crate::model::ArgumentLocation;
use crate::options::Language;
use crate::redact::{MASK, Secrets};
use crate::secret_store::{self, Resolved, VAULT, is_secret_reference};
use crate::transport::{Attachment, headers};

#[derive(Clone)]
pub(crate) struct Stored {
    /// In Rust's spelling. Null where there is none.
    pub auth: Value,
    pub headers: BTreeMap<String, String>,
    /// That of the whole catalog, so that it outlasts a change to this API.
    pub memory: Arc<SecretMemory>,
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
        secret_store::find_all(host, self.references()).await
    }

    pub fn auth(&self, resolved: &Resolved) -> Result<Value> {
        let (mut auth, mut outcome) = (self.auth.clone(), Ok(()));
        each_reference(&mut auth, &mut |reference| match resolved.secret(reference) {
            Ok(secret) => *reference = secret.to_owned(),
            Err(error) => outcome = Err(error),
        });
        outcome.map(|()| auth)
    }

    /// For a request that is given [`Self::auth`] as literals: a refresh token that it replaces is stored all the same.
    pub fn keep_refresh_tokens(&self, resolved: &Resolved, tokens: &TokenCache) {
        _ = map_credentials(&self.auth, &mut |credential| {
            if let Some(reference) = credential.get("refresh_token").and_then(Value::as_str) {
                tokens.store_at(resolved.secret(reference)?, reference);
            }
            Ok(Value::Null)
        });
    }

    /// The secrets among what was resolved, which the whole catalog masks from now on. A user name may be none.
    pub(super) fn learn(&self, resolved: &Resolved) -> Secrets {
        let (mut secrets, mut auth) = (Secrets::default(), self.auth.clone());
        each_reference(&mut auth, &mut |reference| {
            *reference = resolved.secret(reference).unwrap_or(MASK).to_owned();
        });
        add_all_secrets(&auth, Language::Rust, &mut secrets);
        for (name, reference) in &self.headers {
            add_with_parts(&mut secrets, name, resolved.secret(reference).unwrap_or(MASK));
        }
        let owner = resolved.0.keys().map(String::as_str).collect::<Vec<_>>().join(" ");
        self.memory.remember(owner, &secrets.added().collect::<Vec<_>>());
        secrets
    }

    pub fn headers(&self, resolved: &Resolved) -> Result<Vec<Attachment>> {
        let attachment = |(name, reference): (&String, &String)| {
            let value = resolved.secret(reference)?.trim();
            headers::check_configured_value(name, value)?;
            Ok(Attachment::new(ArgumentLocation::Header, name, value))
        };
        self.headers.iter().map(attachment).collect()
    }
}

/// The reference that led to `secret`. One in the vault comes first, since that can be written.
pub(super) fn reference_to(secret: &str, resolved: &Resolved) -> Option<String> {
    let leading_there =
        resolved.0.keys().filter(|reference| resolved.secret(reference).is_ok_and(|found| found == secret));
    leading_there.max_by_key(|reference| reference.starts_with(VAULT)).cloned()
}

fn each_reference(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) if is_secret_reference(text) => visit(text),
        Value::Array(items) => {
            for item in items.iter_mut() {
                each_reference(item, visit);
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                each_reference(member, visit);
            }
        }
        _ => {}
    }
}

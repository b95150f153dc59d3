//! Secrets that a catalog only refers to. They are asked for just before each request is sent, so a rotated one
//! is used at once, and listing tools or asking for approval needs none.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::Credentials;
use crate::Result;
use crate::machine::Host;
use crate::model::ArgumentLocation;
use crate::options::Language;
use crate::secret_store::{self, Resolved, is_secret_reference};
use crate::transport::{Attachment, headers};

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

    pub fn credentials(&self, resolved: &Resolved) -> Result<Credentials> {
        let mut credentials = Credentials::read(&self.auth(resolved)?, Language::Rust)?;
        if let Some(oauth) = credentials.oauth.as_mut().and_then(Arc::get_mut) {
            let holds_it = |reference: &&String| {
                resolved
                    .secret(reference)
                    .is_ok_and(|token| Some(token) == oauth.credential.refresh_token.as_deref())
            };
            oauth.kept_at = resolved.0.keys().find(holds_it).cloned();
        }
        Ok(credentials)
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

fn each_reference(value: &mut Value, visit: &mut dyn FnMut(&mut String)) {
    match value {
        Value::String(text) if is_secret_reference(text) => visit(text),
        Value::Array(items) => items.iter_mut().for_each(|item| each_reference(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|member| each_reference(member, visit)),
        _ => {}
    }
}

//! What all the APIs of a toolset hold by way of credentials, worked out once, at its first call.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::Value;

use super::{Api, ToolList};
use crate::auth::{
    NameOf, Secrecy, SecretPool, add_named_secret, add_query_secrets, is_always_secret, looks_issued, secrecy,
};
use crate::model::SchemeKind;
use crate::placeholder;
use crate::redact::Secrets;

#[derive(Default)]
pub(crate) struct HeldCredentials {
    pub pool: Arc<SecretPool>,
    /// The secrets that a call's context completes, each as a text with `{{key}}` in it.
    pub templates: BTreeSet<String>,
    /// The program has given a credential of its own, in `auth` or in any other option.
    pub has_own: bool,
    pub has_several_apis: bool,
    /// What a call's `auth` may be keyed by, and whether that names just one provider.
    pub auth_keys: BTreeMap<String, bool>,
}

impl HeldCredentials {
    pub fn of(tools: &ToolList) -> Self {
        let apis: Vec<&Api> = tools.distinct_apis().map(Arc::as_ref).collect();
        let mut search = Search::default();
        for api in &apis {
            search.api(api);
        }
        search.tools(tools);
        let memories = apis.iter().flat_map(|api| api.credentials.memories()).collect();
        Self {
            pool: Arc::new(SecretPool::new(search.found, memories)),
            templates: search.templates,
            has_own: search.has_credential,
            has_several_apis: apis.len() > 1,
            auth_keys: auth_keys(&apis),
        }
    }
}

/// The parts of one provider share its name, and may share a credential.
fn auth_keys(apis: &[&Api]) -> BTreeMap<String, bool> {
    let mut first_with = BTreeMap::new();
    let mut keys = BTreeMap::new();
    for api in apis {
        for key in api.auth_keys() {
            let first = first_with.entry(key).or_insert(api);
            *keys.entry(key.to_owned()).or_insert(true) &= api.is_same_provider(first);
        }
    }
    keys
}

#[derive(Default)]
struct Search {
    found: Vec<Secrets>,
    templates: BTreeSet<String>,
    has_credential: bool,
}

impl Search {
    fn api(&mut self, api: &Api) {
        self.has_credential |= !api.credentials.is_empty();
        let mut secrets = api.credentials.secrets.clone();
        if let Some(source) = api.url() {
            add_query_secrets(&mut secrets, source);
        }
        self.found.push(secrets);
        for (name, value) in &api.options.headers {
            if api.credentials.refers_to_header(name) {
                self.has_credential |= may_be_credential(api, NameOf::Header, name, value);
            } else if !placeholder::has_any(value) {
                self.fixed(api, NameOf::Header, name, value);
            } else if secrecy(NameOf::Header, name, "") == Secrecy::Secret {
                self.templates.insert(value.clone());
            }
        }
        for (name, value) in api.transport.origins.base_url.iter().flat_map(|url| url.query_pairs()) {
            self.fixed(api, NameOf::UrlPart, &name, &value);
        }
        for (name, value) in &api.options.server_variables {
            if secrecy(NameOf::UrlPart, name, value) == Secrecy::Secret {
                self.add(name, value);
            }
        }
        self.pins(api, &api.options.pins, &api.options.from_context);
        // A filter may have left these tools out.
        for own in api.options.tools.values() {
            self.pins(api, &own.pins, &own.from_context);
        }
    }

    fn tools(&mut self, tools: &ToolList) {
        for tool in tools.tools() {
            if let Some(own) = tool.options() {
                self.pins(&tool.api, &own.pins, &own.from_context);
            }
        }
        for behind in tools.behind() {
            self.tools(behind);
        }
    }

    fn pins(&mut self, api: &Api, pins: &BTreeMap<String, Value>, from_context: &BTreeMap<String, String>) {
        // A pin's key may be a JSON Pointer.
        let name_in = |key: &'_ str| key.rsplit('/').next().unwrap_or_default().to_owned();
        for (key, value) in pins {
            self.pin(api, &name_in(key), value);
        }
        for (key, source) in from_context {
            let name = name_in(key);
            if is_always_secret(&name) || is_key_of_scheme(api, &name) {
                self.templates.insert(["{{", source, "}}"].concat());
            }
        }
    }

    fn pin(&mut self, api: &Api, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.fixed(api, NameOf::Argument, name, text),
            Value::Number(number) => self.fixed(api, NameOf::Argument, name, number.as_str()),
            Value::Array(items) => {
                for item in items {
                    self.pin(api, name, item);
                }
            }
            Value::Object(members) => {
                self.has_credential |= may_be_credential(api, NameOf::Argument, name, "");
                for (name, member) in members {
                    self.pin(api, name, member);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// A value that goes with every call of a tool.
    fn fixed(&mut self, api: &Api, place: NameOf, name: &str, value: &str) {
        self.has_credential |= may_be_credential(api, place, name, value);
        if is_masked_everywhere(api, place, name, value) {
            self.add(name, value);
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        let mut secrets = Secrets::default();
        add_named_secret(&mut secrets, name, value);
        self.found.push(secrets);
    }
}

/// Arguments such as `project_key` and `session_id` only say what to act on.
fn may_be_credential(api: &Api, place: NameOf, name: &str, value: &str) -> bool {
    let least = if place == NameOf::Argument { Secrecy::Secret } else { Secrecy::Sensitive };
    secrecy(place, name, value) >= least || is_key_of_scheme(api, name)
}

/// A false alarm here would take a plain word, such as a project's `key`, out of the answers of every API.
fn is_masked_everywhere(api: &Api, place: NameOf, name: &str, value: &str) -> bool {
    match (secrecy(place, name, value), place) {
        (Secrecy::Plain, _) => is_key_of_scheme(api, name) && looks_issued(value),
        _ if is_key_of_scheme(api, name) => true,
        (Secrecy::Sensitive, NameOf::Argument) => false,
        (Secrecy::Sensitive, _) => value.contains(|letter: char| letter.is_ascii_digit()),
        (Secrecy::Secret, NameOf::Argument) => is_always_secret(name) || looks_issued(value),
        (Secrecy::Secret, _) => true,
    }
}

fn is_key_of_scheme(api: &Api, key: &str) -> bool {
    api.spec.schemes.iter().any(|scheme| match &scheme.kind {
        SchemeKind::ApiKey { name, .. } => name.eq_ignore_ascii_case(key),
        _ => false,
    })
}

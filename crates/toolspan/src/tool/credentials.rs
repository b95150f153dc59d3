//! What all the APIs of a toolset hold by way of credentials, worked out once, at its first call.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::{Api, ToolList};
use crate::auth::{
    Credentials, NameOf, Secrecy, SecretPool, add_named_secret, add_query_secrets, is_always_secret,
    is_choice, looks_issued, secrecy,
};
use crate::model::SchemeKind;
use crate::placeholder;
use crate::redact::Secrets;

#[derive(Default)]
pub(crate) struct HeldCredentials {
    pub pool: Arc<SecretPool>,
    pub from_context: Vec<ContextSecret>,
    /// The program has given a credential of its own, in `auth` or in any other option.
    pub has_own: bool,
    pub has_several_apis: bool,
    /// How many are per user. The parts of one provider count once.
    pub per_user_providers: usize,
    /// What a call's `auth` may be keyed by, and whether that names just one provider.
    pub auth_keys: BTreeMap<String, bool>,
}

/// What may be a secret once a call's context has completed it.
#[derive(PartialEq)]
pub(crate) struct ContextSecret {
    pub destination: Destination,
    /// A text with `{{key}}` in it.
    pub template: String,
}

/// The header, the part of a URL or the argument that the program fills.
#[derive(PartialEq)]
pub(crate) struct Destination {
    place: NameOf,
    name: String,
    is_key_of_scheme: bool,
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
            from_context: search.from_context,
            has_own: search.has_credential,
            has_several_apis: apis.len() > 1,
            per_user_providers: count_per_user(&apis),
            auth_keys: auth_keys(&apis),
        }
    }
}

fn count_per_user(apis: &[&Api]) -> usize {
    let mut providers: Vec<&Api> = Vec::new();
    for api in apis.iter().filter(|api| api.credentials.is_per_user) {
        if !providers.iter().any(|known| known.is_same_provider(api)) {
            providers.push(api);
        }
    }
    providers.len()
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
    from_context: Vec<ContextSecret>,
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
        self.headers(api, &api.options.headers, &api.credentials);
        for (name, value) in api.transport.origins.base_url.iter().flat_map(|url| url.query_pairs()) {
            self.fixed(&Destination::new(api, NameOf::UrlPart, &name), &value);
        }
        for (name, value) in &api.options.server_variables {
            if secrecy(NameOf::UrlPart, name, value) == Secrecy::Secret {
                self.mask(&Destination::new(api, NameOf::UrlPart, name), value);
            }
        }
        self.pins(api, &api.options.pins, &api.options.from_context);
        // A filter may have left these tools out.
        for own in api.options.tools.values() {
            self.pins(api, &own.pins, &own.from_context);
            self.headers(api, &own.headers, &api.credentials);
        }
    }

    fn tools(&mut self, tools: &ToolList) {
        for tool in tools.tools() {
            if let Some(own) = tool.options() {
                self.pins(&tool.api, &own.pins, &own.from_context);
                self.headers(&tool.api, &own.headers, tool.credentials());
            }
        }
        for behind in tools.behind() {
            self.tools(behind);
        }
    }

    fn headers(&mut self, api: &Api, headers: &BTreeMap<String, String>, credentials: &Credentials) {
        for (name, value) in headers {
            let header = Destination::new(api, NameOf::Header, name);
            if credentials.refers_to_header(name) {
                self.has_credential |= header.may_take_credential(value);
            } else if placeholder::has_any(value) {
                self.template(header, value.clone());
            } else {
                self.fixed(&header, value);
            }
        }
    }

    fn pins(&mut self, api: &Api, pins: &BTreeMap<String, Value>, from_context: &BTreeMap<String, String>) {
        // A pin's key may be a JSON Pointer.
        let name_in = |key: &'_ str| key.rsplit('/').next().unwrap_or_default().to_owned();
        for (key, value) in pins {
            self.pin(api, &name_in(key), value);
        }
        for (key, source) in from_context {
            let argument = Destination::new(api, NameOf::Argument, &name_in(key));
            self.template(argument, ["{{", source, "}}"].concat());
        }
    }

    fn pin(&mut self, api: &Api, name: &str, value: &Value) {
        let argument = Destination::new(api, NameOf::Argument, name);
        match value {
            Value::String(text) => self.fixed(&argument, text),
            Value::Number(number) => self.fixed(&argument, number.as_str()),
            Value::Array(items) => {
                for item in items {
                    self.pin(api, name, item);
                }
            }
            Value::Object(members) => {
                self.has_credential |= argument.may_take_credential("");
                for (name, member) in members {
                    self.pin(api, name, member);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// A value that goes with every call of a tool.
    fn fixed(&mut self, destination: &Destination, value: &str) {
        self.has_credential |= destination.may_take_credential(value);
        self.mask(destination, value);
    }

    fn template(&mut self, destination: Destination, template: String) {
        let secret = ContextSecret { destination, template };
        if secret.destination.may_take_credential("") && !self.from_context.contains(&secret) {
            self.from_context.push(secret);
        }
    }

    fn mask(&mut self, destination: &Destination, value: &str) {
        let mut secrets = Secrets::default();
        destination.mask(value, &mut secrets);
        self.found.push(secrets);
    }
}

impl Destination {
    fn new(api: &Api, place: NameOf, name: &str) -> Self {
        let is_key_of_scheme = api.spec.schemes.iter().any(|scheme| match &scheme.kind {
            SchemeKind::ApiKey { name: key, .. } => key.eq_ignore_ascii_case(name),
            _ => false,
        });
        Self { place, name: name.to_owned(), is_key_of_scheme }
    }

    /// Adds `value` to `secrets`, if it is to be masked in all that the toolset gives.
    pub fn mask(&self, value: &str, secrets: &mut Secrets) {
        if self.is_masked_everywhere(value) {
            add_named_secret(secrets, &self.name, value);
        }
    }

    /// Arguments such as `project_key` and `session_id` only say what to act on.
    fn may_take_credential(&self, value: &str) -> bool {
        let least = if self.place == NameOf::Argument { Secrecy::Secret } else { Secrecy::Sensitive };
        self.is_key_of_scheme || secrecy(self.place, &self.name, value) >= least
    }

    /// A false alarm here would take a plain word, such as a project's `key`, out of the answers of every API.
    fn is_masked_everywhere(&self, value: &str) -> bool {
        let name = &self.name;
        match (secrecy(self.place, name, value), self.place) {
            _ if self.is_key_of_scheme => true,
            (Secrecy::Plain, _) | (Secrecy::Sensitive, NameOf::Argument) => false,
            (Secrecy::Sensitive, _) => value.contains(|letter: char| letter.is_ascii_digit()),
            (Secrecy::Secret, NameOf::Argument) if is_always_secret(name) => !is_choice(name, value),
            (Secrecy::Secret, NameOf::Argument) => looks_issued(value),
            (Secrecy::Secret, _) => true,
        }
    }
}
